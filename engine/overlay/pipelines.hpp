// The overlay's pipelines, which the features of a network share. Each is built when it is first wanted.
#pragma once

#include "engine/stages/stages.hpp"

namespace d4r::engine {

namespace glsl {
#include "shaders/overlay/interface.h"
}  // namespace glsl

/// A pipeline with a set 0 of its own. Its set 1 is the stages' set of the game's images.
class OverlayPass {
public:
    OverlayPass(const Stages& stages, std::vector<VkDescriptorType> bindings, uint32_t push_bytes, const char* name);

    [[nodiscard]] const vk::SetLayout& own_layout() const { return own_layout_; }
    [[nodiscard]] VkSampler bilinear() const { return bilinear_; }

    /// With a thread for each of `pixels`.
    template <typename Constants>
    void record(const vk::Commands& commands, const StageSets& sets, const Constants& constants,
                glsl::ivec2 pixels) const {
        commands.bind(layout_, {sets.own, sets.game});
        commands.push(layout_, constants);
        commands.dispatch(pipeline_, vk::divide_up<uint32_t>(pixels[0], glsl::OVERLAY_GROUP),
                          vk::divide_up<uint32_t>(pixels[1], glsl::OVERLAY_GROUP));
    }

private:
    VkSampler bilinear_;
    vk::SetLayout own_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline pipeline_;
};

struct OverlayPipelines {
    std::unique_ptr<OverlayPass> finish;
    std::unique_ptr<OverlayPass> indicator;
};

}  // namespace d4r::engine
