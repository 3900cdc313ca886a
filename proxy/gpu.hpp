// A physical device as the next layer, or the driver, shows it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <string_view>
#include <vector>

namespace d4r::proxy {

struct Gpu {
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    uint32_t api_version = VK_API_VERSION_1_0;  ///< the lower of the application's and the driver's
    std::vector<VkExtensionProperties> extensions;
    PFN_vkGetPhysicalDeviceFeatures2 get_features = nullptr;  ///< may be null below Vulkan 1.1

    [[nodiscard]] bool offers(std::string_view name) const {
        return std::ranges::any_of(extensions, [&](const auto& one) { return name == one.extensionName; });
    }
};

}  // namespace d4r::proxy
