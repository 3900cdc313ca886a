// For a host that creates its own device: what to enable so that d4r can use its fast backends.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ngx/extension.hpp"

namespace d4r::ngx::vulkan {

[[nodiscard]] inline bool has_device_extension(PFN_vkGetInstanceProcAddr load, VkInstance instance,
                                               VkPhysicalDevice gpu, std::string_view extension) {
    const auto enumerate = reinterpret_cast<PFN_vkEnumerateDeviceExtensionProperties>(
        load(instance, "vkEnumerateDeviceExtensionProperties"));
    uint32_t count = 0;
    if (enumerate(gpu, nullptr, &count, nullptr) != VK_SUCCESS) return false;
    std::vector<VkExtensionProperties> offered(count);
    enumerate(gpu, nullptr, &count, offered.data());
    return std::ranges::any_of(offered, [&](const auto& one) { return extension == one.extensionName; });
}

/// Give chain() and extensions() to vkCreateDevice, and bits() to key::device_features. Needs Vulkan 1.3.
class DeviceFeatures {
public:
    /// Picks those of the `wanted` device_feature bits that the GPU supports.
    DeviceFeatures(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkPhysicalDevice gpu,
                   uint32_t wanted = device_feature::all) {
        const bool has_matrix = has_device_extension(load, instance, gpu, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        Chain supported;
        supported.link(has_matrix);
        reinterpret_cast<PFN_vkGetPhysicalDeviceFeatures2>(load(instance, "vkGetPhysicalDeviceFeatures2"))(
            gpu, &supported.core);

        const auto pick = [&](uint32_t bit, bool available) {
            if (available) bits_ |= wanted & bit;
            return (bits_ & bit) != 0;
        };
        if (pick(device_feature::shader_float16, supported.v12.shaderFloat16)) enabled_.v12.shaderFloat16 = VK_TRUE;
        if (pick(device_feature::storage_buffer_16bit, supported.v11.storageBuffer16BitAccess)) {
            enabled_.v11.storageBuffer16BitAccess = VK_TRUE;
        }
        if (pick(device_feature::subgroup_size_control,
                 supported.v13.subgroupSizeControl && supported.v13.computeFullSubgroups)) {
            enabled_.v13.subgroupSizeControl = VK_TRUE;
            enabled_.v13.computeFullSubgroups = VK_TRUE;
        }
        if (pick(device_feature::cooperative_matrix,
                 supported.matrix.cooperativeMatrix && supported.v12.vulkanMemoryModel)) {
            enabled_.matrix.cooperativeMatrix = VK_TRUE;
            enabled_.v12.vulkanMemoryModel = VK_TRUE;
            // Once the memory model is on, any shader with a device-scope atomic needs this too.
            enabled_.v12.vulkanMemoryModelDeviceScope = supported.v12.vulkanMemoryModelDeviceScope;
            extensions_.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        }
    }

    [[nodiscard]] uint32_t bits() const { return bits_; }
    [[nodiscard]] const std::vector<const char*>& extensions() const { return extensions_; }

    /// For VkDeviceCreateInfo::pNext. The host may switch on more, such as features.robustBufferAccess.
    [[nodiscard]] VkPhysicalDeviceFeatures2& chain() {
        enabled_.link((bits_ & device_feature::cooperative_matrix) != 0);
        return enabled_.core;
    }

private:
    struct Chain {
        VkPhysicalDeviceFeatures2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
        VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
        VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
        VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
        VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix{
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};

        void link(bool with_matrix) {
            core.pNext = &v11;
            v11.pNext = &v12;
            v12.pNext = &v13;
            v13.pNext = with_matrix ? &matrix : nullptr;
        }
    };

    Chain enabled_;
    std::vector<const char*> extensions_;
    uint32_t bits_ = 0;
};

}  // namespace d4r::ngx::vulkan
