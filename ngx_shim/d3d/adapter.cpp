#include "ngx_shim/d3d/adapter.hpp"

#include <dxgi.h>

#include "ngx_shim/capabilities.hpp"
#include "ngx_shim/d3d/com.hpp"
#include "ngx_shim/d3d/dxvk.hpp"
#include "ngx_shim/failure.hpp"
#include "ngx_shim/log.hpp"
#include "ngx_shim/vulkan/gpu.hpp"

namespace d4r::ngx::d3d {

Result get_feature_requirements(IDXGIAdapter* adapter, const Discovery* discovery, Requirement* requirement) {
    return guarded("GetFeatureRequirements", [&] {
        write_requirement(discovery, requirement);
        requirement->unsupported = unsupported::adapter;  // stays if the question itself fails
        const auto interop = query<dxvk::InteropAdapter>(*required(adapter, "the adapter"), dxvk::InteropAdapter::id);
        if (!interop) {
            log::error(
                "GetFeatureRequirements: this DXGI adapter is not DXVK's, and d4r can serve Direct3D only "
                "through DXVK or vkd3d-proton");
            return;
        }
        VkInstance instance = VK_NULL_HANDLE;
        VkPhysicalDevice gpu = VK_NULL_HANDLE;
        interop->GetVulkanHandles(&instance, &gpu);
        if (vulkan::is_usable(instance, gpu)) requirement->unsupported = 0;
    });
}

}  // namespace d4r::ngx::d3d
