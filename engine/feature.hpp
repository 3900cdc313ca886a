// One upscaled view on the GPU. The ledger keeps it past its Upscaler, for as long as recorded frames may use it.
#pragma once

#include "engine/ledger.hpp"
#include "engine/network.hpp"
#include "engine/overlay/overlay.hpp"
#include "engine/stages/feature_memory.hpp"
#include "engine/stages/frame_constants.hpp"

namespace d4r::engine {

class Feature {
public:
    Feature(Network& network, const UpscalerDesc& desc);

    [[nodiscard]] const UpscalerDesc& desc() const { return desc_; }

    [[nodiscard]] const Overlay& overlay() const { return overlay_; }
    void add_overlay(Overlay parts) { overlay_.absorb(std::move(parts), trunk_->memory()); }

    /// The frame has passed check_frame(), the ledger has begun it, and the overlay lacks nothing for the look.
    void record(const vk::Commands& commands, const Frame& frame, Ledger& ledger, const Look& look,
                const IndicatorPose& pose);

private:
    void record_preparation(const vk::Commands& commands, bool has_run);

    Network* network_;
    UpscalerDesc desc_;
    FrameWords progress_;  ///< its last frame that has run. From it the GPU sees that the one before was left out
    FrameSets game_sets_;
    std::unique_ptr<FeatureTrunk> trunk_;
    Overlay overlay_;
    FrameNumber previous_frame_ = 0;
    bool is_stashed_ = false;
    size_t turn_ = 0;
    FramePlace previous_place_;
};

}  // namespace d4r::engine
