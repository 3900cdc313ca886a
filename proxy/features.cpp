#include "proxy/features.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "common/layer_proof.hpp"

namespace d4r::proxy {
namespace {

namespace bit = feature_bit;

/// Neighbouring VkBool32 members of one structure.
struct Place {
    VkStructureType type;
    size_t offset;
};

/// Flags have a structure of their own and, once in core, a place in that version's. A chain may hold only one of them.
struct Flags {
    Place own;
    Place core;
    size_t count;
    const char* extension;  ///< needed below `core_version`
    uint32_t core_version;
};

constexpr uint32_t never = UINT32_MAX;

#define D4R_PLACE(type, Structure, member)                                                      \
    Place {                                                                                     \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(VkPhysicalDevice##Structure, member) \
    }

constexpr Flags float16{D4R_PLACE(SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderFloat16),
                        D4R_PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, shaderFloat16), 1,
                        VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, VK_API_VERSION_1_2};
constexpr Flags storage16{D4R_PLACE(16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storageBuffer16BitAccess),
                          D4R_PLACE(VULKAN_1_1_FEATURES, Vulkan11Features, storageBuffer16BitAccess), 1,
                          VK_KHR_16BIT_STORAGE_EXTENSION_NAME, VK_API_VERSION_1_1};
// With computeFullSubgroups.
constexpr Flags subgroups{D4R_PLACE(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, subgroupSizeControl),
                          D4R_PLACE(VULKAN_1_3_FEATURES, Vulkan13Features, subgroupSizeControl), 2,
                          VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, VK_API_VERSION_1_3};
// With vulkanMemoryModelDeviceScope, without which the model would outlaw the application's device-scope atomics.
constexpr Flags memory_model{D4R_PLACE(VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModel),
                             D4R_PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, vulkanMemoryModel), 2,
                             VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME, VK_API_VERSION_1_2};
constexpr Place matrix_place =
    D4R_PLACE(COOPERATIVE_MATRIX_FEATURES_KHR, CooperativeMatrixFeaturesKHR, cooperativeMatrix);
constexpr Flags matrix{matrix_place, matrix_place, 1, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, never};

#undef D4R_PLACE

struct Feature {
    uint32_t bit;
    uint32_t least_version;  ///< of the shaders that use it
    std::array<const Flags*, 2> parts;

    [[nodiscard]] bool all_parts(const auto& holds) const {
        return std::ranges::all_of(parts, [&](const Flags* flags) { return !flags || holds(*flags); });
    }
};

constexpr Feature features[] = {
    {bit::shader_float16, VK_API_VERSION_1_1, {&float16}},
    {bit::storage_buffer_16bit, VK_API_VERSION_1_1, {&storage16}},
    {bit::subgroup_size_control, VK_API_VERSION_1_1, {&subgroups}},
    {bit::cooperative_matrix, VK_API_VERSION_1_2, {&matrix, &memory_model}},
};

bool all_set(const void* structure, size_t offset, size_t count) {
    const auto* first = reinterpret_cast<const VkBool32*>(static_cast<const std::byte*>(structure) + offset);
    return std::all_of(first, first + count, [](VkBool32 flag) { return flag != VK_FALSE; });
}

bool needs_extension(const Flags& flags, const Gpu& gpu) {
    return gpu.api_version < flags.core_version;
}

bool is_supported(const Flags& flags, const Gpu& gpu) {
    if (needs_extension(flags, gpu) && !gpu.offers(flags.extension)) return false;
    struct {
        VkBaseOutStructure header;
        std::array<VkBool32, 4> members;  // as many as the largest of the `own` structures has
    } answer{{flags.own.type}};
    VkPhysicalDeviceFeatures2 query{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &answer};
    gpu.get_features(gpu.handle, &query);
    return all_set(&answer, flags.own.offset, flags.count);
}

Place place_in(const DeviceRequest& request, const Flags& flags) {
    return request.find(flags.core.type) ? flags.core : flags.own;
}

bool is_set(const DeviceRequest& request, const Flags& flags) {
    const Place place = place_in(request, flags);
    const void* structure = request.find(place.type);
    return structure && all_set(structure, place.offset, flags.count);
}

void enable(DeviceRequest& request, const Flags& flags, const Gpu& gpu) {
    if (needs_extension(flags, gpu)) request.add_extension(flags.extension);
    if (is_set(request, flags)) return;
    const Place place = place_in(request, flags);
    std::fill_n(reinterpret_cast<VkBool32*>(request.edit(place.type) + place.offset), flags.count, VK_TRUE);
}

}  // namespace

void enable_features(DeviceRequest& request, const Gpu& gpu) {
    const auto possible = [&](const Flags& flags) {
        return is_supported(flags, gpu) && (is_set(request, flags) || request.can_edit(place_in(request, flags).type));
    };
    for (const Feature& feature : features) {
        if (gpu.api_version < feature.least_version || !feature.all_parts(possible)) continue;
        for (const Flags* flags : feature.parts) {
            if (flags) enable(request, *flags, gpu);
        }
    }
}

uint32_t enabled_features(const DeviceRequest& request, const Gpu& gpu) {
    const auto enabled = [&](const Flags& flags) {
        return is_set(request, flags) && (!needs_extension(flags, gpu) || request.has_extension(flags.extension));
    };
    uint32_t bits = 0;
    for (const Feature& feature : features) {
        if (gpu.api_version >= feature.least_version && feature.all_parts(enabled)) bits |= feature.bit;
    }
    return bits;
}

}  // namespace d4r::proxy
