// Questions to the host's Vulkan driver that come before the engine.
#pragma once

#include "interop/device.hpp"

namespace d4r::interop::vulkan {

/// The entry point of the system's Vulkan loader, for hosts that pass none.
[[nodiscard]] PFN_vkGetInstanceProcAddr system_loader();

/// Throws if the instance lacks it.
[[nodiscard]] PFN_vkVoidFunction instance_function(PFN_vkGetInstanceProcAddr load, VkInstance instance,
                                                   const char* name);

/// For a host that names no instance: the loader's own exports answer for the GPU. `load` may be null.
[[nodiscard]] engine::BorrowedDevice without_instance(VkPhysicalDevice gpu, VkDevice device,
                                                      PFN_vkGetDeviceProcAddr load);

/// Fills in the entry points that the host left out. Throws for a GPU that the engine cannot use.
[[nodiscard]] engine::BorrowedDevice connect(engine::BorrowedDevice given);

[[nodiscard]] bool is_usable(VkInstance instance, VkPhysicalDevice gpu);

}  // namespace d4r::interop::vulkan
