// The interfaces through which DXVK lends out its Vulkan objects. The order of the methods is DXVK's ABI.
#pragma once

#include <unknwn.h>
#include <vulkan/vulkan_core.h>

namespace d4r::interop::dxvk {

/// IDXGIVkInteropAdapter, from a DXGI adapter. vkd3d-proton uses DXVK's DXGI too.
struct InteropAdapter : IUnknown {
    static constexpr IID id{0x3a6d8f2c, 0xb0e8, 0x4ab4, {0xb4, 0xdc, 0x4f, 0xd2, 0x48, 0x91, 0xbf, 0xa5}};

    virtual void GetVulkanHandles(VkInstance*, VkPhysicalDevice*) = 0;
};

struct InteropDevice;

/// IDXGIVkInteropSurface, from a D3D11 texture.
struct InteropSurface : IUnknown {
    static constexpr IID id{0x5546cf8c, 0x77e7, 0x4341, {0xb0, 0x5d, 0x8d, 0x4d, 0x50, 0x00, 0xe7, 0x7d}};

    virtual HRESULT GetDevice(InteropDevice**) = 0;
    /// The layout is the one that the image rests in.
    virtual HRESULT GetVulkanImageInfo(VkImage*, VkImageLayout*, VkImageCreateInfo*) = 0;
};

/// IDXGIVkInteropDevice, from a D3D11 device.
struct InteropDevice : IUnknown {
    static constexpr IID id{0xe2ef5fa5, 0xdc21, 0x4af7, {0x90, 0xc4, 0xf6, 0x7e, 0xf6, 0xa0, 0x93, 0x23}};

    virtual void GetVulkanHandles(VkInstance*, VkPhysicalDevice*, VkDevice*) = 0;
    virtual void GetSubmissionQueue(VkQueue*, uint32_t* family) = 0;
    virtual void TransitionSurfaceLayout(InteropSurface*, const VkImageSubresourceRange*, VkImageLayout from,
                                         VkImageLayout to) = 0;
    virtual void FlushRenderingCommands() = 0;
    /// Waits until all that was flushed has been submitted. No D3D11 call may be made until the release.
    virtual void LockSubmissionQueue() = 0;
    virtual void ReleaseSubmissionQueue() = 0;
};

}  // namespace d4r::interop::dxvk
