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
     "square f16 cooperative matrices, shaderFloat16, 16-bit storage and subgroup size control, and not all are enabled"},
}};

const BackendSet& set_of(Backend backend) {
    return backend_sets.at(static_cast<size_t>(backend));
}

/// The side of the largest square f16 product that our shaders can use, or 0.
uint32_t matrix_size(const BorrowedDevice& device) {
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
    for (const uint16_t size : {16, 8}) {
        if (offers({size, size, size, VK_COMPONENT_TYPE_FLOAT16_KHR}) &&
            offers({size, size, size, VK_COMPONENT_TYPE_FLOAT32_KHR})) {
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

Capabilities offered_by(const BorrowedDevice& device, const EnabledFeatures& enabled, Needs required) {
    const vk::Properties properties = vk::query_properties(device);
    Capabilities offered{enabled.shader_float16, enabled.storage_buffer_16bit,
                         requirable_subgroup_size(properties, enabled)};
    // Requiring a size limits the subgroups of a workgroup, so where that could matter it is left to who must.
    const uint64_t threads = uint64_t{offered.subgroup_size} * properties.subgroup_sizes.maxComputeWorkgroupSubgroups;
    if ((required & need::subgroup_size) == 0 && threads < properties.core.limits.maxComputeWorkGroupInvocations) {
        offered.subgroup_size = 0;
    }
    if (enabled.cooperative_matrix && (required & need::matrix_shape) != 0 &&
        offered.meet(required & ~need::matrix_shape)) {
        offered.matrix_size = matrix_size(device);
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
