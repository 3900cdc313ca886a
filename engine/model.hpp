// Reads a trained network; docs/model-format.md describes the file.
#pragma once

#include "engine/engine.hpp"

#include <cstddef>
#include <vector>

namespace d4r::engine {

enum class LayerKind : uint8_t { convolution = 1, constants = 2 };
enum class Activation : uint8_t { none, relu };

/// Values are the bits of f16 numbers, all finite.
struct Layer {
    std::string name;
    LayerKind kind = LayerKind::convolution;
    uint32_t inputs = 0;
    uint32_t outputs = 0;
    uint32_t kernel = 1;
    uint32_t stride = 1;
    Activation activation = Activation::none;
    std::vector<uint16_t> weights;  ///< [output][ky][kx][input]
    std::vector<uint16_t> bias;     ///< one per output; zeros where the file has none

    [[nodiscard]] uint16_t weight(uint32_t output, uint32_t tap, uint32_t input) const {
        return weights[(size_t{output} * kernel * kernel + tap) * inputs + input];
    }
};

/// What the shaders of one layer are written for.
struct LayerShape {
    std::string_view name;
    uint32_t kernel = 1;
    uint32_t inputs = 0;
    uint32_t outputs = 0;
    Activation activation = Activation::relu;
};

struct Model {
    std::vector<Layer> layers;

    /// The convolution of this name. Throws Fault::bad_model if it is missing or has another shape.
    [[nodiscard]] const Layer& convolution(const LayerShape& shape) const;
    /// The table of constants of this name, whose rows are its outputs. Throws likewise.
    [[nodiscard]] const Layer& table(std::string_view name, uint32_t rows, uint32_t columns) const;
};

/// Throws Fault::bad_model with the reason.
[[nodiscard]] Model read_model(std::span<const std::byte> file);

/// The checksum that the header of this file should hold.
[[nodiscard]] uint32_t model_checksum(std::span<const std::byte> file);

}  // namespace d4r::engine
