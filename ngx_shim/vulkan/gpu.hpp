// Questions to the host's Vulkan driver that come before the engine.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>

#include "engine/engine.hpp"

namespace d4r::ngx::vulkan {

/// The entry point of the system's Vulkan loader, for hosts that pass none.
[[nodiscard]] PFN_vkGetInstanceProcAddr system_loader();

/// Fills in the entry points that the host left out. Throws for a GPU that the engine cannot use.
[[nodiscard]] engine::BorrowedDevice connect(engine::BorrowedDevice given);

[[nodiscard]] bool is_usable(VkInstance instance, VkPhysicalDevice gpu);

/// Those that the engine would like and the GPU has, in storage that lasts.
[[nodiscard]] std::span<VkExtensionProperties> wanted_device_extensions(VkInstance instance, VkPhysicalDevice gpu);

}  // namespace d4r::ngx::vulkan
