// The two extensions through which NVIDIA's own NGX library runs its kernels. Vulkan games and Streamline ask for them
// on its behalf, and d4r needs neither, so on other GPUs the layer stands in for them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>
#include <vector>

#include "common/device_features.hpp"

namespace d4r::proxy::nvx {

/// Those that the driver lacks.
[[nodiscard]] std::vector<VkExtensionProperties> missing_from(const features::Gpu& gpu);

/// A command of this extension that does nothing, and says so where it can. Null for any other name.
[[nodiscard]] PFN_vkVoidFunction stand_in(std::string_view extension, std::string_view command);

}  // namespace d4r::proxy::nvx
