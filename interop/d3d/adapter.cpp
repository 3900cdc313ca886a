#include "interop/d3d/adapter.hpp"

#include "interop/d3d/com.hpp"
#include "interop/d3d/dxvk.hpp"
#include "interop/vulkan/gpu.hpp"

namespace d4r::interop::d3d {

std::optional<bool> is_usable(IUnknown& adapter) {
    const auto interop = query<dxvk::InteropAdapter>(adapter, dxvk::InteropAdapter::id);
    if (!interop) return std::nullopt;
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    interop->GetVulkanHandles(&instance, &gpu);
    return vulkan::is_usable(instance, gpu);
}

}  // namespace d4r::interop::d3d
