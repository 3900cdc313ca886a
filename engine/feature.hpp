// One upscaled view on the GPU. It outlives its Upscaler for as long as recorded frames may use it.
#pragma once

#include "engine/stages/feature_memory.hpp"
#include "engine/frame_queue.hpp"
#include "engine/network.hpp"
#include "engine/overlay/overlay.hpp"

namespace d4r::engine {

class Feature {
public:
    Feature(Network& network, const UpscalerDesc& desc);

    [[nodiscard]] const UpscalerDesc& desc() const { return desc_; }
    [[nodiscard]] const FrameQueue& frames() const { return frames_; }

    [[nodiscard]] const Overlay& overlay() const { return overlay_; }
    void add_overlay(Overlay parts) { overlay_.absorb(std::move(parts), trunk_->memory()); }

    /// The frame has passed check_frame(), and the overlay lacks nothing for the look.
    void record(const vk::Commands& commands, const Frame& frame, FrameNumber number, const Look& look,
                const IndicatorPose& pose);

private:
    void record_preparation(const vk::Commands& commands, const StageSets& sets, bool is_first);

    Network* network_;
    UpscalerDesc desc_;
    FrameQueue frames_;
    std::unique_ptr<FeatureTrunk> trunk_;
    Overlay overlay_;
    size_t turn_ = 0;
    glsl::vec2 previous_jitter_{};
};

}  // namespace d4r::engine
