#include "tools/reference/unet.hpp"

#include "engine/networks/unet/plan.hpp"
#include "tools/gpu/half.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace d4r::test {
namespace {

/// The two source tokens that a token of the level above lies between, the nearer first.
std::array<uint32_t, 2> between(uint32_t position, uint32_t source_size) {
    const uint32_t near = position / 2;
    return {near, position % 2 == 0 ? std::max(near, 1U) - 1 : std::min(near + 1, source_size - 1)};
}

std::vector<uint16_t> random_halves(size_t count, float limit, std::mt19937& random) {
    std::uniform_real_distribution<float> uniform(-limit, limit);
    std::vector<uint16_t> values(count);
    std::ranges::generate(values, [&] { return to_half(uniform(random)); });
    return values;
}

}  // namespace

Tensor convolve(const engine::Layer& layer, const Tensor& input) {
    std::vector<float> weights(layer.weights.size());
    std::ranges::transform(layer.weights, weights.begin(), from_half);
    const uint32_t taps = layer.kernel * layer.kernel;
    Tensor result({input.width, input.height}, layer.outputs);
    for (uint32_t y = 0; y < input.height; ++y) {
        for (uint32_t x = 0; x < input.width; ++x) {
            for (uint32_t output = 0; output < layer.outputs; ++output) {
                float sum = from_half(layer.bias[output]);
                for (uint32_t tap = 0; tap < taps; ++tap) {
                    const uint32_t from_x = x + tap % layer.kernel - layer.kernel / 2;
                    const uint32_t from_y = y + tap / layer.kernel - layer.kernel / 2;
                    if (from_x < input.width && from_y < input.height) {
                        const float* token = input.token(from_x, from_y);
                        sum = std::inner_product(token, token + layer.inputs,
                                                 &weights[(size_t{output} * taps + tap) * layer.inputs], sum);
                    }
                }
                result.token(x, y)[output] = layer.activation == engine::Activation::relu ? std::max(sum, 0.0F) : sum;
            }
        }
    }
    return result;
}

Tensor max_pool(const Tensor& input) {
    Tensor result({input.width / 2, input.height / 2}, input.channels);
    for (uint32_t y = 0; y < input.height; y += 2) {
        for (uint32_t x = 0; x < input.width; x += 2) {
            for (uint32_t c = 0; c < input.channels; ++c) {
                result.token(x / 2, y / 2)[c] = std::max({input.token(x, y)[c], input.token(x + 1, y)[c],
                                                          input.token(x, y + 1)[c], input.token(x + 1, y + 1)[c]});
            }
        }
    }
    return result;
}

Tensor upsample_add(const Tensor& below, const Tensor& skip) {
    Tensor result = skip;
    for (uint32_t y = 0; y < skip.height; ++y) {
        for (uint32_t x = 0; x < skip.width; ++x) {
            const auto [near_x, far_x] = between(x, below.width);
            const auto [near_y, far_y] = between(y, below.height);
            for (uint32_t c = 0; c < skip.channels; ++c) {
                const float near = std::lerp(below.token(near_x, near_y)[c], below.token(far_x, near_y)[c], 0.25F);
                const float far = std::lerp(below.token(near_x, far_y)[c], below.token(far_x, far_y)[c], 0.25F);
                result.token(x, y)[c] += std::lerp(near, far, 0.25F);
            }
        }
    }
    return result;
}

TrunkResult run_trunk(const engine::Model& model, const Tensor& tokens) {
    std::vector<Tensor> skips;
    Tensor x = tokens;
    for (const engine::UnetLayer& layer : engine::unet_layers) {
        if (layer.role == engine::UnetRole::up) {
            x = upsample_add(x, skips[layer.level]);
        }
        x = convolve(model.convolution(layer.shape), x);
        if (layer.role == engine::UnetRole::down) {
            skips.push_back(x);
            x = max_pool(x);
        }
    }
    return {skips[0], x};
}

engine::Layer random_layer(const engine::LayerShape& shape, std::mt19937& random) {
    const uint32_t terms = shape.kernel * shape.kernel * shape.inputs;
    return {
        .name = std::string(shape.name),
        .inputs = shape.inputs,
        .outputs = shape.outputs,
        .kernel = shape.kernel,
        .activation = shape.activation,
        .weights = random_halves(size_t{terms} * shape.outputs, std::sqrt(5.0F / static_cast<float>(terms)), random),
        .bias = random_halves(shape.outputs, 0.5F, random)};
}

engine::Model random_trunk(std::mt19937& random) {
    engine::Model model;
    for (const engine::UnetLayer& layer : engine::unet_layers) {
        model.layers.push_back(random_layer(layer.shape, random));
    }
    return model;
}

Tensor random_tensor(VkExtent2D size, uint32_t channels, std::mt19937& random) {
    Tensor tensor(size, channels);
    std::ranges::transform(random_halves(tensor.values.size(), 2, random), tensor.values.begin(), from_half);
    return tensor;
}

std::vector<uint16_t> to_halves(const Tensor& tensor) {
    std::vector<uint16_t> halves(tensor.values.size());
    std::ranges::transform(tensor.values, halves.begin(), to_half);
    return halves;
}

uint8_t to_byte(float value) {
    constexpr float largest = 61440;
    return static_cast<uint8_t>((to_half(std::min(value, largest)) + 0x40) >> 7);
}

float from_byte(uint8_t bits) {
    return from_half(static_cast<uint16_t>(bits << 7));
}

std::vector<uint8_t> to_bytes(const Tensor& tensor) {
    std::vector<uint8_t> bytes(tensor.values.size());
    std::ranges::transform(tensor.values, bytes.begin(), to_byte);
    return bytes;
}

Tensor round_to_bytes(Tensor tensor) {
    std::ranges::transform(to_bytes(tensor), tensor.values.begin(), from_byte);
    return tensor;
}

}  // namespace d4r::test
