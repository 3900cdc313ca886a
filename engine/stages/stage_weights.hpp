// Arranges the weights of the layers that the stages run themselves.
#pragma once

#include "engine/stages/kinds.hpp"

namespace d4r::engine {

struct StageWeights {
    /// Appends those of the tokens' layers to `weights`. Throws Fault::bad_model if the model lacks one.
    StageWeights(const Model& model, const Capabilities& caps, PackedWeights& weights);

    uint32_t embed = 0, hidden = 0, head = 0;  ///< their places there
    std::vector<uint32_t> constants;           ///< as shaders/stages/constant_layers.glsl takes the quads' layers
};

}  // namespace d4r::engine
