// Arranges a layer table's weights as shaders/networks/table reads them.
#pragma once

#include "engine/networks/table/tiling.hpp"

namespace d4r::engine {

/// Appends one step's weights.
void pack_step(const Layer& layer, const glsl::Step& step, const LayerTarget& target, PackedWeights& out);

/// Appends the table of matrix-vector layers, and their weights.
void pack_vectors(const LayerGraph& graph, PackedWeights& out);

}  // namespace d4r::engine
