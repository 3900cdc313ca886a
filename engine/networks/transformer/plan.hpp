// The transformer's layers, dispatches and tensors. A tensor is f16, [y][x][channel], with no padding.
#pragma once

#include "engine/base/tiling.hpp"
#include "engine/models/model.hpp"

namespace d4r::engine {

namespace glsl {
#include "shaders/networks/transformer/interface.h"
}  // namespace glsl

/// Dispatches of one kind share a pipeline.
enum class BlockKind : uint8_t { encoder1, encoder2, middle, decoder2, decoder1 };
inline constexpr size_t block_kinds = 5;

struct BlockShape {
    uint32_t level = 0;
    uint32_t channels = 0;  ///< of the result
    uint32_t heads = 0;
    bool expands = false;
    std::string_view patch_layer;  ///< its merge or expand, if it has one
    uint32_t next_channels = 0;    ///< of the level on the far side of that layer

    [[nodiscard]] constexpr bool merges() const { return !patch_layer.empty() && !expands; }
    [[nodiscard]] constexpr uint32_t attended() const { return heads * glsl::HEAD_CHANNELS; }
};

[[nodiscard]] constexpr BlockShape block_shape(BlockKind kind) {
    constexpr std::array<BlockShape, block_kinds> shapes{{
        {0, glsl::OUTER_CHANNELS, 2, false, "merge1", 96},
        {1, 96, 4, false, "merge2", 128},
        {2, 128, 4, false, "", 0},
        {1, 96, 4, true, "expand2", 128},
        {0, glsl::OUTER_CHANNELS, 2, true, "expand1", 96},
    }};
    return shapes.at(static_cast<size_t>(kind));
}

/// A decoder's result replaces its skip. The input stage writes the tokens, and the reconstruction reads level 0.
enum class TensorId : uint8_t { tokens, level0, merged1, level1, level2, level2_other };

struct TensorShape {
    uint32_t level = 0;
    uint32_t channels = 0;
};

inline constexpr std::array<TensorShape, 6> transformer_tensors{
    {{0, glsl::OUTER_CHANNELS}, {0, glsl::OUTER_CHANNELS}, {1, 96}, {1, 96}, {2, 128}, {2, 128}}};

struct TransformerStep {
    std::string_view name;  ///< what the names of a block's layers begin with
    BlockKind kind = BlockKind::middle;
    uint32_t shift = 0;
    TensorId source = TensorId::tokens;
    TensorId result = TensorId::tokens;
    std::optional<TensorId> merged = std::nullopt;
};

/// In running order.
inline constexpr std::array<TransformerStep, 10> transformer_steps{{
    {"enc1", BlockKind::encoder1, 2, TensorId::tokens, TensorId::level0, TensorId::merged1},
    {"enc2", BlockKind::encoder2, 2, TensorId::merged1, TensorId::level1, TensorId::level2},
    {"mid.0", BlockKind::middle, 2, TensorId::level2, TensorId::level2_other},
    {"mid.1", BlockKind::middle, 0, TensorId::level2_other, TensorId::level2},
    {"mid.2", BlockKind::middle, 2, TensorId::level2, TensorId::level2_other},
    {"mid.3", BlockKind::middle, 0, TensorId::level2_other, TensorId::level2},
    {"mid.4", BlockKind::middle, 2, TensorId::level2, TensorId::level2_other},
    {"mid.5", BlockKind::middle, 0, TensorId::level2_other, TensorId::level2},
    {"dec2", BlockKind::decoder2, 0, TensorId::level2, TensorId::level1},
    {"dec1", BlockKind::decoder1, 0, TensorId::level1, TensorId::level0},
}};

[[nodiscard]] constexpr VkDeviceSize tensor_bytes(VkExtent2D level0, const TensorShape& shape) {
    const VkExtent2D size = level_size(level0, shape.level);
    return sizeof(uint16_t) * VkDeviceSize{shape.channels} * size.width * size.height;
}

/// The tokens have a buffer of their own. The other tensors share one, the levels, in this order.
[[nodiscard]] constexpr VkDeviceSize tensor_offset(VkExtent2D level0, TensorId id) {
    if (id == TensorId::level2_other) id = TensorId::merged1;  // which is dead by then
    VkDeviceSize offset = 0;
    for (size_t i = 1; i < static_cast<size_t>(id); ++i) {
        offset += tensor_bytes(level0, transformer_tensors.at(i));
    }
    return offset;
}

[[nodiscard]] constexpr VkDeviceSize levels_bytes(VkExtent2D level0) {
    return tensor_offset(level0, TensorId::level2) + tensor_bytes(level0, transformer_tensors.back());
}

}  // namespace d4r::engine
