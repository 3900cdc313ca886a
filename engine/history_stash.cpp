#include "engine/history_stash.hpp"

namespace d4r::engine {
namespace {

enum class Way : uint8_t { to_buffer, to_image };

/// The images lie one after another. No texel of ours has more than 8 bytes, and a copy's offset is a multiple of that.
void copy(const vk::Commands& commands, Way way, std::initializer_list<std::pair<const vk::Image*, uint32_t>> images,
          const vk::Buffer& buffer) {
    VkBufferImageCopy region{.imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1}};
    for (const auto& [image, texel_bytes] : images) {
        const auto [width, height] = image->extent();
        region.imageExtent = {width, height, 1};
        if (way == Way::to_buffer) {
            commands.api().vkCmdCopyImageToBuffer(commands.handle(), image->handle(), VK_IMAGE_LAYOUT_GENERAL,
                                                  buffer.handle(), 1, &region);
        } else {
            commands.api().vkCmdCopyBufferToImage(commands.handle(), buffer.handle(), image->handle(),
                                                  VK_IMAGE_LAYOUT_GENERAL, 1, &region);
        }
        region.bufferOffset += vk::round_up<VkDeviceSize>(VkDeviceSize{width} * height * texel_bytes, 8);
    }
}

/// To or from the memory of the other turn's history, which is dead between frames.
void copy_colour(const vk::Commands& commands, Way way, const FeatureMemory& memory, size_t turn) {
    copy(commands, way, {{&memory.turns[turn].history, history_texel_bytes}}, memory.temporary(1 - turn));
}

/// To or from the memory that the colour has left: 5 bytes a pixel, of its 8.
void copy_rest(const vk::Commands& commands, Way way, const FeatureMemory& memory, size_t turn) {
    const FrameImages& images = memory.turns[turn];
    copy(commands, way, {{&images.guide, 8}, {&images.state, 4}, {&images.alpha, 2}}, memory.temporary(turn));
}

}  // namespace

void stash_history(const vk::Commands& commands, const FeatureMemory& memory, size_t turn) {
    commands.barrier(vk::compute_scope, vk::transfer_scope);
    copy_colour(commands, Way::to_buffer, memory, turn);
    commands.barrier(vk::transfer_scope, vk::transfer_scope);
    copy_rest(commands, Way::to_buffer, memory, turn);
}

void restore_history(const vk::Commands& commands, const FeatureMemory& memory, size_t turn) {
    const FrameImages& images = memory.turns[turn];
    commands.barrier_and_discard(vk::any_scope, vk::transfer_scope, images.guide, images.state, images.alpha);
    copy_rest(commands, Way::to_image, memory, turn);
    commands.barrier_and_discard(vk::transfer_scope, vk::transfer_scope, images.history);
    copy_colour(commands, Way::to_image, memory, turn);
}

}  // namespace d4r::engine
