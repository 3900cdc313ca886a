#include "tools/reference/transformer.hpp"

#include "tools/gpu/half.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace d4r::test {
namespace {

using engine::Layer;
using engine::Model;

constexpr uint32_t window_side = 4;
constexpr uint32_t window_tokens = window_side * window_side;
constexpr uint32_t head_channels = 32;

const Layer& find(const Model& model, std::string_view name) {
    return model.layers.at(std::ranges::find(model.layers, name, &Layer::name) - model.layers.begin());
}

Tensor normalise(Tensor tensor, const Layer& gains_less_one) {
    for (size_t first = 0; first < tensor.values.size(); first += tensor.channels) {
        const std::span token(&tensor.values[first], tensor.channels);
        const double squares = std::inner_product(token.begin(), token.end(), token.begin(), 0.0);
        const auto scale = static_cast<float>(1 / std::sqrt(squares / tensor.channels + 0x1p-13));
        for (uint32_t c = 0; c < tensor.channels; ++c) {
            token[c] *= scale * (1 + from_half(gains_less_one.weights[c]));
        }
    }
    return tensor;
}

Tensor add(Tensor a, const Tensor& b) {
    std::ranges::transform(a.values, b.values, a.values.begin(), std::plus());
    return a;
}

uint32_t mirror(int position, uint32_t size) {
    const auto distance = static_cast<uint32_t>(std::abs(position));
    return std::min(distance, 2 * size - 2 - distance);
}

/// One head of the token at (x, y). A token of `projected` is all queries, then all values.
void attend(const Tensor& projected, const Layer& positions, uint32_t shift, uint32_t x, uint32_t y, uint32_t head,
            float* mixed) {
    const uint32_t column = (x + shift) % window_side;
    const uint32_t row = (y + shift) % window_side;
    const size_t first = size_t{head} * head_channels;
    const float* query = projected.token(x, y) + first;
    std::array<const float*, window_tokens> keys{};
    std::array<double, window_tokens> shares{};
    for (uint32_t key = 0; key < window_tokens; ++key) {
        keys[key] = projected.token(mirror(static_cast<int>(x - column + key % window_side), projected.width),
                                    mirror(static_cast<int>(y - row + key / window_side), projected.height)) +
                    first;
        const double score = std::inner_product(query, query + head_channels, keys[key], 0.0);
        const float bias = from_half(positions.weight(head, 0, (row * window_side + column) * window_tokens + key));
        shares[key] = std::exp(score / std::sqrt(head_channels) + bias);
    }
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (uint32_t key = 0; key < window_tokens; ++key) {
        for (uint32_t c = 0; c < head_channels; ++c) {
            mixed[first + c] += static_cast<float>(shares[key] / total) * keys[key][projected.channels / 2 + c];
        }
    }
}

}  // namespace

Tensor apply(const Model& model, std::string_view name, const Tensor& input) {
    return convolve(find(model, name), input);
}

Tensor run_block(const Model& model, std::string_view name, uint32_t shift, const Tensor& input) {
    const std::string prefix = std::string(name) + ".";
    const Layer& positions = find(model, prefix + "position");
    const Tensor projected = apply(model, prefix + "qv", normalise(input, find(model, prefix + "norm1")));
    Tensor mixed({input.width, input.height}, projected.channels / 2);
    for (uint32_t y = 0; y < input.height; ++y) {
        for (uint32_t x = 0; x < input.width; ++x) {
            for (uint32_t head = 0; head < positions.outputs; ++head) {
                attend(projected, positions, shift, x, y, head, mixed.token(x, y));
            }
        }
    }
    const Tensor attended = add(input, apply(model, prefix + "out", mixed));
    Tensor hidden = apply(model, prefix + "mlp1", normalise(attended, find(model, prefix + "norm2")));
    for (float& value : hidden.values) {
        value *= std::clamp(0.3125F * value + 0.5F, 0.F, 1.F);
    }
    return add(attended, apply(model, prefix + "mlp2", hidden));
}

Tensor gather_patches(const Tensor& input) {
    Tensor patches({input.width / 2, input.height / 2}, 4 * input.channels);
    for (uint32_t y = 0; y < input.height; ++y) {
        for (uint32_t x = 0; x < input.width; ++x) {
            std::copy_n(input.token(x, y), input.channels,
                        patches.token(x / 2, y / 2) + size_t{y % 2 * 2 + x % 2} * input.channels);
        }
    }
    return patches;
}

Tensor spread_patches(const Tensor& patches, const Tensor& skip) {
    Tensor tokens({skip.width, skip.height}, skip.channels);
    for (uint32_t y = 0; y < skip.height; ++y) {
        for (uint32_t x = 0; x < skip.width; ++x) {
            std::copy_n(patches.token(x / 2, y / 2) + size_t{y % 2 * 2 + x % 2} * skip.channels, skip.channels,
                        tokens.token(x, y));
        }
    }
    return add(tokens, skip);
}

Tensor concatenate(const Tensor& first, const Tensor& second) {
    Tensor both({first.width, first.height}, first.channels + second.channels);
    for (uint32_t y = 0; y < both.height; ++y) {
        for (uint32_t x = 0; x < both.width; ++x) {
            std::copy_n(second.token(x, y), second.channels,
                        std::copy_n(first.token(x, y), first.channels, both.token(x, y)));
        }
    }
    return both;
}

Model random_transformer(std::mt19937& random) {
    Model model{.network = engine::NetworkKind::transformer, .stages = engine::StageKindId::fused};
    const auto fill = [&](std::vector<uint16_t>& values, size_t count, float spread) {
        std::normal_distribution<float> normal(0, spread);
        values.resize(count);
        std::ranges::generate(values, [&] { return to_half(normal(random)); });
    };
    const auto linear = [&](const std::string& name, uint32_t inputs, uint32_t outputs, float gain) -> Layer& {
        Layer& layer = model.layers.emplace_back(Layer{.name = name, .inputs = inputs, .outputs = outputs});
        fill(layer.weights, size_t{inputs} * outputs, gain / std::sqrt(static_cast<float>(inputs)));
        fill(layer.bias, outputs, 0.2F);
        return layer;
    };
    const auto table = [&](const std::string& name, uint32_t rows, uint32_t columns, float spread) {
        linear(name, columns, rows, spread * std::sqrt(static_cast<float>(columns))).kind =
            engine::LayerKind::constants;
    };
    const auto block = [&](const std::string& name, uint32_t channels, uint32_t heads) {
        table(name + ".norm1", 1, channels, 0.3F);
        std::ranges::fill(linear(name + ".qv", channels, 2 * heads * head_channels, 0.6F).bias, 0);
        table(name + ".position", heads, window_tokens * window_tokens, 1.5F);
        linear(name + ".out", heads * head_channels, channels, 1);
        table(name + ".norm2", 1, channels, 0.3F);
        linear(name + ".mlp1", channels, 4 * channels, 1);
        linear(name + ".mlp2", 4 * channels, channels, 0.7F);
    };
    linear("embed", 128, 64, 1);
    block("enc1", 64, 2);
    linear("merge1", 256, 96, 1);
    block("enc2", 96, 4);
    linear("merge2", 384, 128, 1);
    for (int i = 0; i < 6; ++i) {
        block("mid." + std::to_string(i), 128, 4);
    }
    linear("expand2", 128, 384, 0.5F);
    block("dec2", 96, 4);
    linear("expand1", 96, 256, 0.5F);
    block("dec1", 64, 2);
    linear("fuse", 192, 128, 1).activation = engine::Activation::relu;
    linear("head", 128, 96, 1);
    return model;
}

}  // namespace d4r::test
