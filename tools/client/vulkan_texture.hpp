#pragma once

#include <cstddef>
#include <span>

#include "tools/client/host.hpp"
#include "tools/client/vulkan_device.hpp"
#include "ngx/vulkan.hpp"

namespace d4r::client {

/// Host-visible memory that the textures of a device share for their copies.
class VulkanStaging {
public:
    explicit VulkanStaging(const VulkanDevice& device) : device_(device) {}

    /// The first `bytes` of buffer(), which is replaced if it is too small.
    [[nodiscard]] std::span<std::byte> map(size_t bytes);
    [[nodiscard]] VkBuffer buffer() const { return buffer_.get(); }

private:
    const VulkanDevice& device_;
    VulkanOwned<VkDeviceMemory> memory_;
    VulkanOwned<VkBuffer> buffer_;
    std::span<std::byte> mapped_;
};

/// A TextureDesc in any colour format.
struct VulkanTextureDesc {
    Size size;
    VkFormat format = VK_FORMAT_UNDEFINED;
    size_t texel_bytes = 0;
    TextureDesc::Role role = TextureDesc::Role::input;

    bool operator==(const VulkanTextureDesc&) const = default;
};

[[nodiscard]] VulkanTextureDesc to_vulkan(const TextureDesc& desc);

class VulkanTexture final : public Texture {
public:
    VulkanTexture(const VulkanDevice& device, VulkanCommands& commands, VulkanStaging& staging,
                  const VulkanTextureDesc& desc);

    [[nodiscard]] void* resource() override { return &resource_; }
    void upload(std::span<const std::byte> texels) override;
    [[nodiscard]] Texels download() override;

private:
    /// Runs transfer commands with the image in the GENERAL layout, and returns it to its resting layout.
    void transfer(VkImageLayout from, const VulkanCommands::Recorder& record);
    [[nodiscard]] VkBufferImageCopy whole_image() const;

    const VulkanDevice& device_;
    VulkanCommands& commands_;
    VulkanStaging& staging_;
    size_t bytes_;
    VkImageLayout resting_layout_;
    VulkanOwned<VkDeviceMemory> memory_;
    VulkanOwned<VkImage> image_;
    VulkanOwned<VkImageView> view_;
    ngx::vulkan::Resource resource_;
};

}  // namespace d4r::client
