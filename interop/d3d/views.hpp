// From the Direct3D textures of one frame to Vulkan views.
#pragma once

#include <dxgiformat.h>

#include <array>

#include "engine/base/context.hpp"
#include "interop/device.hpp"

namespace d4r::interop::d3d {

/// What is known about a 2D texture. Only its first mip level and array layer are used.
struct Texture {
    VkImage image = VK_NULL_HANDLE;
    VkFormat image_format = VK_FORMAT_UNDEFINED;  ///< as the translation layer created it
    DXGI_FORMAT declared_format = DXGI_FORMAT_UNKNOWN;
    VkExtent2D size{};
    uint32_t samples = 1;
    bool shader_readable = false;
    bool unordered_access = false;
};

/// The format in which shaders read or write a texture in this role. Throws if the GPU's cannot.
[[nodiscard]] VkFormat usable_format(const engine::vk::Context& context, const Texture& texture, Role role,
                                     const char* key);

/// What a layout transition of the used subresource names: depth and stencil move together.
[[nodiscard]] VkImageSubresourceRange barrier_range(VkFormat image_format);

/// The views of one frame. They must live until the GPU has run it.
/// They are made anew for every frame, because a cache could not know when a handle comes to mean another image.
class FrameViews {
public:
    /// `context` outlives this.
    explicit FrameViews(const engine::vk::Context& context) : context_(&context) {}

    /// Once for each role. Throws for a texture that cannot serve in its role.
    /// The region's layout is SHADER_READ_ONLY_OPTIMAL, or GENERAL for the output.
    [[nodiscard]] engine::ImageRegion add(const Texture& texture, Role role, const char* key);

private:
    using OwnedView = engine::vk::Owned<VkImageView, &VolkDeviceTable::vkDestroyImageView>;

    const engine::vk::Context* context_;
    std::array<OwnedView, role_count> views_;
};

}  // namespace d4r::interop::d3d
