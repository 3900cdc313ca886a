// Records into a borrowed command buffer, with Vulkan 1.0 commands: synchronization2 may not be enabled.
#pragma once

#include "engine/base/pipeline.hpp"
#include "engine/base/resources.hpp"

namespace d4r::engine::vk {

/// One side of a barrier.
struct Scope {
    VkPipelineStageFlags stages = 0;
    VkAccessFlags access = 0;
};

inline constexpr Scope compute_scope{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT |
                                                                               VK_ACCESS_SHADER_WRITE_BIT |
                                                                               VK_ACCESS_UNIFORM_READ_BIT};
inline constexpr Scope transfer_scope{VK_PIPELINE_STAGE_TRANSFER_BIT,
                                      VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
inline constexpr Scope any_scope{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
inline constexpr Scope host_scope{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};

class Commands {
public:
    Commands(const Context& context, VkCommandBuffer cmd) : api_(&context.api()), cmd_(cmd) {}

    [[nodiscard]] VkCommandBuffer handle() const { return cmd_; }
    [[nodiscard]] const VolkDeviceTable& api() const { return *api_; }

    void barrier(Scope before = compute_scope, Scope after = compute_scope) const {
        const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access, after.access};
        api_->vkCmdPipelineBarrier(cmd_, before.stages, after.stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
    }

    /// A barrier that also drops the contents of some images and leaves them in the GENERAL layout.
    template <typename... Images>
    void barrier_and_discard(Scope before, Scope after, const Images&... images) const {
        const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access, after.access};
        const std::array layouts{VkImageMemoryBarrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                                      .srcAccessMask = before.access,
                                                      .dstAccessMask = after.access,
                                                      .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                                      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                                      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                                      .image = images.handle(),
                                                      .subresourceRange = whole_colour_image}...};
        api_->vkCmdPipelineBarrier(cmd_, before.stages, after.stages, 0, 1, &memory, 0, nullptr, layouts.size(),
                                   layouts.data());
    }

    void bind(const PipelineLayout& layout, std::initializer_list<VkDescriptorSet> sets) const {
        api_->vkCmdBindDescriptorSets(cmd_, VK_PIPELINE_BIND_POINT_COMPUTE, layout.handle(), 0,
                                      static_cast<uint32_t>(sets.size()), sets.begin(), 0, nullptr);
    }

    template <typename Constants>
    void push(const PipelineLayout& layout, const Constants& constants) const {
        api_->vkCmdPushConstants(cmd_, layout.handle(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
    }

    void dispatch(const Pipeline& pipeline, uint32_t x, uint32_t y = 1, uint32_t z = 1) const {
        api_->vkCmdBindPipeline(cmd_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle());
        api_->vkCmdDispatch(cmd_, x, y, z);
    }

    void copy(const Buffer& from, const Buffer& to) const {
        const VkBufferCopy region{0, 0, from.size()};
        api_->vkCmdCopyBuffer(cmd_, from.handle(), to.handle(), 1, &region);
    }

private:
    const VolkDeviceTable* api_;
    VkCommandBuffer cmd_;
};

}  // namespace d4r::engine::vk
