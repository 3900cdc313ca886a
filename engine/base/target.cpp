#include "engine/base/target.hpp"

#include "engine/base/context.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

/// The side of the largest square f16 product that our shaders can use, or 0.
uint32_t matrix_size(const BorrowedDevice& device) {
    const auto query = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
        device.get_instance_proc_addr(device.instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
    uint32_t count = 0;
    if (query == nullptr || query(device.physical_device, &count, nullptr) != VK_SUCCESS) {
        return 0;
    }
    std::vector<VkCooperativeMatrixPropertiesKHR> shapes(
        count, {.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
    vk::check(query(device.physical_device, &count, shapes.data()), "list cooperative matrix shapes");

    const auto offers = [&](uint32_t size, VkComponentTypeKHR sum) {
        return std::ranges::any_of(shapes, [&](const VkCooperativeMatrixPropertiesKHR& shape) {
            return shape.MSize == size && shape.NSize == size && shape.KSize == size &&
                   shape.AType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape.BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
                   shape.CType == sum && shape.ResultType == sum && shape.scope == VK_SCOPE_SUBGROUP_KHR;
        });
    };
    for (const uint32_t size : {16U, 8U}) {
        if (offers(size, VK_COMPONENT_TYPE_FLOAT16_KHR) && offers(size, VK_COMPONENT_TYPE_FLOAT32_KHR)) {
            return size;
        }
    }
    return 0;
}

/// The size nearest to 32 that a compute shader can require, or 0.
uint32_t requirable_subgroup_size(const vk::Properties& properties, const EnabledFeatures& enabled) {
    const VkPhysicalDeviceSubgroupSizeControlProperties& sizes = properties.subgroup_sizes;
    if (!enabled.subgroup_size_control || (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) {
        return 0;
    }
    return std::clamp(32U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
}

std::optional<Target> find_target(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend) {
    Target target{.backend = backend};
    if (backend == Backend::fp32) {
        return target;
    }
    if (!enabled.shader_float16) {
        return std::nullopt;
    }
    const vk::Properties properties = vk::query_properties(device);
    target.subgroup_size = requirable_subgroup_size(properties, enabled);
    if (backend == Backend::fp16) {
        // Requiring a size limits the subgroups of a workgroup, and this backend can do without.
        const uint64_t threads =
            uint64_t{target.subgroup_size} * properties.subgroup_sizes.maxComputeWorkgroupSubgroups;
        if (threads < properties.core.limits.maxComputeWorkGroupInvocations) target.subgroup_size = 0;
        return target;
    }
    if (!enabled.cooperative_matrix || !enabled.storage_buffer_16bit || target.subgroup_size == 0) {
        return std::nullopt;
    }
    target.matrix_size = matrix_size(device);
    return target.matrix_size != 0 ? std::optional(target) : std::nullopt;
}

}  // namespace

Target make_target(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend) {
    if (const std::optional<Target> target = find_target(device, enabled, backend)) {
        return *target;
    }
    throw Error(Fault::unsupported_device,
                backend == Backend::fp16 ? "the fp16 backend needs shaderFloat16, which is not known to be enabled"
                                         : "the coopmat backend needs square f16 cooperative matrices, shaderFloat16, "
                                           "16-bit storage and subgroup size control, and not all are enabled");
}

Backend best_backend(const BorrowedDevice& device, const EnabledFeatures& enabled) {
    for (const Backend backend : {Backend::coopmat, Backend::fp16}) {
        if (find_target(device, enabled, backend)) {
            return backend;
        }
    }
    return Backend::fp32;
}

std::string_view backend_name(Backend backend) {
    constexpr std::array<std::string_view, 3> names{"fp32", "fp16", "coopmat"};
    return names.at(static_cast<size_t>(backend));
}

}  // namespace d4r::engine
