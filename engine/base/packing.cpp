#include "engine/base/packing.hpp"

#include "engine/base/halves.hpp"
#include "engine/base/tiling.hpp"

namespace d4r::engine {
namespace {

float weight(const Filter& filter, uint32_t output, uint32_t dx, uint32_t dy, uint32_t input) {
    return half_value(
        filter.weights[((size_t{output} * filter.kernel + dy) * filter.kernel + dx) * filter.inputs + input]);
}

/// Appends value(0) to value(count - 1).
template <typename Value>
void append_row(uint32_t count, bool halves, PackedWeights& out, const Value& value) {
    for (uint32_t i = 0; i < count; i += 2) {
        if (halves) {
            out.push_back(pair(nearest_half(value(i)), nearest_half(value(i + 1))));
        } else {
            out.push_back(std::bit_cast<uint32_t>(value(i)));
            out.push_back(std::bit_cast<uint32_t>(value(i + 1)));
        }
    }
}

/// One of the four weights that stand for a column of three taps in Winograd's F(2, 3).
float winograd_weight(float top, float middle, float bottom, uint32_t phase) {
    return std::array{top, (top + middle + bottom) / 2, (top - middle + bottom) / 2, bottom}[phase];
}

void append_matrices(const Filter& filter, uint32_t size, PackedWeights& out) {
    for (const uint16_t bias : filter.bias) {
        append_row(size, true, out, [&](uint32_t i) { return i == 0 ? half_value(bias) : 0.0F; });
    }
    for (uint32_t first = 0; first < filter.inputs; first += size) {
        for (uint32_t dx = 0; dx < filter.kernel; ++dx) {
            for (uint32_t dy = 0; dy < filter.kernel; ++dy) {
                for (uint32_t output = 0; output < filter.outputs; ++output) {
                    append_row(size, true, out, [&](uint32_t i) { return weight(filter, output, dx, dy, first + i); });
                }
            }
        }
    }
}

void append_vectors(const Filter& filter, const ProductForm& form, PackedWeights& out) {
    const uint32_t together = form.terms == Terms::paired ? 2 : 1;
    append_row(filter.outputs * together, form.halves, out,
               [&](uint32_t i) { return i % together == 0 ? half_value(filter.bias[i / together]) : 0.0F; });
    for (uint32_t first = 0; first < filter.inputs; first += group_channels) {
        for (uint32_t dx = 0; dx < filter.kernel; ++dx) {
            for (uint32_t term = first; term < first + group_channels; term += together) {
                for (uint32_t phase = 0; phase < (form.winograd ? 4 : filter.kernel); ++phase) {
                    append_row(filter.outputs * together, form.halves, out, [&](uint32_t i) {
                        // Unless it is spread, the second half of an FMA takes the other input of the term's pair.
                        const uint32_t input = form.terms == Terms::spread ? term : term ^ (i % 2);
                        const auto tap = [&](uint32_t dy) { return weight(filter, i / together, dx, dy, input); };
                        return form.winograd ? winograd_weight(tap(0), tap(1), tap(2), phase) : tap(phase);
                    });
                }
            }
        }
    }
}

/// A word is one float or two halves of outputs. First the bias, a word in each uvec4; then [group][word][input].
void append_words(const Filter& filter, bool halves, PackedWeights& out) {
    const uint32_t width = halves ? 2 : 1;
    append_row(4 * filter.outputs, halves, out,
               [&](uint32_t i) { return half_value(filter.bias[i / (4 * width) * width + i % width]); });
    for (uint32_t first = 0; first < filter.inputs; first += group_channels) {
        for (uint32_t output = 0; output < filter.outputs; output += width) {
            append_row(group_channels * width, halves, out,
                       [&](uint32_t i) { return weight(filter, output + i % width, 0, 0, first + i / width); });
        }
    }
}

}  // namespace

void append_filter(const Filter& filter, const ProductForm& form, PackedWeights& out) {
    if (form.matrix_inputs != 0) {
        append_matrices(filter, form.matrix_inputs, out);
    } else if (form.terms == Terms::by_word) {
        append_words(filter, form.halves, out);
    } else {
        append_vectors(filter, form, out);
    }
}

uint64_t start_binding(PackedWeights& weights) {
    constexpr size_t alignment = 256;
    weights.resize(vk::round_up(weights.size(), alignment / sizeof(uint32_t)));
    return weights.size() * sizeof(uint32_t);
}

uint32_t pack_filter(const Filter& filter, const ProductForm& form, PackedWeights& out) {
    constexpr size_t largest_matrix_words = 128;
    out.resize(vk::round_up(out.size(), largest_matrix_words));
    const auto start = static_cast<uint32_t>(out.size() * sizeof(uint32_t) / group_bytes);
    append_filter(filter, form, out);
    return start;
}

}  // namespace d4r::engine
