// Arranges the transformer's weights as shaders/transformer reads them.
#pragma once

#include "engine/target.hpp"
#include "engine/transformer_plan.hpp"

namespace d4r::engine {

struct TransformerWeights {
    std::vector<uint32_t> words;
    std::array<glsl::WeightPlaces, transformer_steps.size()> places{};
    /// In uvec4s. The probe and the biases come before the matrices, and the position tables after them.
    uint32_t first_matrix = 0;
    uint32_t matrices_end = 0;
};

/// Throws Fault::bad_model if a layer is missing or has another shape.
[[nodiscard]] TransformerWeights pack_transformer(const Model& model, const Target& target);

}  // namespace d4r::engine
