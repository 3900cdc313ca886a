// Where a layer table's tensors lie. One whose last reader has run leaves its place to a later one.
#pragma once

#include "engine/networks/table/tiling.hpp"

namespace d4r::engine {

enum class Arena : uint8_t {
    temporary,  ///< starts with the tokens, and is as large as it must be
    result,     ///< is just large enough for the layers' result, and serves other tensors until that is written
};

struct TensorPlace {
    Arena arena = Arena::temporary;
    VkDeviceSize offset = 0;
    VkDeviceSize size = 0;
};

/// The dispatches during which a tensor that is in memory must be intact.
struct TensorLife {
    uint32_t row = 0;
    uint32_t level = 0;
    uint32_t groups = 0;
    size_t first = 0;
    size_t last = 0;
    bool is_result = false;
};

[[nodiscard]] std::vector<TensorLife> tensor_lives(const LayerGraph& graph, std::span<const ChainTiling> tilings);

struct LayerMemory {
    LayerMemory(std::span<const TensorLife> lives, VkExtent2D tokens);

    VkExtent2D grid;                  ///< of tokens
    std::vector<TensorPlace> places;  ///< by row; empty where a result stays on the chip
    VkDeviceSize temporary_bytes = 0;
    VkDeviceSize result_bytes = 0;
};

}  // namespace d4r::engine
