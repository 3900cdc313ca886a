#include "engine/unet_packing.hpp"

#include "engine/halves.hpp"
#include "engine/vk/context.hpp"

namespace d4r::engine {
namespace {

constexpr size_t uvec4_words = 4;
/// A cache line, so that no matrix straddles one more than it must.
constexpr size_t layer_alignment_words = 32;

/// Appends value(0) to value(count - 1), which are halves, in the backend's precision.
template <typename Value>
void append_row(uint32_t count, Backend backend, PackedWeights& out, const Value& value) {
    for (uint32_t i = 0; i < count; i += 2) {
        if (backend == Backend::fp32) {
            out.push_back(widen(value(i)));
            out.push_back(widen(value(i + 1)));
        } else {
            out.push_back(pair(value(i), value(i + 1)));
        }
    }
}

void append_matrices(const Layer& layer, uint32_t size, PackedWeights& out) {
    for (const uint16_t bias : layer.bias) {
        append_row(size, Backend::coopmat, out, [&](uint32_t i) { return i == 0 ? bias : uint16_t{0}; });
    }
    for (uint32_t first = 0; first < layer.inputs; first += size) {
        for (uint32_t dx = 0; dx < layer.kernel; ++dx) {
            for (uint32_t dy = 0; dy < layer.kernel; ++dy) {
                for (uint32_t output = 0; output < layer.outputs; ++output) {
                    append_row(size, Backend::coopmat, out,
                               [&](uint32_t i) { return layer.weight(output, dy * layer.kernel + dx, first + i); });
                }
            }
        }
    }
}

void append_vectors(const Layer& layer, Backend backend, uint32_t together, PackedWeights& out) {
    append_row(layer.outputs * together, backend, out,
               [&](uint32_t i) { return i % together == 0 ? layer.bias[i / together] : uint16_t{0}; });
    for (uint32_t first = 0; first < layer.inputs; first += group_channels) {
        for (uint32_t dx = 0; dx < layer.kernel; ++dx) {
            for (uint32_t input = first; input < first + group_channels; input += together) {
                for (uint32_t dy = 0; dy < layer.kernel; ++dy) {
                    append_row(layer.outputs * together, backend, out, [&](uint32_t i) {
                        return layer.weight(i / together, dy * layer.kernel + dx, input + i % together);
                    });
                }
            }
        }
    }
}

}  // namespace

uint32_t pack_layer(const Layer& layer, const TeamShape& shape, PackedWeights& out) {
    out.resize(vk::round_up(out.size(), layer_alignment_words));
    const auto start = static_cast<uint32_t>(out.size() / uvec4_words);
    if (shape.backend == Backend::coopmat) {
        append_matrices(layer, shape.matrix_size, out);
    } else {
        append_vectors(layer, shape.backend, shape.paired ? 2 : 1, out);
    }
    return start;
}

}  // namespace d4r::engine
