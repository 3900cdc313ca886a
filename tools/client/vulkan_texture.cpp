#include "tools/client/vulkan_texture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

constexpr VkImageSubresourceRange colour_range{
    .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1};

VkFormat vulkan_format(Format format) {
    switch (format) {
    case Format::rgba16f: return VK_FORMAT_R16G16B16A16_SFLOAT;
    case Format::rg16f: return VK_FORMAT_R16G16_SFLOAT;
    case Format::r32f: return VK_FORMAT_R32_SFLOAT;
    }
    throw Error("unknown texture format");
}

}  // namespace

VulkanTextureDesc to_vulkan(const TextureDesc& desc) {
    return {desc.size, vulkan_format(desc.format), texel_bytes(desc.format), desc.role};
}

std::span<std::byte> VulkanStaging::map(size_t bytes) {
    if (bytes <= mapped_.size()) return mapped_.first(bytes);
    const VolkDeviceTable& vk = device_.vk();
    mapped_ = {};
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = bytes,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    buffer_ = device_.create(vk.vkCreateBuffer, vk.vkDestroyBuffer, info, "create a staging buffer");
    VkMemoryRequirements needs{};
    vk.vkGetBufferMemoryRequirements(device_.handle(), buffer(), &needs);
    memory_ = device_.allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                               VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    check(vk.vkBindBufferMemory(device_.handle(), buffer(), memory_.get(), 0), "bind a staging buffer");
    void* address = nullptr;
    check(vk.vkMapMemory(device_.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &address), "map a staging buffer");
    mapped_ = {static_cast<std::byte*>(address), bytes};
    return mapped_;
}

VulkanTexture::VulkanTexture(const VulkanDevice& device, VulkanCommands& commands, VulkanStaging& staging,
                             const VulkanTextureDesc& desc)
    : device_(device),
      commands_(commands),
      staging_(staging),
      bytes_(desc.size.pixels() * desc.texel_bytes),
      resting_layout_(desc.role == TextureDesc::Role::output ? VK_IMAGE_LAYOUT_GENERAL
                                                             : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL) {
    const VolkDeviceTable& vk = device.vk();
    const bool writable = desc.role == TextureDesc::Role::output;
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                    (writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = desc.format,
                                  .extent = {desc.size.width, desc.size.height, 1},
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = usage};
    VkImageFormatProperties most{};
    if (vkGetPhysicalDeviceImageFormatProperties(device.gpu(), image.format, image.imageType, image.tiling, usage, 0,
                                                 &most) != VK_SUCCESS ||
        desc.size.width > most.maxExtent.width || desc.size.height > most.maxExtent.height) {
        throw Error(fmt::format("{} cannot {} a {} texture of VkFormat {}", device.properties().deviceName,
                                writable ? "write" : "read", to_string(desc.size), static_cast<int>(desc.format)));
    }
    image_ = device.create(vk.vkCreateImage, vk.vkDestroyImage, image, "create a texture");
    VkMemoryRequirements needs{};
    vk.vkGetImageMemoryRequirements(device.handle(), image_.get(), &needs);
    memory_ = device.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    check(vk.vkBindImageMemory(device.handle(), image_.get(), memory_.get(), 0), "bind a texture");

    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image_.get(),
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = image.format,
                                     .subresourceRange = colour_range};
    view_ = device.create(vk.vkCreateImageView, vk.vkDestroyImageView, view, "create a texture view");
    resource_ = {.view = view_.get(),
                 .image = image_.get(),
                 .range = colour_range,
                 .format = image.format,
                 .width = desc.size.width,
                 .height = desc.size.height,
                 .writable = writable};

    transfer(VK_IMAGE_LAYOUT_UNDEFINED, [&](VkCommandBuffer cmd) {
        const VkClearColorValue zero{};
        vk.vkCmdClearColorImage(cmd, image_.get(), VK_IMAGE_LAYOUT_GENERAL, &zero, 1, &colour_range);
    });
}

void VulkanTexture::upload(std::span<const std::byte> texels) {
    if (texels.size() != bytes_) throw Error("the image does not have the size of its texture");
    std::ranges::copy(texels, staging_.map(bytes_).begin());
    transfer(resting_layout_, [&](VkCommandBuffer cmd) {
        const VkBufferImageCopy region = whole_image();
        device_.vk().vkCmdCopyBufferToImage(cmd, staging_.buffer(), image_.get(), VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    });
}

Texels VulkanTexture::download() {
    const std::span<const std::byte> mapped = staging_.map(bytes_);
    transfer(resting_layout_, [&](VkCommandBuffer cmd) {
        const VkBufferImageCopy region = whole_image();
        device_.vk().vkCmdCopyImageToBuffer(cmd, image_.get(), VK_IMAGE_LAYOUT_GENERAL, staging_.buffer(), 1, &region);
    });
    return {mapped.begin(), mapped.end()};
}

void VulkanTexture::transfer(VkImageLayout from, const VulkanCommands::Recorder& record) {
    commands_.run([&](VkCommandBuffer cmd) {
        const auto change_layout = [&](VkImageLayout old_layout, VkImageLayout new_layout) {
            const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                               .oldLayout = old_layout,
                                               .newLayout = new_layout,
                                               .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                               .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                               .image = image_.get(),
                                               .subresourceRange = colour_range};
            device_.vk().vkCmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                              VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                              &barrier);
        };
        change_layout(from, VK_IMAGE_LAYOUT_GENERAL);
        record(cmd);
        change_layout(VK_IMAGE_LAYOUT_GENERAL, resting_layout_);
    });
}

VkBufferImageCopy VulkanTexture::whole_image() const {
    return {.imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
            .imageExtent = {resource_.width, resource_.height, 1}};
}

}  // namespace d4r::client
