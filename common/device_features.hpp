// The device features of d4r's fast backends, wherever a request for a device keeps them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include "common/layer_proof.hpp"

namespace d4r::features {

struct Gpu {
    VkPhysicalDevice handle = VK_NULL_HANDLE;
    uint32_t api_version = VK_API_VERSION_1_0;  ///< the lower of the application's and the driver's
    std::vector<VkExtensionProperties> extensions;
    PFN_vkGetPhysicalDeviceFeatures2 get_features = nullptr;  ///< may be null below Vulkan 1.1

    [[nodiscard]] bool offers(std::string_view name) const {
        return std::ranges::any_of(extensions, [&](const auto& one) { return name == one.extensionName; });
    }

    [[nodiscard]] VkResult list_extensions(PFN_vkEnumerateDeviceExtensionProperties enumerate) {
        uint32_t count = 0;
        VkResult result = enumerate(handle, nullptr, &count, nullptr);
        if (result != VK_SUCCESS) return result;
        extensions.resize(count);
        result = enumerate(handle, nullptr, &count, extensions.data());
        extensions.resize(count);
        return std::min(result, VK_SUCCESS);
    }
};

/// The first structure of this type in a pNext chain, or null.
[[nodiscard]] inline const VkBaseInStructure* find_structure(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link && link->sType != type) link = link->pNext;
    return link;
}

/// Room for any structure that a request may lack.
struct Spare {
    VkBaseOutStructure header;
    std::array<VkBool32, 4> members;
};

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

inline constexpr uint32_t never = UINT32_MAX;

#define D4R_PLACE(type, Structure, member)                                                      \
    Place {                                                                                     \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(VkPhysicalDevice##Structure, member) \
    }

inline constexpr Flags float16{D4R_PLACE(SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderFloat16),
                               D4R_PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, shaderFloat16), 1,
                               VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, VK_API_VERSION_1_2};
inline constexpr Flags storage16{D4R_PLACE(16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storageBuffer16BitAccess),
                                 D4R_PLACE(VULKAN_1_1_FEATURES, Vulkan11Features, storageBuffer16BitAccess), 1,
                                 VK_KHR_16BIT_STORAGE_EXTENSION_NAME, VK_API_VERSION_1_1};
// With computeFullSubgroups.
inline constexpr Flags subgroups{
    D4R_PLACE(SUBGROUP_SIZE_CONTROL_FEATURES, SubgroupSizeControlFeatures, subgroupSizeControl),
    D4R_PLACE(VULKAN_1_3_FEATURES, Vulkan13Features, subgroupSizeControl), 2,
    VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, VK_API_VERSION_1_3};
// With vulkanMemoryModelDeviceScope, without which the model would outlaw the application's device-scope atomics.
inline constexpr Flags memory_model{
    D4R_PLACE(VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModel),
    D4R_PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, vulkanMemoryModel), 2, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME,
    VK_API_VERSION_1_2};
inline constexpr Place matrix_place =
    D4R_PLACE(COOPERATIVE_MATRIX_FEATURES_KHR, CooperativeMatrixFeaturesKHR, cooperativeMatrix);
inline constexpr Flags matrix{matrix_place, matrix_place, 1, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, never};

#undef D4R_PLACE

struct Feature {
    uint32_t bit;
    uint32_t least_version;  ///< of the shaders that use it
    std::array<const Flags*, 2> parts;

    [[nodiscard]] bool all_parts(const auto& holds) const {
        return std::ranges::all_of(parts, [&](const Flags* flags) { return !flags || holds(*flags); });
    }
};

inline constexpr Feature table[] = {
    {feature_bit::shader_float16, VK_API_VERSION_1_1, {&float16}},
    {feature_bit::storage_buffer_16bit, VK_API_VERSION_1_1, {&storage16}},
    {feature_bit::subgroup_size_control, VK_API_VERSION_1_1, {&subgroups}},
    {feature_bit::cooperative_matrix, VK_API_VERSION_1_2, {&matrix, &memory_model}},
};

inline bool all_set(const void* structure, size_t offset, size_t count) {
    const auto* first = reinterpret_cast<const VkBool32*>(static_cast<const std::byte*>(structure) + offset);
    return std::all_of(first, first + count, [](VkBool32 flag) { return flag != VK_FALSE; });
}

inline bool needs_extension(const Flags& flags, const Gpu& gpu) {
    return gpu.api_version < flags.core_version;
}

inline bool is_supported(const Flags& flags, const Gpu& gpu) {
    if (needs_extension(flags, gpu) && !gpu.offers(flags.extension)) return false;
    Spare answer{{flags.own.type}};
    VkPhysicalDeviceFeatures2 query{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &answer};
    gpu.get_features(gpu.handle, &query);
    return all_set(&answer, flags.own.offset, flags.count);
}

inline Place place_in(const void* chain, const Flags& flags) {
    return find_structure(chain, flags.core.type) ? flags.core : flags.own;
}

inline bool is_set(const void* chain, const Flags& flags) {
    const Place place = place_in(chain, flags);
    const void* structure = find_structure(chain, place.type);
    return structure && all_set(structure, place.offset, flags.count);
}

/// Adds each feature that the GPU has. A request has chain(), add_extension(name), and edit(type), which gives the
/// bytes of that structure and adds it if need be.
void enable(auto& request, const Gpu& gpu) {
    const auto possible = [&](const Flags& flags) { return is_supported(flags, gpu); };
    for (const Feature& feature : table) {
        if (gpu.api_version < feature.least_version || !feature.all_parts(possible)) continue;
        for (const Flags* flags : feature.parts) {
            if (!flags) continue;
            if (needs_extension(*flags, gpu)) request.add_extension(flags->extension);
            if (is_set(request.chain(), *flags)) continue;
            const Place place = place_in(request.chain(), *flags);
            std::fill_n(reinterpret_cast<VkBool32*>(request.edit(place.type) + place.offset), flags->count, VK_TRUE);
        }
    }
}

/// The feature_bit values of a device that is made from this chain, whoever asked for them.
[[nodiscard]] uint32_t enabled(const void* chain, uint32_t api_version, const auto& has_extension) {
    const auto is_on = [&](const Flags& flags) {
        return is_set(chain, flags) && (api_version >= flags.core_version || has_extension(flags.extension));
    };
    uint32_t bits = 0;
    for (const Feature& feature : table) {
        if (api_version >= feature.least_version && feature.all_parts(is_on)) bits |= feature.bit;
    }
    return bits;
}

}  // namespace d4r::features
