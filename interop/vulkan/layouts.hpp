// Moves a host's images from the layouts that they come in to ones that we can use, and back.
#pragma once

#include <vector>

#include "engine/base/context.hpp"
#include "interop/frame.hpp"

namespace d4r::interop::vulkan {

/// The one that an image has, if shaders can use that in this role.
[[nodiscard]] VkImageLayout usable_layout(VkImageLayout layout, Role role);

class LayoutChanges {
public:
    /// Does nothing for a subresource that is here already. One that `is_undefined` only gets `resting` afterwards.
    void add(VkImage image, const VkImageSubresourceRange& range, VkImageLayout resting, VkImageLayout wanted,
             bool is_undefined = false);

    void record_there(const engine::vk::Context& context, VkCommandBuffer commands) const;
    void record_back(const engine::vk::Context& context, VkCommandBuffer commands) const;

private:
    std::vector<VkImageMemoryBarrier> there_, back_;
};

}  // namespace d4r::interop::vulkan
