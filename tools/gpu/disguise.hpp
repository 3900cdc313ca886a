// Makes a GPU say other things of itself, by way of the vkGetInstanceProcAddr that the engine or a library is given.
#pragma once

#include <volk.h>

#include <functional>
#include <string>

#include "common/layer_proof.hpp"

namespace d4r::test {

/// What is left empty stays true.
struct Disguise {
    std::function<void(VkPhysicalDeviceProperties&)> core;
    VkDriverId driver{};
    uint32_t lanes = 0;  ///< its one subgroup size
    std::optional<layer_proof::Product> product;
    std::vector<VkQueueFlags> queue_families;
};

namespace disguised {

inline Disguise& worn() {
    static Disguise disguise;
    return disguise;
}

inline void VKAPI_CALL core(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
    vkGetPhysicalDeviceProperties(gpu, properties);
    if (worn().core) worn().core(*properties);
}

inline void VKAPI_CALL chain(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* properties) {
    vkGetPhysicalDeviceProperties2(gpu, properties);
    core(gpu, &properties->properties);
    const uint32_t lanes = worn().lanes;
    for (auto* link = static_cast<VkBaseOutStructure*>(properties->pNext); link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES && worn().driver != 0) {
            reinterpret_cast<VkPhysicalDeviceDriverProperties*>(link)->driverID = worn().driver;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES && lanes != 0) {
            reinterpret_cast<VkPhysicalDeviceSubgroupProperties*>(link)->subgroupSize = lanes;
        } else if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES && lanes != 0) {
            auto& sizes = *reinterpret_cast<VkPhysicalDeviceSubgroupSizeControlProperties*>(link);
            sizes.minSubgroupSize = sizes.maxSubgroupSize = lanes;
        }
    }
}

inline VkResult VKAPI_CALL products(VkPhysicalDevice /*gpu*/, uint32_t* count, VkCooperativeMatrixPropertiesKHR* list) {
    const auto [m, n, k, sum] = worn().product.value_or(layer_proof::Product{});
    constexpr VkComponentTypeKHR half = VK_COMPONENT_TYPE_FLOAT16_KHR;
    const auto result = static_cast<VkComponentTypeKHR>(sum);
    if (list) *list = {list->sType, list->pNext, m, n, k, half, half, result, result, VK_FALSE, VK_SCOPE_SUBGROUP_KHR};
    *count = 1;
    return VK_SUCCESS;
}

inline void VKAPI_CALL families(VkPhysicalDevice /*gpu*/, uint32_t* count, VkQueueFamilyProperties* list) {
    *count = static_cast<uint32_t>(worn().queue_families.size());
    for (uint32_t i = 0; list && i < *count; ++i) list[i] = {.queueFlags = worn().queue_families[i], .queueCount = 1};
}

inline PFN_vkVoidFunction VKAPI_CALL load(VkInstance instance, const char* name) {
    const auto is = [&](std::string_view end) { return name == std::string("vkGetPhysicalDevice").append(end); };
    if (is("Properties")) return reinterpret_cast<PFN_vkVoidFunction>(core);
    if (is("Properties2")) return reinterpret_cast<PFN_vkVoidFunction>(chain);
    if (is("CooperativeMatrixPropertiesKHR") && worn().product) return reinterpret_cast<PFN_vkVoidFunction>(products);
    if (is("QueueFamilyProperties") && !worn().queue_families.empty()) {
        return reinterpret_cast<PFN_vkVoidFunction>(families);
    }
    return vkGetInstanceProcAddr(instance, name);
}

}  // namespace disguised

/// The loader's entry point, but for this. One disguise serves at a time.
[[nodiscard]] inline PFN_vkGetInstanceProcAddr disguised_loader(Disguise disguise) {
    disguised::worn() = std::move(disguise);
    return disguised::load;
}

/// What Wine makes of any GPU under PROTON_FORCE_NVAPI.
inline void pose_as_nvidia(VkPhysicalDeviceProperties& gpu) {
    gpu.vendorID = 0x10DE;
    gpu.deviceID = 0x2684;
    gpu.deviceName[std::string_view("NVIDIA GeForce RTX 4090").copy(gpu.deviceName, sizeof gpu.deviceName)] = 0;
}

}  // namespace d4r::test
