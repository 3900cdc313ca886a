#include "engine/networks/unet/packing.hpp"

#include "engine/base/halves.hpp"
#include "engine/base/context.hpp"

namespace d4r::engine {
namespace {

constexpr size_t uvec4_words = 4;
/// A cache line, so that no matrix straddles one more than it must.
constexpr size_t layer_alignment_words = 32;

float to_float(uint16_t half) {
    return std::bit_cast<float>(widen(half));
}

uint16_t to_half(float value) {
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

/// Appends value(0) to value(count - 1) in the backend's precision.
template <typename Value>
void append_row(uint32_t count, Backend backend, PackedWeights& out, const Value& value) {
    for (uint32_t i = 0; i < count; i += 2) {
        if (backend == Backend::fp32) {
            out.push_back(std::bit_cast<uint32_t>(value(i)));
            out.push_back(std::bit_cast<uint32_t>(value(i + 1)));
        } else {
            out.push_back(pair(to_half(value(i)), to_half(value(i + 1))));
        }
    }
}

/// One of the four weights that stand for a column of three taps in Winograd's F(2, 3).
float winograd_weight(float top, float middle, float bottom, uint32_t phase) {
    return std::array{top, (top + middle + bottom) / 2, (top - middle + bottom) / 2, bottom}[phase];
}

void append_matrices(const Layer& layer, uint32_t size, PackedWeights& out) {
    for (const uint16_t bias : layer.bias) {
        append_row(size, Backend::coopmat, out, [&](uint32_t i) { return i == 0 ? to_float(bias) : 0.0F; });
    }
    for (uint32_t first = 0; first < layer.inputs; first += size) {
        for (uint32_t dx = 0; dx < layer.kernel; ++dx) {
            for (uint32_t dy = 0; dy < layer.kernel; ++dy) {
                for (uint32_t output = 0; output < layer.outputs; ++output) {
                    append_row(size, Backend::coopmat, out, [&](uint32_t i) {
                        return to_float(layer.weight(output, dy * layer.kernel + dx, first + i));
                    });
                }
            }
        }
    }
}

void append_vectors(const Layer& layer, Backend backend, uint32_t together, bool winograd, PackedWeights& out) {
    append_row(layer.outputs * together, backend, out,
               [&](uint32_t i) { return i % together == 0 ? to_float(layer.bias[i / together]) : 0.0F; });
    for (uint32_t first = 0; first < layer.inputs; first += group_channels) {
        for (uint32_t dx = 0; dx < layer.kernel; ++dx) {
            for (uint32_t input = first; input < first + group_channels; input += together) {
                for (uint32_t phase = 0; phase < (winograd ? 4 : layer.kernel); ++phase) {
                    append_row(layer.outputs * together, backend, out, [&](uint32_t i) {
                        const auto tap = [&](uint32_t dy) {
                            return to_float(layer.weight(i / together, dy * layer.kernel + dx, input + i % together));
                        };
                        return winograd ? winograd_weight(tap(0), tap(1), tap(2), phase) : tap(phase);
                    });
                }
            }
        }
    }
}

}  // namespace

WeightRange pack_dispatch(const Model& model, const Tiling& tiling, const TeamShape& shape, PackedWeights& out) {
    const auto here = [&] { return static_cast<uint32_t>(out.size() / uvec4_words); };
    out.resize(vk::round_up(out.size(), layer_alignment_words));
    WeightRange range{here()};
    for (uint32_t i = tiling.layer; i <= tiling.last_layer(); ++i) {
        const Layer& layer = model.convolution(unet_layers[i].shape);
        range.second = here();
        if (shape.backend == Backend::coopmat) {
            append_matrices(layer, shape.matrix_size, out);
        } else {
            append_vectors(layer, shape.backend, tiling.paired ? 2 : 1, tiling.winograd && layer.kernel == 3, out);
        }
        out.resize(vk::round_up(out.size(), layer_alignment_words));
    }
    range.end = here();
    return range;
}

}  // namespace d4r::engine
