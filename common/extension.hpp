// What a host that knows d4r can tell it, and learn from it, through an ABI that has no room for that. The layout and
// the numbers never change.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace d4r {

/// It starts as a FidelityFX descriptor does. Presets and backends have the numbers of d4r.h.
struct Extension {
    static constexpr uint64_t id = 0xD4000001;

    uint64_t type = id;
    void* next = nullptr;

    // Read when an upscaler is created.
    VkInstance instance = VK_NULL_HANDLE;
    uint32_t device_features = 0;  ///< feature_bit values that the host vouches for
    uint32_t preset = 0;
    uint32_t backend = 0;
    const char* model = nullptr;  ///< the UTF-8 path of a model file

    // Read for the frames that follow: they reset and write stage_count + 1 queries.
    VkQueryPool timestamp_pool = VK_NULL_HANDLE;
    uint32_t first_timestamp = 0;

    // Written.
    uint32_t chosen_preset = 0;
    uint32_t chosen_backend = 0;
    uint32_t stage_count = 0;
    const char* const* stage_names = nullptr;
    uint64_t memory_bytes = 0;  ///< of the whole library
};

}  // namespace d4r
