#include "engine/vk/resources.hpp"

#include <algorithm>

namespace d4r::engine::vk {
namespace {

uint32_t memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed, Location location) {
    const VkMemoryPropertyFlags wanted =
        location == Location::host ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                   : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    // Drivers list the plainest and fastest types first.
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        if ((allowed >> type & 1U) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
            return type;
        }
    }
    throw Error(Fault::unsupported_device, "the GPU has no suitable memory type");
}

}  // namespace

Memory::Memory(const Context& context, const VkMemoryRequirements& requirements, Location location)
    : size_(requirements.size) {
    const VkMemoryAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = size_,
        .memoryTypeIndex = memory_type(context.properties().memory, requirements.memoryTypeBits, location)};
    memory_ = create<decltype(memory_)>(context, &VolkDeviceTable::vkAllocateMemory, info,
                                        "allocate " + std::to_string(size_) + " bytes of GPU memory");
    if (location == Location::host) {
        void* mapped = nullptr;
        check(context.api().vkMapMemory(context.device(), handle(), 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
        mapped_ = static_cast<std::byte*>(mapped);
    }
    context.memory_bytes_ += size_;
}

Memory::~Memory() {
    memory_.context().memory_bytes_ -= size_;
}

Buffer::Buffer(const Context& context, VkDeviceSize size, Location location) {
    bind(std::make_shared<Memory>(context, create_unbound(context, size), location));
}

VkMemoryRequirements Buffer::create_unbound(const Context& context, VkDeviceSize size) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = size,
                                  .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                           VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    buffer_ = create<decltype(buffer_)>(context, &VolkDeviceTable::vkCreateBuffer, info, "create a buffer");
    size_ = size;
    VkMemoryRequirements requirements{};
    context.api().vkGetBufferMemoryRequirements(context.device(), handle(), &requirements);
    return requirements;
}

void Buffer::bind(std::shared_ptr<Memory> memory) {
    memory_ = std::move(memory);
    const Context& context = buffer_.context();
    check(context.api().vkBindBufferMemory(context.device(), handle(), memory_->handle(), 0), "bind a buffer");
}

Image::Image(const Context& context, const ImageDesc& desc) : desc_(desc) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = desc.format,
                                 .extent = {desc.extent.width, desc.extent.height, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = desc.usage};
    image_ = create<decltype(image_)>(context, &VolkDeviceTable::vkCreateImage, info, "create an image");
    VkMemoryRequirements requirements{};
    context.api().vkGetImageMemoryRequirements(context.device(), handle(), &requirements);

    if (desc.alias_bytes != 0) {
        const VkMemoryRequirements alias = alias_.create_unbound(context, desc.alias_bytes);
        if ((alias.memoryTypeBits & requirements.memoryTypeBits) != 0) {
            requirements.size = std::max(requirements.size, alias.size);
            requirements.memoryTypeBits &= alias.memoryTypeBits;
            memory_ = std::make_shared<Memory>(context, requirements, Location::device);
            alias_.bind(memory_);
        } else {  // this GPU keeps buffers and images in different kinds of memory
            alias_.bind(std::make_shared<Memory>(context, alias, Location::device));
        }
    }
    if (!memory_) {
        memory_ = std::make_shared<Memory>(context, requirements, Location::device);
    }
    check(context.api().vkBindImageMemory(context.device(), handle(), memory_->handle(), 0), "bind an image");

    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = handle(),
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = desc.format,
                                     .subresourceRange = whole_colour_image};
    view_ = create<decltype(view_)>(context, &VolkDeviceTable::vkCreateImageView, view, "create an image view");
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
