// For a host that asks what to enable before it creates its device.
#pragma once

#include <span>

#include "common/device_features.hpp"

namespace d4r::interop::vulkan {

/// As many structures and extensions as a request can lack.
inline constexpr size_t most_additions = 5;

struct Additions {
    uint32_t features = 0;  ///< the feature_bit values that the device will have, given these extensions too
    std::vector<const char*> extensions;
};

/// Switches the fast backends' features on in the host's own chain, where the GPU has them. A structure that the chain
/// lacks is made in `spares` and goes at its tail. `load` may be null.
[[nodiscard]] Additions request_features(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkPhysicalDevice gpu,
                                         uint32_t api_version, void*& chain,
                                         std::span<features::Spare, most_additions> spares);

}  // namespace d4r::interop::vulkan
