// The COM interfaces through which vkd3d-proton shows the Vulkan objects behind D3D12's.
#pragma once

#include <d3d12.h>
#include <vulkan/vulkan_core.h>

namespace d4r::interop::vkd3d {

/// ID3D12DXVKInteropDevice, since vkd3d-proton 2.9. The order of the methods is the ABI.
struct InteropDevice : IUnknown {
    static constexpr GUID id{0x39da4e09, 0xbd1c, 0x4198, {0x9f, 0xae, 0x86, 0xbb, 0xe3, 0xbe, 0x41, 0xfd}};

    virtual HRESULT GetDXGIAdapter(REFIID, void**) = 0;
    virtual HRESULT GetInstanceExtensions(UINT* count, const char** names) = 0;
    virtual HRESULT GetDeviceExtensions(UINT* count, const char** names) = 0;
    virtual HRESULT GetDeviceFeatures(const VkPhysicalDeviceFeatures2** enabled) = 0;
    virtual HRESULT GetVulkanHandles(VkInstance*, VkPhysicalDevice*, VkDevice*) = 0;
    virtual HRESULT GetVulkanQueueInfo(ID3D12CommandQueue*, VkQueue*, UINT32* family) = 0;
    virtual void GetVulkanImageLayout(ID3D12Resource*, D3D12_RESOURCE_STATES, VkImageLayout*) = 0;
    virtual HRESULT GetVulkanResourceInfo(ID3D12Resource*, UINT64* handle, UINT64* buffer_offset) = 0;
    virtual HRESULT LockCommandQueue(ID3D12CommandQueue*) = 0;
    virtual HRESULT UnlockCommandQueue(ID3D12CommandQueue*) = 0;
};

/// ID3D12DXVKInteropDevice1, since 2.14.
struct InteropDevice1 : InteropDevice {
    static constexpr GUID id{0x902d8115, 0x59eb, 0x4406, {0x95, 0x18, 0xfe, 0x00, 0xf9, 0x91, 0xee, 0x65}};

    virtual HRESULT GetVulkanResourceInfo1(ID3D12Resource*, UINT64* handle, UINT64* buffer_offset, VkFormat*) = 0;
    virtual HRESULT CreateInteropCommandQueue(const D3D12_COMMAND_QUEUE_DESC*, UINT32 family, ID3D12CommandQueue**) = 0;
    virtual HRESULT CreateInteropCommandAllocator(D3D12_COMMAND_LIST_TYPE, UINT32 family, ID3D12CommandAllocator**) = 0;
    /// Settles the list's deferred work, and makes it bind its state again before its next draw or dispatch.
    virtual HRESULT BeginVkCommandBufferInterop(ID3D12CommandList*, VkCommandBuffer*) = 0;
    virtual HRESULT EndVkCommandBufferInterop(ID3D12CommandList*) = 0;
};

/// ID3D12GraphicsCommandListExt, of which only IUnknown's methods are used.
inline constexpr GUID list_extension_id{0x77a86b09, 0x2bea, 0x4801, {0xb8, 0x9a, 0x37, 0x64, 0x8e, 0x10, 0x4a, 0xf1}};

}  // namespace d4r::interop::vkd3d
