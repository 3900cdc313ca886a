#include "engine/base/pointwise_packing.hpp"

#include "engine/base/halves.hpp"
#include "engine/base/context.hpp"

namespace d4r::engine {
namespace {

constexpr uint32_t group = 8;
constexpr size_t uvec4_words = 4;
constexpr size_t cache_line_words = 32;

void pack_matrices(const Layer& layer, uint32_t size, PackedWeights& out) {
    for (uint32_t first_output = 0; first_output < layer.outputs; first_output += size) {
        for (uint32_t i = 0; i < size * size; i += 2) {
            out.push_back(pair(i % size == 0 ? layer.bias[first_output + i / size] : 0, 0));
        }
        for (uint32_t first_input = 0; first_input < layer.inputs; first_input += size) {
            for (uint32_t i = 0; i < size * size; i += 2) {
                const uint32_t output = first_output + i / size;
                const uint32_t input = first_input + i % size;
                out.push_back(pair(layer.weight(output, 0, input), layer.weight(output, 0, input + 1)));
            }
        }
    }
}

void pack_words(const Layer& layer, uint32_t word_outputs, PackedWeights& out) {
    const auto word = [&](const std::vector<uint16_t>& values, size_t first, size_t output_stride) {
        return word_outputs == 1 ? widen(values[first]) : pair(values[first], values[first + output_stride]);
    };
    for (uint32_t output = 0; output < layer.outputs; output += word_outputs) {
        out.insert(out.end(), uvec4_words, word(layer.bias, output, 1));
    }
    for (uint32_t first_input = 0; first_input < layer.inputs; first_input += group) {
        for (uint32_t output = 0; output < layer.outputs; output += word_outputs) {
            for (uint32_t input = first_input; input < first_input + group; ++input) {
                out.push_back(word(layer.weights, output * layer.inputs + input, layer.inputs));
            }
        }
    }
}

}  // namespace

uint32_t pack_pointwise(const Layer& layer, const Target& target, PackedWeights& out) {
    out.resize(vk::round_up(out.size(), cache_line_words));
    const auto start = static_cast<uint32_t>(out.size() / uvec4_words);
    if (target.backend == Backend::coopmat) {
        pack_matrices(layer, target.matrix_size, out);
    } else {
        pack_words(layer, target.backend == Backend::fp32 ? 1 : 2, out);
    }
    return start;
}

}  // namespace d4r::engine
