#include "interop/d3d/views.hpp"

#include <string>

#include "engine/base/formats.hpp"

namespace d4r::interop::d3d {
namespace {

using engine::aspects_of;

/// A typeless texture is read as games mean it: as floats where the family has them, and never as sRGB.
/// A depth image has only its own format, which may be wider than the one that the game asked for.
VkFormat view_format(const Texture& texture, Role role) {
    if (aspects_of(texture.image_format) != VK_IMAGE_ASPECT_COLOR_BIT) return texture.image_format;
    switch (texture.declared_format) {
    case DXGI_FORMAT_R32G32B32A32_TYPELESS: return VK_FORMAT_R32G32B32A32_SFLOAT;
    case DXGI_FORMAT_R32G32B32_TYPELESS: return VK_FORMAT_R32G32B32_SFLOAT;
    case DXGI_FORMAT_R32G32_TYPELESS: return VK_FORMAT_R32G32_SFLOAT;
    case DXGI_FORMAT_R32_TYPELESS: return VK_FORMAT_R32_SFLOAT;
    case DXGI_FORMAT_R16G16B16A16_TYPELESS: return VK_FORMAT_R16G16B16A16_SFLOAT;
    case DXGI_FORMAT_R16G16_TYPELESS: return VK_FORMAT_R16G16_SFLOAT;
    case DXGI_FORMAT_R16_TYPELESS: return role == Role::depth ? VK_FORMAT_R16_UNORM : VK_FORMAT_R16_SFLOAT;
    case DXGI_FORMAT_R10G10B10A2_TYPELESS: return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
    case DXGI_FORMAT_R8G8B8A8_TYPELESS: return VK_FORMAT_R8G8B8A8_UNORM;
    case DXGI_FORMAT_B8G8R8A8_TYPELESS:
    case DXGI_FORMAT_B8G8R8X8_TYPELESS: return VK_FORMAT_B8G8R8A8_UNORM;
    case DXGI_FORMAT_R8G8_TYPELESS: return role == Role::motion ? VK_FORMAT_R8G8_SNORM : VK_FORMAT_R8G8_UNORM;
    case DXGI_FORMAT_R8_TYPELESS: return VK_FORMAT_R8_UNORM;
    default: return role == Role::output ? engine::without_srgb(texture.image_format) : texture.image_format;
    }
}

void check(const Texture& texture, Role role, const char* key) {
    const auto refuse = [&](Fault result, const char* reason) { throw Error(result, std::string(key) + reason); };
    if (texture.samples != 1) refuse(Fault::invalid_argument, " is multisampled: resolve it first");
    if (role != Role::output) {
        if (!texture.shader_readable) refuse(Fault::invalid_argument, " was not created as a shader resource");
        return;
    }
    if (!texture.unordered_access) refuse(Fault::unwritable_output, " was not created with unordered access");
}

}  // namespace

VkFormat usable_format(const engine::vk::Context& context, const Texture& texture, Role role, const char* key) {
    const bool is_output = role == Role::output;
    const VkFormat format = view_format(texture, role);
    if ((context.format_features(format) &
         (is_output ? VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT : VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT)) == 0) {
        throw Error(is_output ? Fault::unsupported_output_format : Fault::unsupported_input_format,
                    std::string(key) + " has DXGI format " + std::to_string(texture.declared_format) +
                        ", which this GPU's shaders cannot use");
    }
    return format;
}

VkImageSubresourceRange barrier_range(VkFormat image_format) {
    return {.aspectMask = aspects_of(image_format), .levelCount = 1, .layerCount = 1};
}

engine::ImageRegion FrameViews::add(const Texture& texture, Role role, const char* key) {
    check(texture, role, key);
    const bool is_output = role == Role::output;
    const VkFormat format = usable_format(*context_, texture, role, key);

    // The image may have usages that only other formats of its family allow.
    const VkImageViewUsageCreateInfo usage{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
        .usage = VkImageUsageFlags{is_output ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT}};
    VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                               .pNext = &usage,
                               .image = texture.image,
                               .viewType = VK_IMAGE_VIEW_TYPE_2D,
                               .format = format,
                               .subresourceRange = barrier_range(format)};
    info.subresourceRange.aspectMask &= ~VK_IMAGE_ASPECT_STENCIL_BIT;

    OwnedView& view = views_.at(static_cast<size_t>(role));
    view = engine::vk::create<OwnedView>(*context_, &VolkDeviceTable::vkCreateImageView, info, "view a texture");
    return {.view = view.get(),
            .format = format,
            .extent = texture.size,
            .layout = is_output ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
}

}  // namespace d4r::interop::d3d
