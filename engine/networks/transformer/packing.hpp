// Arranges the transformer's weights as shaders/networks/transformer reads them.
#pragma once

#include "engine/networks/transformer/plan.hpp"

namespace d4r::engine {

using StepPlaces = std::array<glsl::WeightPlaces, transformer_steps.size()>;

struct TransformerWeights {
    std::vector<uint32_t> words;
    StepPlaces places{};
    StepPlaces fragments{};  ///< if may_hold_fragments()
};

/// Whether a matrix is one uvec4 for each lane, as shaders/networks/transformer/fragments.glsl needs.
[[nodiscard]] constexpr bool may_hold_fragments(const Capabilities& caps) {
    return caps.subgroup_size == 32 && caps.matrix == MatrixShape::cube(16);
}

/// Throws Fault::bad_model if a layer is missing or has another shape.
[[nodiscard]] TransformerWeights pack_transformer(const Model& model, const Capabilities& caps);

}  // namespace d4r::engine
