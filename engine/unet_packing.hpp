// Arranges a layer's weights as shaders/matrix reads them.
#pragma once

#include "engine/model.hpp"
#include "engine/unet_tiling.hpp"

namespace d4r::engine {

/// The contents of a weights buffer, which shaders read as uvec4s.
using PackedWeights = std::vector<uint32_t>;

/// Appends the layer's bias and weights, and returns where they start, in uvec4s. Channels come in multiples of 16.
uint32_t pack_layer(const Model& model, const UnetLayer& role, const TeamShape& shape, PackedWeights& out);

}  // namespace d4r::engine
