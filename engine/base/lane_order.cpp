#include "engine/base/lane_order.hpp"

#include "engine/base/embedded.hpp"
#include "engine/base/tiling.hpp"

namespace d4r::engine {

LaneOrder::LaneOrder(const vk::Context& context, const Capabilities& caps)
    : set_layout_(context, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}), layout_(context, {set_layout_.handle()}, 0) {
    if (caps.has_matrices() && !caps.matrix.float_sums &&
        caps.subgroup_size * group_channels == caps.matrix.n * caps.matrix.k) {
        pipeline_ = {
            layout_,
            {shader("lane_order", caps), {caps.subgroup_size, caps.matrix.n, caps.matrix.k}, caps.subgroup_size}};
        matrix_bytes_ = group_bytes * caps.subgroup_size;
    }
}

LaneOrder::Pass LaneOrder::attach(const vk::Buffer& weights, VkDeviceSize bytes) const {
    Pass pass{{set_layout_, 1}, std::min(bytes, weights.size())};
    pass.set.write(0, {weights.whole()});
    return pass;
}

void LaneOrder::record(const vk::Commands& commands, const Pass& pass) const {
    if (matrix_bytes_ != 0) {
        commands.bind(layout_, {pass.set[0]});
        commands.dispatch(pipeline_, static_cast<uint32_t>(pass.bytes / matrix_bytes_));
        commands.barrier();
    }
}

}  // namespace d4r::engine
