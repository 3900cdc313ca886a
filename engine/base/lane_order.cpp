#include "engine/base/lane_order.hpp"

#include "engine/base/embedded.hpp"
#include "engine/base/tiling.hpp"

namespace d4r::engine {

LaneOrder::LaneOrder(const vk::Context& context, const Capabilities& caps, const vk::Buffer& weights)
    : set_layout_(context, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}),
      layout_(context, {set_layout_.handle()}, 0),
      set_(set_layout_, 1) {
    if (caps.has_matrices() && caps.subgroup_size * group_channels == caps.matrix_size * caps.matrix_size) {
        set_.write(0, {weights.whole()});
        pipeline_ = {layout_, {shader("lane_order", caps), {caps.subgroup_size, caps.matrix_size}, caps.subgroup_size}};
        matrices_ = static_cast<uint32_t>(weights.size() / group_bytes / caps.subgroup_size);
    }
}

void LaneOrder::record(const vk::Commands& commands) const {
    if (matrices_ != 0) {
        commands.bind(layout_, {set_[0]});
        commands.dispatch(pipeline_, matrices_);
        commands.barrier();
    }
}

}  // namespace d4r::engine
