// Memory, buffers, images and samplers. A feature has a dozen, most of them large, so each gets its own allocation.
#pragma once

#include "engine/vk/context.hpp"

#include <cstddef>

namespace d4r::engine::vk {

enum class Location : uint8_t {
    device,
    host,  ///< coherent, and mapped for as long as it lives
};

/// One allocation, counted in Context::memory_bytes() while it lives.
class Memory {
public:
    Memory(const Context& context, const VkMemoryRequirements& requirements, Location location);
    ~Memory();
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    [[nodiscard]] VkDeviceMemory handle() const { return memory_.get(); }
    [[nodiscard]] std::byte* mapped() const { return mapped_; }

private:
    Owned<VkDeviceMemory, &VolkDeviceTable::vkFreeMemory> memory_;
    VkDeviceSize size_;
    std::byte* mapped_ = nullptr;
};

/// Usable as a storage or uniform buffer, and at either end of a transfer.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Context& context, VkDeviceSize size, Location location = Location::device);

    [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
    [[nodiscard]] VkDeviceSize size() const { return size_; }
    [[nodiscard]] VkDescriptorBufferInfo whole() const { return {handle(), 0, size_}; }
    /// Only for Location::host.
    [[nodiscard]] std::span<std::byte> bytes() const { return {memory_->mapped(), static_cast<size_t>(size_)}; }

private:
    friend class Image;
    VkMemoryRequirements create_unbound(const Context& context, VkDeviceSize size);
    void bind(std::shared_ptr<Memory> memory);

    std::shared_ptr<Memory> memory_;
    Owned<VkBuffer, &VolkDeviceTable::vkDestroyBuffer> buffer_;
    VkDeviceSize size_ = 0;
};

struct ImageDesc {
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkExtent2D extent{};
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                              VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    /// If not 0, alias() is a buffer of this size in the image's memory: writing either destroys the other.
    VkDeviceSize alias_bytes = 0;
};

/// A 2D colour image with one level, and its view.
class Image {
public:
    Image() = default;
    Image(const Context& context, const ImageDesc& desc);

    [[nodiscard]] VkImage handle() const { return image_.get(); }
    [[nodiscard]] VkImageView view() const { return view_.get(); }
    [[nodiscard]] VkFormat format() const { return desc_.format; }
    [[nodiscard]] VkExtent2D extent() const { return desc_.extent; }
    [[nodiscard]] const Buffer& alias() const { return alias_; }

private:
    ImageDesc desc_;
    std::shared_ptr<Memory> memory_;
    Buffer alias_;
    Owned<VkImage, &VolkDeviceTable::vkDestroyImage> image_;
    Owned<VkImageView, &VolkDeviceTable::vkDestroyImageView> view_;
};

inline constexpr VkImageSubresourceRange whole_colour_image{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

using Sampler = Owned<VkSampler, &VolkDeviceTable::vkDestroySampler>;

/// Normalised coordinates, clamped to the edge.
[[nodiscard]] Sampler make_sampler(const Context& context, VkFilter filter);

}  // namespace d4r::engine::vk
