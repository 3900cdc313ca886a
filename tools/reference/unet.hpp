// The trunk in plain loops, and random data for it. Free of Catch2, so tools can use it.
#pragma once

#include "engine/models/model.hpp"

#include <random>

namespace d4r::test {

struct Tensor {
    Tensor() = default;
    Tensor(VkExtent2D size, uint32_t depth)
        : width(size.width), height(size.height), channels(depth), values(size_t{width} * height * depth) {}

    [[nodiscard]] float* token(uint32_t x, uint32_t y) { return &values[(size_t{y} * width + x) * channels]; }
    [[nodiscard]] const float* token(uint32_t x, uint32_t y) const {
        return &values[(size_t{y} * width + x) * channels];
    }

    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t channels = 0;
    std::vector<float> values;  ///< [y][x][channel]
};

/// With the layer's bias and activation, padded with zeros.
[[nodiscard]] Tensor convolve(const engine::Layer& layer, const Tensor& input);
[[nodiscard]] Tensor max_pool(const Tensor& input);
/// Bilinear 2x of `below`, plus the skip.
[[nodiscard]] Tensor upsample_add(const Tensor& below, const Tensor& skip);

/// Before they are rounded to bytes.
struct TrunkResult {
    Tensor skip0, up1;
};

[[nodiscard]] TrunkResult run_trunk(const engine::Model& model, const Tensor& tokens);

/// Scaled so that activations keep their size from layer to layer.
[[nodiscard]] engine::Layer random_layer(const engine::LayerShape& shape, std::mt19937& random);
/// The trunk's layers alone.
[[nodiscard]] engine::Model random_trunk(std::mt19937& random);
/// Values are exact as halves.
[[nodiscard]] Tensor random_tensor(VkExtent2D size, uint32_t channels, std::mt19937& random);

[[nodiscard]] std::vector<uint16_t> to_halves(const Tensor& tensor);

/// The 8-bit form of a value that is not negative: a half's exponent and top 3 mantissa bits, rounded.
[[nodiscard]] uint8_t to_byte(float value);
[[nodiscard]] float from_byte(uint8_t bits);
[[nodiscard]] std::vector<uint8_t> to_bytes(const Tensor& tensor);
[[nodiscard]] Tensor round_to_bytes(Tensor tensor);

}  // namespace d4r::test
