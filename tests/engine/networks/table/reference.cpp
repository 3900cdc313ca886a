#include "tests/engine/networks/table/reference.hpp"

#include "tools/gpu/half.hpp"

#include <algorithm>

namespace d4r::test {
namespace {

using namespace engine;

/// The place in the source that a tap of one place in the result reads, along one side.
std::optional<int> tap_source(const Layer& layer, int place, int tap, int size) {
    const auto stride = static_cast<int>(layer.stride);
    const int padding = (static_cast<int>(layer.kernel) - stride + 1) / 2;
    int at = place * stride - padding + tap;
    if (layer.kind == LayerKind::transposed) {
        if ((place + padding - tap) % stride != 0) return std::nullopt;
        at = (place + padding - tap) / stride;
    }
    if (layer.edge == Edge::zero && (at < 0 || at >= size)) return std::nullopt;
    if (layer.edge == Edge::mirror) at = std::min(std::abs(at), 2 * size - 2 - std::abs(at));
    return std::clamp(at, 0, size - 1);
}

float product(const Layer& layer, const Grid& source, int x, int y, uint32_t output) {
    float sum = from_half(layer.bias[output]);
    for (uint32_t tap = 0; tap < layer.kernel * layer.kernel; ++tap) {
        const std::optional<int> column = tap_source(layer, x, static_cast<int>(tap % layer.kernel), source.width);
        const std::optional<int> row = tap_source(layer, y, static_cast<int>(tap / layer.kernel), source.height);
        if (!column || !row) continue;
        const auto first = static_cast<size_t>(*row * source.width + *column) * layer.inputs;
        for (uint32_t input = 0; input < layer.inputs; ++input) {
            sum += from_half(layer.weight(output, tap, input)) * source.values[first + input];
        }
    }
    return sum;
}

float activate(const Layer& layer, float value) {
    switch (layer.activation) {
    case Activation::relu: return std::max(value, 0.0F);
    case Activation::relu6: return std::clamp(value, 0.0F, 6.0F);
    case Activation::clamp: return std::clamp(value, layer.low, layer.high);
    case Activation::none: break;
    }
    return value;
}

}  // namespace

Grid run_table(const Model& model, const Grid& tokens, const std::array<float, 4>& conditions) {
    const Grid frame{.channels = 4, .values = {conditions.begin(), conditions.end()}};
    std::vector<Grid> results{tokens};
    std::vector<int> spans{1};
    for (const Layer& layer : std::span(model.layers).subspan(1, model.layers.size() - 2)) {
        const auto stride = static_cast<int>(layer.stride);
        const int from = spans[layer.source.value_or(0)];
        const int span = layer.kind == LayerKind::transposed ? from / stride : from * stride;
        Grid result{.channels = static_cast<int>(layer.outputs)};
        if (layer.kind != LayerKind::matrix_vector) {
            result.width = (tokens.width + span - 1) / span;
            result.height = (tokens.height + span - 1) / span;
        }
        for (int place = 0; place < result.width * result.height; ++place) {
            for (uint32_t output = 0; output < layer.outputs; ++output) {
                float value = product(layer, layer.source ? results[*layer.source] : frame, place % result.width,
                                      place / result.width, output);
                value += layer.conditions ? results[*layer.conditions].values[output] : 0;
                value += layer.skip ? results[*layer.skip].values[result.values.size()] : 0;
                value = activate(layer, value);
                result.values.push_back(layer.kind == LayerKind::matrix_vector ? value : round_to_half(value));
            }
        }
        results.push_back(std::move(result));
        spans.push_back(span);
    }
    return results[model.layers.back().source.value_or(0)];
}

}  // namespace d4r::test
