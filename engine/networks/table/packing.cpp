#include "engine/networks/table/packing.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

/// A layer as one matrix from a site's window to all its phases. Channels that fill up a group get zeros.
class SiteMatrix {
public:
    SiteMatrix(const Layer& layer, const glsl::Step& step) : layer_(&layer), step_(step) {}

    [[nodiscard]] uint16_t bias(uint32_t column) const {
        const uint32_t output = column % phase_columns();
        return output < layer_->outputs ? layer_->bias[output] : 0;
    }

    [[nodiscard]] uint16_t weight(uint32_t column, uint32_t x, uint32_t y, uint32_t input) const {
        const uint32_t output = column % phase_columns();
        const uint32_t phase = column / phase_columns();
        const uint32_t kx = kernel_index(x, phase % step_.spread);
        const uint32_t ky = kernel_index(y, phase / step_.spread);
        const bool exists = output < layer_->outputs && input < layer_->inputs && std::max(kx, ky) < layer_->kernel;
        return exists ? layer_->weight(output, ky * layer_->kernel + kx, input) : 0;
    }

private:
    [[nodiscard]] uint32_t phase_columns() const { return step_.outputs * group_channels; }

    [[nodiscard]] uint32_t kernel_index(uint32_t tap, uint32_t phase) const {
        if (layer_->kind != LayerKind::transposed) {
            return tap;
        }
        return (phase + step_.shift) % step_.spread + (step_.taps - 1 - tap) * step_.spread;
    }

    const Layer* layer_;
    glsl::Step step_;
};

}  // namespace

void pack_step(const Layer& layer, const glsl::Step& step, const LayerTarget& target, PackedWeights& out) {
    const SiteMatrix matrix(layer, step);
    const size_t end = out.size() + size_t{4} * weight_vectors(step, target);
    const uint32_t columns = step.slice * group_channels;
    const uint32_t inputs = step.inputs * step.taps * step.taps * group_channels;
    for (uint32_t first = 0; first < step.outputs * step.spread * step.spread * group_channels; first += columns) {
        std::vector<uint16_t> weights;
        std::vector<uint16_t> bias;
        for (uint32_t column = first; column < first + columns; ++column) {
            bias.push_back(matrix.bias(column));
            for (uint32_t i = 0; i < inputs; ++i) {
                const uint32_t tap = i / group_channels;
                const uint32_t input = tap / (step.taps * step.taps) * group_channels + i % group_channels;
                weights.push_back(matrix.weight(column, tap / step.taps % step.taps, tap % step.taps, input));
            }
        }
        // See multiply() in chain.comp.
        out.resize(out.size() + (group_channels - 1) * columns / (target.is_f16 ? 2 : 1));
        append_filter({inputs, columns, 1, weights, bias}, {.halves = target.is_f16, .terms = Terms::crossed}, out);
    }
    out.resize(end);
}

void pack_vectors(const LayerGraph& graph, PackedWeights& out) {
    using Words = std::array<uint32_t, sizeof(glsl::VectorLayer) / sizeof(uint32_t)>;
    const size_t start = out.size();
    out.resize(start + graph.vectors().size() * Words().size());
    size_t entry = start;
    for (const uint32_t row : graph.vectors()) {
        const Node& node = graph[row];
        const Layer& layer = *node.layer;
        const glsl::VectorLayer description{.inputs = layer.inputs,
                                            .outputs = layer.outputs,
                                            .source = layer.source ? graph[*layer.source].vector_offset : 0,
                                            .result = node.vector_offset,
                                            .weights = static_cast<uint32_t>(out.size() - start),
                                            .low = node.low,
                                            .high = node.high};
        for (const uint32_t word : std::bit_cast<Words>(description)) {
            out[entry++] = word;
        }
        std::ranges::transform(layer.weights, std::back_inserter(out), widen);
        std::ranges::transform(layer.bias, std::back_inserter(out), widen);
    }
}

}  // namespace d4r::engine
