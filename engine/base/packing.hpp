// Arranges a layer's weights as the products of shaders/matrix read them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace d4r::engine {

/// The contents of a weights buffer, which shaders read as uvec4s.
using PackedWeights = std::vector<uint32_t>;

/// A convolution's borrowed halves. Channels come in whole groups, or whole matrices.
struct Filter {
    uint32_t inputs = 0;
    uint32_t outputs = 0;
    uint32_t kernel = 1;
    std::span<const uint16_t> weights;  ///< [output][ky][kx][input]
    std::span<const uint16_t> bias;
};

/// What an FMA on vectors takes: one input for two outputs, two for one, or two for two that change places from term to
/// term. The last is the first in the order of shaders/stages/layers.glsl.
enum class Terms : uint8_t { spread, paired, crossed, by_word };

struct ProductForm {
    bool halves = false;
    uint32_t matrix_inputs = 0;  ///< K of the matrices; 0 for the product on vectors, which alone has the rest
    Terms terms = Terms::spread;
    bool winograd = false;
};

/// Appends the bias and the weights.
void append_filter(const Filter& filter, const ProductForm& form, PackedWeights& out);

/// The same from where any matrix could start, and so on a cache line. Returns that place, in uvec4s.
uint32_t pack_filter(const Filter& filter, const ProductForm& form, PackedWeights& out);

/// Pads the weights to where a binding may start, and returns that offset in bytes.
uint64_t start_binding(PackedWeights& weights);

}  // namespace d4r::engine
