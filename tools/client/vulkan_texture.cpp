#include "tools/client/vulkan_texture.hpp"

#include <algorithm>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

VkImageSubresourceRange range_of(const TextureDesc& desc) {
    VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
    if (desc.format.kind != Format::Kind::colour) aspects = VK_IMAGE_ASPECT_DEPTH_BIT;
    if (desc.format.kind == Format::Kind::depth_stencil) aspects |= stencil;
    return {aspects, desc.usage.has_siblings ? 1U : 0U, 1, desc.usage.has_siblings ? 2U : 0U, 1};
}

VkImageLayout layout_of(const TextureDesc& desc) {
    if (desc.usage.state == Usage::State::storage) return VK_IMAGE_LAYOUT_GENERAL;
    if (desc.usage.state == Usage::State::sampled) return VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    return desc.format.kind == Format::Kind::colour ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL
                                                    : VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
}

VkImageUsageFlags usage_of(const TextureDesc& desc, bool stores) {
    constexpr VkImageUsageFlags copied = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (!desc.usage.is_target) return copied | (stores ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    if (desc.format.kind != Format::Kind::colour)
        return copied | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return copied | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
}

void change_layout(const VulkanSurface& surface, VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .oldLayout = from,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = surface.image,
                                       .subresourceRange = surface.range};
    surface.device->vk().vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                              &barrier);
}

/// Runs a copy with the image in the GENERAL layout.
void transfer(const VulkanSurface& surface, const VulkanCommands::Recorder& copy) {
    VulkanCommands(*surface.device).run([&](VkCommandBuffer commands) {
        change_layout(surface, commands, surface.layout, VK_IMAGE_LAYOUT_GENERAL);
        copy(commands);
        change_layout(surface, commands, VK_IMAGE_LAYOUT_GENERAL, surface.layout);
    });
}

VkBufferImageCopy whole(const VkImageSubresourceRange& range, VkImageAspectFlags aspect, Size size) {
    return {.imageSubresource = {aspect, range.baseMipLevel, range.baseArrayLayer, 1},
            .imageExtent = {size.width, size.height, 1}};
}

}  // namespace

void VulkanSurface::reset() const {
    VulkanCommands(*device).run(
        [&](VkCommandBuffer commands) { change_layout(*this, commands, VK_IMAGE_LAYOUT_UNDEFINED, layout); });
}

void VulkanSurface::upload(const TextureDesc& desc, std::span<const std::byte> texels) const {
    const auto write = [&](VkImageAspectFlags aspect, std::span<const std::byte> bytes) {
        const VulkanDevice::Staging& staging = device->staging(bytes.size());
        std::ranges::copy(bytes, staging.bytes.begin());
        transfer(*this, [&](VkCommandBuffer commands) {
            const VkBufferImageCopy region = whole(range, aspect, desc.size);
            device->vk().vkCmdCopyBufferToImage(commands, staging.buffer.get(), image, VK_IMAGE_LAYOUT_GENERAL, 1,
                                                &region);
        });
    };
    write(range.aspectMask & ~stencil, texels);
    if ((range.aspectMask & stencil) != 0) write(stencil, stencil_noise(desc.size));
}

Texels VulkanSurface::download(const TextureDesc& desc) const {
    const VulkanDevice::Staging& staging = device->staging(desc.bytes());
    transfer(*this, [&](VkCommandBuffer commands) {
        const VkBufferImageCopy region = whole(range, range.aspectMask & ~stencil, desc.size);
        device->vk().vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, staging.buffer.get(), 1, &region);
    });
    const std::span<const std::byte> bytes = staging.bytes.first(desc.bytes());
    return {bytes.begin(), bytes.end()};
}

VulkanTexture::VulkanTexture(VulkanDevice& device, const TextureDesc& desc)
    : Texture(desc), surface_{.device = &device, .range = range_of(desc)} {
    surface_.layout = layout_of(desc);
    create_image(device);
    surface_.image = image();
    surface_.reset();
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image(),
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = desc.format.vulkan,
                                     .subresourceRange = view_range()};
    view_ = device.create(device.vk().vkCreateImageView, device.vk().vkDestroyImageView, view, "create a texture view");
}

VkImageSubresourceRange VulkanTexture::view_range() const {
    VkImageSubresourceRange range = surface_.range;
    if (!desc().usage.views_stencil) range.aspectMask &= ~stencil;
    return range;
}

void VulkanTexture::create_image(const VulkanDevice& device) {
    const auto& [size, format, usage] = desc();
    VkFormatProperties offered{};
    vkGetPhysicalDeviceFormatProperties(device.gpu(), format.vulkan, &offered);
    const bool can_store = (offered.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) != 0;
    const bool stores = usage.is_writable() && (can_store || usage.storage != Usage::Storage::claimed);
    const uint32_t level = surface_.range.baseMipLevel;
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format.vulkan,
                                 .extent = {size.width << level, size.height << level, 1},
                                 .mipLevels = level + 1,
                                 .arrayLayers = surface_.range.baseArrayLayer + 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage_of(desc(), stores)};
    VkImageFormatProperties most{};
    if (vkGetPhysicalDeviceImageFormatProperties(device.gpu(), info.format, info.imageType, info.tiling, info.usage, 0,
                                                 &most) != VK_SUCCESS ||
        info.extent.width > most.maxExtent.width || info.extent.height > most.maxExtent.height) {
        throw Error(device.name() + (stores ? " cannot write a " : " cannot read a ") + to_string(size) +
                    " texture of VkFormat " + std::to_string(format.vulkan));
    }
    const VolkDeviceTable& vk = device.vk();
    image_ = device.create(vk.vkCreateImage, vk.vkDestroyImage, info, "create a texture");
    VkMemoryRequirements needs{};
    vk.vkGetImageMemoryRequirements(device.handle(), image(), &needs);
    memory_ = device.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vk.vkBindImageMemory(device.handle(), image(), memory_.get(), 0), "bind a texture");
}

}  // namespace d4r::client
