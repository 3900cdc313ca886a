// Arranges the weights of a 1x1 convolution as shaders/stages/pointwise.glsl reads them. A group is 8 inputs.
//   coopmat: square matrices as [output block][the bias as a first input, then each input block][output][input]
//   others:  the bias, one word in each uvec4, then [group][word][input]; a word is one f32 output or two f16 outputs
#pragma once

#include "engine/networks/unet/packing.hpp"

namespace d4r::engine {

/// Appends the layer, and returns where it starts, in uvec4s.
uint32_t pack_pointwise(const Layer& layer, const Target& target, PackedWeights& out);

}  // namespace d4r::engine
