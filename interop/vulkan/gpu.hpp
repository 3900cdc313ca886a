// Questions to the host's Vulkan driver that come before the engine.
#pragma once

#include "interop/device.hpp"

namespace d4r::interop::vulkan {

/// The entry point of the system's Vulkan loader, for hosts that pass none.
[[nodiscard]] PFN_vkGetInstanceProcAddr system_loader();

/// Fills in the entry points that the host left out. Throws for a GPU that the engine cannot use.
[[nodiscard]] engine::BorrowedDevice connect(engine::BorrowedDevice given);

[[nodiscard]] bool is_usable(VkInstance instance, VkPhysicalDevice gpu);

}  // namespace d4r::interop::vulkan
