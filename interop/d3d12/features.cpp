#include "interop/d3d12/features.hpp"

#include "common/layer_proof.hpp"

namespace d4r::interop::d3d12 {
namespace {

/// All false where the chain has no such link.
template <typename Features>
Features find_link(const VkPhysicalDeviceFeatures2& chain, VkStructureType type) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain.pNext); link; link = link->pNext) {
        if (link->sType == type) return *reinterpret_cast<const Features*>(link);
    }
    return {};
}

}  // namespace

uint32_t feature_bits(const VkPhysicalDeviceFeatures2& enabled) {
    const auto v11 =
        find_link<VkPhysicalDeviceVulkan11Features>(enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    const auto v12 =
        find_link<VkPhysicalDeviceVulkan12Features>(enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const auto v13 =
        find_link<VkPhysicalDeviceVulkan13Features>(enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    // The list of extensions would mislead: without FP8 matrices, vkd3d-proton 3 enables it but not its feature.
    const auto matrix = find_link<VkPhysicalDeviceCooperativeMatrixFeaturesKHR>(
        enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);

    uint32_t bits = 0;
    if (v12.shaderFloat16) bits |= feature_bit::shader_float16;
    if (v11.storageBuffer16BitAccess) bits |= feature_bit::storage_buffer_16bit;
    if (v13.subgroupSizeControl && v13.computeFullSubgroups) bits |= feature_bit::subgroup_size_control;
    if (matrix.cooperativeMatrix && v12.vulkanMemoryModel) bits |= feature_bit::cooperative_matrix;
    return bits;
}

}  // namespace d4r::interop::d3d12
