// Memory, buffers, images and samplers.
#pragma once

#include "engine/base/context.hpp"

#include <cstddef>

namespace d4r::engine::vk {

enum class Location : uint8_t {
    device,
    host,      ///< coherent, and mapped for as long as it lives
    readback,  ///< as host, and cached where possible: the CPU reads uncached memory very slowly
};

/// One allocation, counted in Context::memory_bytes() while it lives.
class Memory {
public:
    Memory(const Context& context, const VkMemoryRequirements& requirements, Location location);
    ~Memory();
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    [[nodiscard]] VkDeviceMemory handle() const { return memory_.get(); }
    [[nodiscard]] VkDeviceSize size() const { return size_; }
    [[nodiscard]] std::byte* mapped() const { return mapped_; }

private:
    Owned<VkDeviceMemory, &VolkDeviceTable::vkFreeMemory> memory_;
    VkDeviceSize size_;
    std::byte* mapped_ = nullptr;
};

/// All that the calling thread has ever allocated. The difference of two readings is the size of what was made between.
[[nodiscard]] uint64_t bytes_allocated_by_thread();

class Buffer;
class Image;

/// Asks for a buffer or image that has no memory, and is of no use, until it is given to bind_together().
struct Unbound {};

/// Gives device memory to resources that live equally long, in as few allocations as is sensible: each is a call into
/// the kernel. Resources that were never made, or have memory already, are passed over.
void bind_together(const Context& context, std::span<Image* const> images, std::span<Buffer* const> buffers);

/// Usable as a storage or uniform buffer, and at either end of a transfer.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Context& context, VkDeviceSize size, Location location = Location::device);
    Buffer(const Context& context, VkDeviceSize size, Unbound /*unused*/);
    /// A few bytes of Location::host, cut from an allocation that others share.
    [[nodiscard]] static Buffer small_host(const Context& context, VkDeviceSize size);

    [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
    [[nodiscard]] VkDeviceSize size() const { return size_; }
    [[nodiscard]] VkDescriptorBufferInfo whole() const { return {handle(), 0, size_}; }
    /// Not for Location::device.
    [[nodiscard]] std::span<std::byte> bytes() const {
        return {memory_->mapped() + offset_, static_cast<size_t>(size_)};
    }

private:
    friend void bind_together(const Context&, std::span<Image* const>, std::span<Buffer* const>);
    [[nodiscard]] VkMemoryRequirements requirements() const;
    void bind(std::shared_ptr<Memory> memory, VkDeviceSize offset);

    std::shared_ptr<Memory> memory_;
    VkDeviceSize offset_ = 0;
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
    Image(const Context& context, const ImageDesc& desc, Unbound /*unused*/);

    [[nodiscard]] VkImage handle() const { return image_.get(); }
    [[nodiscard]] VkImageView view() const { return view_.get(); }
    [[nodiscard]] VkFormat format() const { return desc_.format; }
    [[nodiscard]] VkExtent2D extent() const { return desc_.extent; }
    [[nodiscard]] const Buffer& alias() const { return alias_; }

private:
    friend void bind_together(const Context&, std::span<Image* const>, std::span<Buffer* const>);
    [[nodiscard]] VkMemoryRequirements requirements() const;
    void bind(std::shared_ptr<Memory> memory, VkDeviceSize offset);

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
