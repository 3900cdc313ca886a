// Reads a trained network; docs/formats.md describes the file.
#pragma once

#include "engine/base/halves.hpp"
#include "engine/base/packing.hpp"
#include "engine/engine.hpp"

#include <cstddef>
#include <vector>

namespace d4r::engine {

enum class LayerKind : uint8_t { convolution = 1, constants, transposed, matrix_vector };
enum class Activation : uint8_t { none, relu, relu6, clamp };
enum class Edge : uint8_t { zero, clamp, mirror };
enum class NetworkKind : uint8_t { unet = 1, transformer, layer_table, direct };
/// The input stage and reconstruction that a network was trained with; engine/stages/kinds.hpp describes them.
enum class StageKindId : uint8_t { decoding, fused, table, second_look, compact, direct, forgetting };

inline constexpr size_t max_model_bytes = 65U << 20U;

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

    // Only a layer table has these. The first three are rows of it.
    std::optional<uint32_t> source, skip, conditions;
    Edge edge = Edge::zero;
    float low = 0, high = 0;  ///< of Activation::clamp

    bool operator==(const Layer&) const = default;
    [[nodiscard]] Filter filter() const { return {inputs, outputs, kernel, weights, bias}; }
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
    NetworkKind network = NetworkKind::unet;
    StageKindId stages = StageKindId::decoding;

    bool operator==(const Model&) const = default;

    /// The convolution of this name. Throws Fault::bad_model if it is missing or has another shape.
    [[nodiscard]] const Layer& convolution(const LayerShape& shape) const;
    /// The table of constants of this name, whose rows are its outputs. Throws likewise.
    [[nodiscard]] const Layer& table(std::string_view name, uint32_t rows, uint32_t columns) const;
};

/// Throws Fault::bad_model with the reason.
[[nodiscard]] Model read_model(std::span<const std::byte> file);

/// From the header alone, of a file that is known to be sound.
[[nodiscard]] NetworkKind network_of(std::span<const std::byte> file);

/// Throws Fault::bad_model. `reason` completes "the model ...".
[[noreturn]] void refuse_model(const std::string& reason);

/// The checksum that the header of this file should hold.
[[nodiscard]] uint32_t model_checksum(std::span<const std::byte> file);

}  // namespace d4r::engine
