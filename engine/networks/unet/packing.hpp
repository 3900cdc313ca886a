// Arranges a layer's weights as shaders/matrix reads them.
#pragma once

#include "engine/models/model.hpp"
#include "engine/networks/unet/tiling.hpp"

namespace d4r::engine {

/// The contents of a weights buffer, which shaders read as uvec4s.
using PackedWeights = std::vector<uint32_t>;

/// Where a dispatch's weights lie, in uvec4s.
struct WeightRange {
    uint32_t first = 0;
    uint32_t second = 0;  ///< the fused layer's
    uint32_t end = 0;
};

/// Appends the biases and weights of a dispatch's layers. Channels come in multiples of 16.
WeightRange pack_dispatch(const Model& model, const Tiling& tiling, const TeamShape& shape, PackedWeights& out);

}  // namespace d4r::engine
