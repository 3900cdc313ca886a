// The trunk's layers, and where their tensors lie. A tensor is [y][x][channel], with no padding.
#pragma once

#include "engine/base/tiling.hpp"
#include "engine/models/model.hpp"

namespace d4r::engine {

enum class UnetRole : uint8_t {
    down,   ///< reads the pool of the layer before; makes a skip and its pool
    up,     ///< reads the layer before, upsampled, plus the skip of its level
    plain,  ///< reads the layer before, or its pool
};

struct UnetLayer {
    LayerShape shape;
    uint32_t level = 0;
    UnetRole role = UnetRole::plain;
    bool always_fused = false;  ///< with the next layer, so that its result needs no memory
};

/// In running order. The skip of level n is the result of layer n.
inline constexpr std::array<UnetLayer, 15> unet_layers{{
    {{"down0", 3, 16, 32}, 0, UnetRole::down},
    {{"down1", 1, 32, 64}, 1, UnetRole::down},
    {{"down2", 3, 64, 128}, 2, UnetRole::down},
    {{"down3", 3, 128, 128}, 3, UnetRole::down},
    {{"down4", 3, 128, 256}, 4, UnetRole::down},
    {{"mid.a", 1, 256, 512}, 5},
    {{"mid.b", 1, 512, 256}, 5},
    {{"up4.a", 1, 256, 256}, 4, UnetRole::up},
    {{"up4.b", 1, 256, 128}, 4},
    {{"up3.a", 1, 128, 128}, 3, UnetRole::up},
    {{"up3.b", 1, 128, 128}, 3},
    {{"up2.a", 1, 128, 128}, 2, UnetRole::up, true},
    {{"up2.b", 1, 128, 64}, 2},
    {{"up1.a", 1, 64, 64}, 1, UnetRole::up, true},
    {{"up1.b", 1, 64, 32}, 1},
}};

/// The trunk's two results take a byte for each channel, as shaders/matrix/group.glsl defines it. The rest is f16.
[[nodiscard]] constexpr bool is_stored_as_bytes(size_t layer) {
    return layer == 0 || layer == unet_layers.size() - 1;
}

/// The buffer that a tensor is in.
enum class UnetStore : uint8_t { temporary, skip0, up1 };

struct UnetRegion {
    VkDeviceSize offset = 0;  ///< a multiple of 256
    VkDeviceSize size = 0;
    UnetStore store = UnetStore::temporary;
};

struct UnetPlan {
    explicit UnetPlan(VkExtent2D output);

    [[nodiscard]] VkExtent2D level(uint32_t index) const { return level_size(level0, index); }
    /// What a layer reads, besides a skip.
    [[nodiscard]] UnetRegion source(size_t layer) const;

    VkExtent2D level0{};               ///< in tokens
    VkDeviceSize temporary_bytes = 0;  ///< free for other uses once the trunk has run
    UnetRegion tokens;                 ///< the trunk's input, which it overwrites
    UnetRegion skip0, up1;             ///< its results, each at the start of a buffer of its own
    std::array<UnetRegion, unet_layers.size()> results, pools;
};

}  // namespace d4r::engine
