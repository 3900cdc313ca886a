#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace d4r::interop::d3d12 {

/// The feature_bit values of the chain that vkd3d-proton created its device with.
[[nodiscard]] uint32_t feature_bits(const VkPhysicalDeviceFeatures2& enabled);

}  // namespace d4r::interop::d3d12
