// A stand-in for vkd3d-proton's d3d12.dll: textures, copies and barriers on a real Vulkan device, and the interop.
#pragma once

// First, since it chooses the form of COM for every Windows header after it.
#include "object.hpp"

#include "ngx/device_features.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::test::vkd3d {

class Device final : public Object<Device, ID3D12Device, IID_ID3D12Device> {
public:
    Device();
    static void fill_table(Table& table);
    void* find_interface(REFIID id);  // NOLINT(bugprone-derived-method-shadowing-base-method): see Object

    [[nodiscard]] const client::VulkanDevice& vulkan() const { return vulkan_; }
    [[nodiscard]] const VkPhysicalDeviceFeatures2& enabled_features();

private:
    HRESULT create_queue(const D3D12_COMMAND_QUEUE_DESC*, REFIID id, void** made);
    HRESULT create_allocator(D3D12_COMMAND_LIST_TYPE, REFIID id, void** made);
    HRESULT create_list(UINT, D3D12_COMMAND_LIST_TYPE type, ID3D12CommandAllocator*, ID3D12PipelineState*, REFIID id,
                        void** made);
    HRESULT create_fence(UINT64 value, D3D12_FENCE_FLAGS, REFIID id, void** made);
    HRESULT create_resource(const D3D12_HEAP_PROPERTIES*, D3D12_HEAP_FLAGS, const D3D12_RESOURCE_DESC* desc,
                            D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE*, REFIID id, void** made);

    /// A second face of the device, whose table is numbered by hand so that it checks the library's declaration.
    struct Interop {
        void* const* table;
        Device* device;
    };
    static void* const* interop_table();

    client::VulkanDevice vulkan_;
    ngx::vulkan::DeviceFeatures features_;
    /// Only reported, where VKD3D_CONFIG asks for it. Wine does not pass the extension on.
    VkPhysicalDeviceDescriptorHeapFeaturesEXT heaps_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT};
    Interop interop_{interop_table(), this};
};

}  // namespace d4r::test::vkd3d
