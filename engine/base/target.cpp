#include "engine/base/target.hpp"

#include "common/layer_proof.hpp"
#include "engine/base/context.hpp"

#include <algorithm>
#include <bit>

namespace d4r::engine {
namespace {

struct BackendSet {
    std::string_view name;
    Needs required;
    Needs optional;
    std::string_view refusal;
};

/// In the order of Backend.
constexpr std::array<BackendSet, 3> backend_sets{{
    {"fp32", 0, 0, ""},
    {"fp16", need::halves, need::subgroup_size, "shaderFloat16, which is not known to be enabled"},
    {"coopmat", need::matrices, 0,
     "f16 cooperative matrices, shaderFloat16, 16-bit storage and subgroup size control, and not all are enabled"},
}};

const BackendSet& set_of(Backend backend) {
    return backend_sets.at(static_cast<size_t>(backend));
}

/// Zeros if the GPU has none that we use.
MatrixShape matrix_shape(const BorrowedDevice& device) {
    using layer_proof::Product;
    const std::vector<Product> known = layer_proof::list_products(
        device.physical_device,
        reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
            device.get_instance_proc_addr(device.instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR")));
    // Only an instance gives that command, so without one the layer must say.
    const auto offers = [&](Product product) {
        return device.instance
                   ? std::ranges::count(known, product) != 0
                   : layer_proof::ask_layer(device.get_device_proc_addr, device.device, layer_proof::Question::product,
                                            std::bit_cast<uint64_t>(product)) == 1;
    };
    for (const MatrixShape& shape : matrix_shapes) {
        const VkComponentTypeKHR sum = shape.float_sums ? VK_COMPONENT_TYPE_FLOAT32_KHR : VK_COMPONENT_TYPE_FLOAT16_KHR;
        if (offers({static_cast<uint16_t>(shape.m), static_cast<uint16_t>(shape.n), static_cast<uint16_t>(shape.k),
                    static_cast<uint16_t>(sum)})) {
            return shape;
        }
    }
    return {};
}

/// The size that compute shaders should require, or 0.
uint32_t requirable_subgroup_size(const vk::Properties& properties, const EnabledFeatures& enabled, Needs required) {
    const VkPhysicalDeviceSubgroupSizeControlProperties& sizes = properties.subgroup_sizes;
    if (!enabled.subgroup_size_control || (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0) {
        return 0;
    }
    // Intel's lanes divide a fixed file of registers. Left alone, its driver takes the most lanes that do not spill.
    if (gpu_family(properties.driver) == GpuFamily::intel) {
        return (required & need::subgroup_size) != 0 ? sizes.minSubgroupSize : 0;
    }
    return std::clamp(32U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
}

Capabilities offered_by(const BorrowedDevice& device, const EnabledFeatures& enabled, Needs required) {
    const vk::Properties properties = vk::query_properties(device);
    Capabilities offered{enabled.shader_float16, enabled.storage_buffer_16bit,
                         requirable_subgroup_size(properties, enabled, required)};
    // Requiring a size limits the subgroups of a workgroup, so where that could matter it is left to who must.
    const uint64_t threads = uint64_t{offered.subgroup_size} * properties.subgroup_sizes.maxComputeWorkgroupSubgroups;
    if ((required & need::subgroup_size) == 0 && threads < properties.core.limits.maxComputeWorkGroupInvocations) {
        offered.subgroup_size = 0;
    }
    if (enabled.cooperative_matrix && (required & need::matrix_shape) != 0 &&
        offered.meet(required & ~need::matrix_shape)) {
        offered.matrix = matrix_shape(device);
    }
    return offered;
}

}  // namespace

Target make_target(const Capabilities& offered, Backend backend) {
    const BackendSet& set = set_of(backend);
    if (!offered.meet(set.required)) {
        throw Error(Fault::unsupported_device,
                    "the " + std::string(set.name) + " backend needs " + std::string(set.refusal));
    }
    return {offered.only(set.required | set.optional), backend};
}

Target make_target(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend) {
    return make_target(offered_by(device, enabled, set_of(backend).required), backend);
}

Backend best_backend(const BorrowedDevice& device, const EnabledFeatures& enabled) {
    for (const Backend backend : {Backend::coopmat, Backend::fp16}) {
        if (const Needs required = set_of(backend).required; offered_by(device, enabled, required).meet(required)) {
            return backend;
        }
    }
    return Backend::fp32;
}

std::string_view backend_name(Backend backend) {
    return set_of(backend).name;
}

}  // namespace d4r::engine
