#include "engine/base/resources.hpp"

#include <algorithm>
#include <mutex>

namespace d4r::engine::vk {
namespace {

constexpr VkDeviceSize host_page_bytes = 4096;
/// Resources share an allocation up to this size. Larger ones are hard for a driver to place when memory is short.
constexpr VkDeviceSize max_shared_bytes = 512U << 20U;

thread_local uint64_t allocated_by_thread = 0;

uint32_t memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed, Location location) {
    const VkMemoryPropertyFlags needed =
        location == Location::device ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                     : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags preferred = location == Location::readback ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : 0;
    for (const VkMemoryPropertyFlags wanted : {needed | preferred, needed}) {
        // Drivers list the plainest and fastest types first.
        for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((allowed >> type & 1U) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
                return type;
            }
        }
    }
    throw Error(Fault::unsupported_device, "the GPU has no suitable memory type");
}

/// Where an image, a buffer or both start in a Block.
struct Place {
    Image* image = nullptr;
    Buffer* buffer = nullptr;
    VkDeviceSize offset = 0;
};

/// The plan of one allocation.
struct Block {
    VkMemoryRequirements needs{};
    std::vector<Place> places;
};

class Blocks {
public:
    explicit Blocks(VkDeviceSize granularity) : granularity_(granularity) {}

    /// Joins the first block that has room, if the memory types of either include those of the other.
    void add(const VkMemoryRequirements& needs, Image* image, Buffer* buffer) {
        for (Block& block : blocks_) {
            const VkDeviceSize offset = round_up(block.needs.size, std::max(needs.alignment, granularity_));
            const uint32_t types = block.needs.memoryTypeBits & needs.memoryTypeBits;
            if ((types == block.needs.memoryTypeBits || types == needs.memoryTypeBits) &&
                offset + needs.size <= max_shared_bytes) {
                block.needs.size = offset + needs.size;
                block.needs.memoryTypeBits = types;
                block.places.push_back({image, buffer, offset});
                return;
            }
        }
        blocks_.push_back({needs, {{image, buffer, 0}}});
    }

    [[nodiscard]] const std::vector<Block>& all() const { return blocks_; }

private:
    VkDeviceSize granularity_;
    std::vector<Block> blocks_;
};

}  // namespace

Memory::Memory(const Context& context, const VkMemoryRequirements& requirements, Location location)
    : size_(requirements.size) {
    const VkMemoryAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = size_,
        .memoryTypeIndex = memory_type(context.properties().memory, requirements.memoryTypeBits, location)};
    memory_ = create<decltype(memory_)>(context, &VolkDeviceTable::vkAllocateMemory, info,
                                        "allocate " + std::to_string(size_) + " bytes of GPU memory");
    if (location != Location::device) {
        void* mapped = nullptr;
        check(context.api().vkMapMemory(context.device(), handle(), 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
        mapped_ = static_cast<std::byte*>(mapped);
    }
    context.memory_bytes_ += size_;
    allocated_by_thread += size_;
}

uint64_t bytes_allocated_by_thread() {
    return allocated_by_thread;
}

Memory::~Memory() {
    memory_.context().memory_bytes_ -= size_;
}

Buffer::Buffer(const Context& context, VkDeviceSize size, Location location) : Buffer(context, size, Unbound{}) {
    bind(std::make_shared<Memory>(context, requirements(), location), 0);
}

Buffer::Buffer(const Context& context, VkDeviceSize size, Unbound /*unused*/) : size_(size) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    buffer_ = create<decltype(buffer_)>(context, &VolkDeviceTable::vkCreateBuffer, context.for_any_queue(info),
                                        "create a buffer");
}

// All our buffers have one usage, so they all take the same memory types.
Buffer Buffer::small_host(const Context& context, VkDeviceSize size) {
    Buffer buffer(context, size, Unbound{});
    const VkMemoryRequirements needs = buffer.requirements();
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<Memory>& page = context.host_page_;
    VkDeviceSize offset = page.use_count() > 1 ? round_up(context.host_page_used_, needs.alignment) : 0;
    if (!page || offset + needs.size > page->size()) {
        const VkMemoryRequirements whole{std::max(host_page_bytes, needs.size), needs.alignment, needs.memoryTypeBits};
        page = std::make_shared<Memory>(context, whole, Location::host);
        offset = 0;
    }
    context.host_page_used_ = offset + needs.size;
    buffer.bind(page, offset);
    return buffer;
}

VkMemoryRequirements Buffer::requirements() const {
    const Context& context = buffer_.context();
    VkMemoryRequirements needs{};
    context.api().vkGetBufferMemoryRequirements(context.device(), handle(), &needs);
    return needs;
}

void Buffer::bind(std::shared_ptr<Memory> memory, VkDeviceSize offset) {
    memory_ = std::move(memory);
    offset_ = offset;
    const Context& context = buffer_.context();
    check(context.api().vkBindBufferMemory(context.device(), handle(), memory_->handle(), offset), "bind a buffer");
}

Image::Image(const Context& context, const ImageDesc& desc) : Image(context, desc, Unbound{}) {
    bind_together(context, std::array{this}, {});
}

Image::Image(const Context& context, const ImageDesc& desc, Unbound /*unused*/) : desc_(desc) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = desc.format,
                                 .extent = {desc.extent.width, desc.extent.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = desc.usage};
    image_ = create<decltype(image_)>(context, &VolkDeviceTable::vkCreateImage, context.for_any_queue(info),
                                      "create an image");
    if (desc.alias_bytes != 0) {
        alias_ = {context, desc.alias_bytes, Unbound{}};
    }
}

VkMemoryRequirements Image::requirements() const {
    const Context& context = image_.context();
    VkMemoryRequirements needs{};
    context.api().vkGetImageMemoryRequirements(context.device(), handle(), &needs);
    return needs;
}

void Image::bind(std::shared_ptr<Memory> memory, VkDeviceSize offset) {
    memory_ = std::move(memory);
    const Context& context = image_.context();
    check(context.api().vkBindImageMemory(context.device(), handle(), memory_->handle(), offset), "bind an image");
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = handle(),
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = desc_.format,
                                     .subresourceRange = whole_colour_image};
    view_ = create<decltype(view_)>(context, &VolkDeviceTable::vkCreateImageView, view, "create an image view");
}

void bind_together(const Context& context, std::span<Image* const> images, std::span<Buffer* const> buffers) {
    Blocks blocks(context.limits().bufferImageGranularity);
    for (Image* image : images) {
        if (image->handle() == VK_NULL_HANDLE || image->memory_) {
            continue;
        }
        const VkMemoryRequirements own = image->requirements();
        Buffer* alias = &image->alias_;
        if (alias->handle() == VK_NULL_HANDLE) {
            blocks.add(own, image, nullptr);
        } else if (const VkMemoryRequirements other = alias->requirements();
                   (own.memoryTypeBits & other.memoryTypeBits) != 0) {
            blocks.add({std::max(own.size, other.size), std::max(own.alignment, other.alignment),
                        own.memoryTypeBits & other.memoryTypeBits},
                       image, alias);
        } else {  // this GPU keeps buffers and images in different kinds of memory
            blocks.add(own, image, nullptr);
            blocks.add(other, nullptr, alias);
        }
    }
    for (Buffer* buffer : buffers) {
        if (buffer->handle() != VK_NULL_HANDLE && !buffer->memory_) {
            blocks.add(buffer->requirements(), nullptr, buffer);
        }
    }
    for (const Block& block : blocks.all()) {
        const auto memory = std::make_shared<Memory>(context, block.needs, Location::device);
        for (const Place& place : block.places) {
            if (place.image != nullptr) {
                place.image->bind(memory, place.offset);
            }
            if (place.buffer != nullptr) {
                place.buffer->bind(memory, place.offset);
            }
        }
    }
}

Sampler make_sampler(const Context& context, VkFilter filter) {
    const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                   .magFilter = filter,
                                   .minFilter = filter,
                                   .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                   .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    return create<Sampler>(context, &VolkDeviceTable::vkCreateSampler, info, "create a sampler");
}

}  // namespace d4r::engine::vk
