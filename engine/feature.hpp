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

    [[nodiscard]] std::optional<FrameTime> time() const { return time_; }

private:
    void record_preparation(const vk::Commands& commands, bool has_run);
    /// Null once the time is known.
    [[nodiscard]] Stopwatch* running_stopwatch(VkExtent2D output);

    Network* network_;
    UpscalerDesc desc_;
    FrameWords progress_;  ///< its last frame that has run. From it the GPU sees that the one before was left out
    FrameSets game_sets_;
    vk::Buffer weights_;  ///< its own copy, since frames write it, and another feature's may run on another queue
    std::unique_ptr<FeatureTrunk> trunk_;
    LaneOrder::Pass lane_order_;
    std::optional<Stopwatch> stopwatch_;
    std::optional<FrameTime> time_;
    Overlay overlay_;
    FrameNumber previous_frame_ = 0;
    bool is_stashed_ = false;
    size_t turn_ = 0;
    FramePlace previous_place_;
};

}  // namespace d4r::engine
