#pragma once

#include "tools/client/vulkan_device.hpp"

namespace d4r::client {

/// One mip level and layer of an image that may be another's, and copies that wait for the GPU.
struct VulkanSurface {
    VulkanDevice* device = nullptr;
    VkImage image = VK_NULL_HANDLE;
    VkImageSubresourceRange range{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;  ///< in which it rests

    /// Gives it that layout, and undefined contents.
    void reset() const;
    void upload(const TextureDesc& desc, std::span<const std::byte> texels) const;
    [[nodiscard]] Texels download(const TextureDesc& desc) const;
};

class VulkanTexture final : public Texture {
public:
    VulkanTexture(VulkanDevice& device, const TextureDesc& desc);

    [[nodiscard]] void* native() const override { return image(); }
    [[nodiscard]] Texels download() override { return surface_.download(desc()); }

    [[nodiscard]] VkImage image() const { return image_.get(); }
    [[nodiscard]] VkImageView view() const { return view_.get(); }
    [[nodiscard]] VkImageSubresourceRange view_range() const;
    [[nodiscard]] VkImageLayout layout() const { return surface_.layout; }

private:
    void store(std::span<const std::byte> texels) override { surface_.upload(desc(), texels); }
    void create_image(const VulkanDevice& device);

    VulkanSurface surface_;
    VulkanOwned<VkDeviceMemory> memory_;
    VulkanOwned<VkImage> image_;
    VulkanOwned<VkImageView> view_;
};

}  // namespace d4r::client
