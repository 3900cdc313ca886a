#include "interop/vulkan/layouts.hpp"

#include <algorithm>

#include "engine/base/commands.hpp"

namespace d4r::interop::vulkan {
namespace {

namespace vk = engine::vk;

constexpr std::array readable_layouts{VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                      VK_IMAGE_LAYOUT_GENERAL,
                                      VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL,
                                      VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL,
                                      VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL,
                                      VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL};

void record(const vk::Context& context, VkCommandBuffer commands, const std::vector<VkImageMemoryBarrier>& changes) {
    if (changes.empty()) return;
    context.api().vkCmdPipelineBarrier(commands, vk::any_scope.stages, vk::any_scope.stages, 0, 0, nullptr, 0, nullptr,
                                       static_cast<uint32_t>(changes.size()), changes.data());
}

}  // namespace

VkImageLayout usable_layout(VkImageLayout layout, Role role) {
    if (role == Role::output) return VK_IMAGE_LAYOUT_GENERAL;
    return std::ranges::count(readable_layouts, layout) != 0 ? layout : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

void LayoutChanges::add(VkImage image, const VkImageSubresourceRange& range, VkImageLayout resting,
                        VkImageLayout wanted, bool is_undefined) {
    const auto is_same = [&](const VkImageMemoryBarrier& earlier) {
        return earlier.image == image && earlier.subresourceRange.baseMipLevel == range.baseMipLevel &&
               earlier.subresourceRange.baseArrayLayer == range.baseArrayLayer;
    };
    if (std::ranges::any_of(there_, is_same)) return;
    const auto change = [&](VkImageLayout from, VkImageLayout to) {
        return VkImageMemoryBarrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .srcAccessMask = vk::any_scope.access,
                                    .dstAccessMask = vk::any_scope.access,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image,
                                    .subresourceRange = range};
    };
    const VkImageLayout before = is_undefined ? VK_IMAGE_LAYOUT_UNDEFINED : resting;
    if (wanted != before) there_.push_back(change(before, wanted));
    if (wanted != resting) back_.push_back(change(wanted, resting));
}

void LayoutChanges::record_there(const vk::Context& context, VkCommandBuffer commands) const {
    record(context, commands, there_);
}

void LayoutChanges::record_back(const vk::Context& context, VkCommandBuffer commands) const {
    record(context, commands, back_);
}

}  // namespace d4r::interop::vulkan
