#include "engine/networks/unet/plan.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

/// The largest that Vulkan lets minStorageBufferOffsetAlignment be.
constexpr VkDeviceSize region_alignment = 256;

}  // namespace

UnetPlan::UnetPlan(VkExtent2D output) : level0(token_grid(output)) {
    const auto values = [&](uint32_t at_level, uint32_t channels) {
        return VkDeviceSize{channels} * level(at_level).width * level(at_level).height;
    };
    const auto take = [&](VkDeviceSize& end, uint32_t at_level, uint32_t channels) {
        const UnetRegion region{end, sizeof(uint16_t) * values(at_level, channels)};
        end += vk::round_up(region.size, region_alignment);
        return region;
    };
    const auto outputs = [](size_t layer) { return unet_layers[layer].shape.outputs; };
    const size_t last = unet_layers.size() - 1;
    skip0 = results[0] = {0, values(0, outputs(0)), UnetStore::skip0};
    up1 = results[last] = {0, values(1, outputs(last)), UnetStore::up1};

    VkDeviceSize early = 0;
    results[1] = take(early, 1, outputs(1));
    pools[1] = take(early, 2, outputs(1));
    // What level 2 and later make takes the place of what only levels 0 and 1 read.
    VkDeviceSize late = early;
    tokens = take(early, 0, unet_layers[0].shape.inputs);
    pools[0] = take(early, 1, outputs(0));
    for (size_t i = 2; i < last; ++i) {
        const UnetLayer& layer = unet_layers[i];
        if (!layer.always_fused) {
            results[i] = take(late, layer.level, outputs(i));
        }
        if (layer.role == UnetRole::down) {
            pools[i] = take(late, layer.level + 1, outputs(i));
        }
    }
    temporary_bytes = std::max(early, late);
}

UnetRegion UnetPlan::source(size_t layer) const {
    if (layer == 0) {
        return tokens;
    }
    return unet_layers[layer - 1].role == UnetRole::down ? pools[layer - 1] : results[layer - 1];
}

}  // namespace d4r::engine
