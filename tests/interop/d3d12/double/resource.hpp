#pragma once

#include <vector>

#include "device.hpp"

namespace d4r::test::vkd3d {

/// A host-visible buffer, or a 2D texture with the formats and layouts that vkd3d-proton would give it.
class Resource final : public Object<Resource, ID3D12Resource, IID_ID3D12Resource> {
public:
    Resource(Device& device, const D3D12_RESOURCE_DESC& desc, D3D12_RESOURCE_STATES state);
    static void fill_table(Table& table);

    [[nodiscard]] VkBuffer buffer() const { return buffer_.get(); }
    [[nodiscard]] VkImage image() const { return image_.get(); }
    [[nodiscard]] VkFormat format() const { return format_.image; }
    [[nodiscard]] VkImageLayout layout(D3D12_RESOURCE_STATES state) const;
    /// A copy of the first level and layer of a plane, to or from rows of this pitch. Plane 1 is the stencil.
    [[nodiscard]] VkBufferImageCopy region(UINT subresource, const D3D12_PLACED_SUBRESOURCE_FOOTPRINT& rows) const;

    /// Ends the program unless the recorded barriers have left the resource in state `from`.
    void transition(VkCommandBuffer commands, D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to);
    /// Like vkd3d-proton, we give an image its first layout only once a submitted D3D12 command names it.
    void initialise_once();

    struct Format {
        DXGI_FORMAT declared = DXGI_FORMAT_UNKNOWN;
        VkFormat image = VK_FORMAT_UNDEFINED;
        uint32_t texel_bytes = 0;
        VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
    };

private:
    [[nodiscard]] VkImageSubresourceRange whole() const {
        return {format_.aspects, 0, desc_.MipLevels, 0, desc_.DepthOrArraySize};
    }
    void create_buffer();
    void create_image();
    void change_layout(VkCommandBuffer commands, VkImageLayout from, VkImageLayout to) const;

    D3D12_RESOURCE_DESC* describe(D3D12_RESOURCE_DESC* desc);
    HRESULT map(UINT, const D3D12_RANGE*, void** bytes);
    HRESULT get_private_data(REFGUID name, UINT* size, void* data);
    HRESULT set_private_interface(REFGUID name, const IUnknown* data);

    Reference<Device> device_;
    D3D12_RESOURCE_DESC desc_;
    Format format_;
    D3D12_RESOURCE_STATES first_state_;
    D3D12_RESOURCE_STATES state_;
    bool initialised_ = false;
    client::VulkanOwned<VkDeviceMemory> memory_;
    client::VulkanOwned<VkBuffer> buffer_;
    client::VulkanOwned<VkImage> image_;
    std::vector<std::pair<GUID, Reference<IUnknown>>> private_data_;
};

}  // namespace d4r::test::vkd3d
