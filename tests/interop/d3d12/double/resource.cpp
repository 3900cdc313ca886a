#include "resource.hpp"

#include <algorithm>

namespace d4r::test::vkd3d {
namespace {

constexpr VkImageAspectFlags depth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;
constexpr VkImageAspectFlags depth_stencil = depth | stencil;

constexpr Resource::Format colour_formats[] = {
    {DXGI_FORMAT_R32G32B32A32_FLOAT, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
    {DXGI_FORMAT_R32G32B32A32_TYPELESS, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
    {DXGI_FORMAT_R16G16B16A16_FLOAT, VK_FORMAT_R16G16B16A16_SFLOAT, 8},
    {DXGI_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_UNORM, 8},
    {DXGI_FORMAT_R16G16B16A16_SNORM, VK_FORMAT_R16G16B16A16_SNORM, 8},
    {DXGI_FORMAT_R16G16B16A16_TYPELESS, VK_FORMAT_R16G16B16A16_SFLOAT, 8},
    {DXGI_FORMAT_R32G32_FLOAT, VK_FORMAT_R32G32_SFLOAT, 8},
    {DXGI_FORMAT_R32G32_TYPELESS, VK_FORMAT_R32G32_SFLOAT, 8},
    {DXGI_FORMAT_R11G11B10_FLOAT, VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4},
    {DXGI_FORMAT_R9G9B9E5_SHAREDEXP, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4},
    {DXGI_FORMAT_R10G10B10A2_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4},
    {DXGI_FORMAT_R10G10B10A2_TYPELESS, VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4},
    {DXGI_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM, 4},
    {DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, VK_FORMAT_R8G8B8A8_SRGB, 4},
    {DXGI_FORMAT_R8G8B8A8_TYPELESS, VK_FORMAT_R8G8B8A8_UNORM, 4},
    {DXGI_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_UNORM, 4},
    {DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, VK_FORMAT_B8G8R8A8_SRGB, 4},
    {DXGI_FORMAT_B8G8R8A8_TYPELESS, VK_FORMAT_B8G8R8A8_UNORM, 4},
    {DXGI_FORMAT_B8G8R8X8_UNORM, VK_FORMAT_B8G8R8A8_UNORM, 4},
    {DXGI_FORMAT_B8G8R8X8_TYPELESS, VK_FORMAT_B8G8R8A8_UNORM, 4},
    {DXGI_FORMAT_R16G16_FLOAT, VK_FORMAT_R16G16_SFLOAT, 4},
    {DXGI_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16_SNORM, 4},
    {DXGI_FORMAT_R16G16_TYPELESS, VK_FORMAT_R16G16_SFLOAT, 4},
    {DXGI_FORMAT_R32_FLOAT, VK_FORMAT_R32_SFLOAT, 4},
    {DXGI_FORMAT_R32_TYPELESS, VK_FORMAT_R32_UINT, 4},
    {DXGI_FORMAT_B5G6R5_UNORM, VK_FORMAT_R5G6B5_UNORM_PACK16, 2},
    {DXGI_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8_SNORM, 2},
    {DXGI_FORMAT_R8G8_TYPELESS, VK_FORMAT_R8G8_UNORM, 2},
    {DXGI_FORMAT_R16_FLOAT, VK_FORMAT_R16_SFLOAT, 2},
    {DXGI_FORMAT_R16_UNORM, VK_FORMAT_R16_UNORM, 2},
    {DXGI_FORMAT_R16_TYPELESS, VK_FORMAT_R16_UINT, 2},
    {DXGI_FORMAT_R8_UNORM, VK_FORMAT_R8_UNORM, 1},
    {DXGI_FORMAT_R8_UINT, VK_FORMAT_R8_UINT, 1},
    {DXGI_FORMAT_R8_TYPELESS, VK_FORMAT_R8_UNORM, 1},
};

constexpr Resource::Format depth_formats[] = {
    {DXGI_FORMAT_D16_UNORM, VK_FORMAT_D16_UNORM, 2, depth},
    {DXGI_FORMAT_R16_TYPELESS, VK_FORMAT_D16_UNORM, 2, depth},
    {DXGI_FORMAT_D32_FLOAT, VK_FORMAT_D32_SFLOAT, 4, depth},
    {DXGI_FORMAT_R32_TYPELESS, VK_FORMAT_D32_SFLOAT, 4, depth},
    {DXGI_FORMAT_D32_FLOAT_S8X24_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT, 4, depth_stencil},
    {DXGI_FORMAT_R32G8X24_TYPELESS, VK_FORMAT_D32_SFLOAT_S8_UINT, 4, depth_stencil},
    {DXGI_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D24_UNORM_S8_UINT, 4, depth_stencil},
    {DXGI_FORMAT_R24G8_TYPELESS, VK_FORMAT_D24_UNORM_S8_UINT, 4, depth_stencil},
};

Resource::Format find_format(const D3D12_RESOURCE_DESC& desc) {
    const std::span formats = (desc.Flags & D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL)
                                  ? std::span<const Resource::Format>(depth_formats)
                                  : std::span<const Resource::Format>(colour_formats);
    const auto found = std::ranges::find(formats, desc.Format, &Resource::Format::declared);
    if (found == formats.end()) misuse("this texture format is not implemented");
    return *found;
}

VkImageUsageFlags usage_of(D3D12_RESOURCE_FLAGS flags) {
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (!(flags & D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE)) usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET) usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    if (flags & D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL) usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return usage;
}

}  // namespace

Resource::Resource(Device& device, const D3D12_RESOURCE_DESC& desc, D3D12_RESOURCE_STATES state)
    : device_(share(device)), desc_(desc), first_state_(state), state_(state) {
    if (desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) {
        create_buffer();
    } else {
        create_image();
    }
}

void Resource::fill_table(Table& table) {
    fill<&Resource::describe>(table.GetDesc);
    fill<&Resource::map>(table.Map);
    fill<&Resource::get_private_data>(table.GetPrivateData);
    fill<&Resource::set_private_interface>(table.SetPrivateDataInterface);
}

void Resource::create_buffer() {
    const client::VulkanDevice& vulkan = device_->vulkan();
    const VolkDeviceTable& vk = vulkan.vk();
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = desc_.Width,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    buffer_ = vulkan.create(vk.vkCreateBuffer, vk.vkDestroyBuffer, info, "create a buffer");
    VkMemoryRequirements needs{};
    vk.vkGetBufferMemoryRequirements(vulkan.handle(), buffer(), &needs);
    memory_ = vulkan.allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 0);
    client::check(vk.vkBindBufferMemory(vulkan.handle(), buffer(), memory_.get(), 0), "bind a buffer");
}

void Resource::create_image() {
    const client::VulkanDevice& vulkan = device_->vulkan();
    const VolkDeviceTable& vk = vulkan.vk();
    format_ = find_format(desc_);
    const bool is_colour = format_.aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .flags = is_colour ? VkImageCreateFlags{VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT} : 0,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format_.image,
                                 .extent = {static_cast<uint32_t>(desc_.Width), desc_.Height, 1},
                                 .mipLevels = desc_.MipLevels,
                                 .arrayLayers = desc_.DepthOrArraySize,
                                 .samples = static_cast<VkSampleCountFlagBits>(desc_.SampleDesc.Count),
                                 .usage = usage_of(desc_.Flags)};
    image_ = vulkan.create(vk.vkCreateImage, vk.vkDestroyImage, info, "create an image");
    VkMemoryRequirements needs{};
    vk.vkGetImageMemoryRequirements(vulkan.handle(), image(), &needs);
    memory_ = vulkan.allocate(needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    client::check(vk.vkBindImageMemory(vulkan.handle(), image(), memory_.get(), 0), "bind an image");
}

VkImageLayout Resource::layout(D3D12_RESOURCE_STATES state) const {
    if (desc_.Flags & D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS) return VK_IMAGE_LAYOUT_GENERAL;
    switch (state) {
    case D3D12_RESOURCE_STATE_UNORDERED_ACCESS:
    case D3D12_RESOURCE_STATE_COPY_SOURCE:
    case D3D12_RESOURCE_STATE_COPY_DEST: return VK_IMAGE_LAYOUT_GENERAL;
    case D3D12_RESOURCE_STATE_RENDER_TARGET: return VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    default:
        return (format_.aspects & depth) ? VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL
                                         : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    }
}

VkBufferImageCopy Resource::region(UINT subresource, const D3D12_PLACED_SUBRESOURCE_FOOTPRINT& rows) const {
    const UINT plane = subresource / (desc_.MipLevels * desc_.DepthOrArraySize);
    const VkImageAspectFlags aspect = plane == 0 ? format_.aspects & ~stencil : stencil;
    return {.bufferOffset = rows.Offset,
            .bufferRowLength = rows.Footprint.RowPitch / (plane == 0 ? format_.texel_bytes : 1),
            .imageSubresource = {.aspectMask = aspect, .layerCount = 1},
            .imageExtent = {rows.Footprint.Width, rows.Footprint.Height, 1}};
}

void Resource::transition(VkCommandBuffer commands, D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) {
    if (from != state_) misuse("a barrier names a state that its resource is not in");
    change_layout(commands, layout(from), layout(to));
    state_ = to;
}

void Resource::initialise_once() {
    if (!image_ || std::exchange(initialised_, true)) return;
    client::VulkanCommands(device_->vulkan()).run([&](VkCommandBuffer commands) {
        change_layout(commands, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        if (format_.aspects == VK_IMAGE_ASPECT_COLOR_BIT) {
            const VkClearColorValue zero{};
            const VkImageSubresourceRange all = whole();
            device_->vulkan().vk().vkCmdClearColorImage(commands, image(), VK_IMAGE_LAYOUT_GENERAL, &zero, 1, &all);
        }
        change_layout(commands, VK_IMAGE_LAYOUT_GENERAL, layout(first_state_));
    });
}

void Resource::change_layout(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                       .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                       .oldLayout = from,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = image(),
                                       .subresourceRange = whole()};
    device_->vulkan().vk().vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                                &barrier);
}

D3D12_RESOURCE_DESC* Resource::describe(D3D12_RESOURCE_DESC* desc) {
    *desc = desc_;
    return desc;
}

HRESULT Resource::map(UINT, const D3D12_RANGE*, void** bytes) {
    const client::VulkanDevice& vulkan = device_->vulkan();
    client::check(vulkan.vk().vkMapMemory(vulkan.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, bytes), "map a buffer");
    return S_OK;
}

HRESULT Resource::get_private_data(REFGUID name, UINT* size, void* data) {
    for (const auto& [stored_name, object] : private_data_) {
        if (stored_name != name) continue;
        *size = sizeof(IUnknown*);
        *static_cast<IUnknown**>(data) = share(*object).release();
        return S_OK;
    }
    *size = 0;
    return DXGI_ERROR_NOT_FOUND;
}

HRESULT Resource::set_private_interface(REFGUID name, const IUnknown* data) {
    std::erase_if(private_data_, [&](const auto& entry) { return entry.first == name; });
    if (data) private_data_.emplace_back(name, share(*const_cast<IUnknown*>(data)));
    return S_OK;
}

}  // namespace d4r::test::vkd3d
