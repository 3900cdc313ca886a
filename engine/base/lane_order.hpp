// Rewrites a buffer of weight matrices so that a lane reads its part of each with one plain load.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/base/target.hpp"

namespace d4r::engine {

/// Does nothing without matrices, or where a lane does not hold just one group of each.
class LaneOrder {
public:
    struct Pass {
        vk::DescriptorSets set;
        VkDeviceSize bytes = 0;
    };

    LaneOrder(const vk::Context& context, const Capabilities& caps);

    /// The first `bytes` of `weights` come from pack_filter() for these capabilities. It and this outlive the result.
    [[nodiscard]] Pass attach(const vk::Buffer& weights, VkDeviceSize bytes = VK_WHOLE_SIZE) const;
    /// Must follow every upload of the weights, once. Ends with a barrier if it records anything.
    void record(const vk::Commands& commands, const Pass& pass) const;

private:
    vk::SetLayout set_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline pipeline_;
    uint32_t matrix_bytes_ = 0;
};

}  // namespace d4r::engine
