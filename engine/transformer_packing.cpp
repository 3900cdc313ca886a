#include "engine/transformer_packing.hpp"

#include "engine/halves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace d4r::engine {
namespace {

using Halves = std::vector<uint16_t>;

constexpr uint32_t vector_halves = 8;
/// Shaders load ahead of what they use, by less than this.
constexpr size_t overread_halves = 16384;

uint16_t scaled(uint16_t half, float factor) {
    constexpr float largest = 65504;
    const float value = std::clamp(std::bit_cast<float>(widen(half)) * factor, -largest, largest);
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

struct Range {
    uint32_t first = 0;
    uint32_t count = 0;

    [[nodiscard]] uint32_t end() const { return first + count; }
};

Range inputs_of(const Layer& layer) {
    return {0, layer.inputs};
}

Range outputs_of(const Layer& layer) {
    return {0, layer.outputs};
}

/// Where a window's nth token lies in the trainer's order, which is row by row. The shaders go patch by patch.
uint32_t row_by_row(uint32_t token) {
    return (token & 0b1001U) | (token & 0b0010U) << 1U | (token & 0b0100U) >> 1U;
}

class Packer {
public:
    Packer(const Model& model, const Target& target) : model_(&model), matrix_size_(target.matrix_size) {
        constexpr uint16_t one = 0x3C00;
        for (uint32_t i = 0; i < matrix_size_ * matrix_size_; ++i) {
            biases_.push_back(static_cast<uint16_t>(one + i));
        }
    }

    /// Each place counts from the start of its own section.
    glsl::WeightPlaces add(const TransformerStep& step) {
        const BlockShape shape = block_shape(step.kind);
        glsl::WeightPlaces places{
            .patch_matrices = vectors(matrices_), .patch_biases = vectors(biases_), .positions = vectors(positions_)};
        if (!shape.patch_layer.empty()) {
            const uint32_t patch = glsl::PATCH_TOKENS * shape.channels;
            add_layer(shape.expands() ? linear(shape.patch_layer, shape.next_channels, patch)
                                      : linear(shape.patch_layer, patch, shape.next_channels));
        }
        places.matrices = vectors(matrices_);
        places.biases = vectors(biases_);
        if (step.kind == BlockKind::head) {
            add_feed_forward(
                model_->convolution({"fuse", 1, glsl::OUTER_CHANNELS + glsl::FEATURE_CHANNELS, glsl::FUSED_CHANNELS}),
                linear("head", glsl::FUSED_CHANNELS, shape.channels), glsl::FUSED_CHANNELS);
            return places;
        }
        if (shape.entry == glsl::ENTRY_EMBED) {
            add_layer(linear("embed", glsl::FEATURE_CHANNELS, shape.channels));
        }
        const std::string prefix = std::string(step.name) + ".";
        add_attention(prefix, shape);
        const uint32_t hidden = glsl::MLP_GROWTH * shape.channels;
        add_feed_forward(with_gain(linear(prefix + "mlp1", shape.channels, hidden), prefix + "norm2"),
                         linear(prefix + "mlp2", hidden, shape.channels), shape.channels);
        return places;
    }

    /// Joins the sections, and makes the places count from the start of the first.
    void finish(TransformerWeights& out) {
        out.first_matrix = vectors(biases_);
        out.matrices_end = out.first_matrix + vectors(matrices_);
        for (glsl::WeightPlaces& places : out.places) {
            places.matrices += out.first_matrix;
            places.patch_matrices += out.first_matrix;
            places.positions += out.matrices_end;
        }
        positions_.resize(positions_.size() + overread_halves);
        for (const Halves* section : {&biases_, &matrices_, &positions_}) {
            for (size_t i = 0; i < section->size(); i += 2) {
                out.words.push_back(pair((*section)[i], (*section)[i + 1]));
            }
        }
    }

private:
    static uint32_t vectors(const Halves& section) { return static_cast<uint32_t>(section.size() / vector_halves); }

    [[nodiscard]] bool is_coopmat() const { return matrix_size_ != 0; }

    [[nodiscard]] const Layer& linear(std::string_view name, uint32_t inputs, uint32_t outputs) const {
        return model_->convolution({name, 1, inputs, outputs, Activation::none});
    }

    /// Folds in the gain of the norm before the layer, and a factor for its first `factor_outputs` outputs.
    [[nodiscard]] Layer with_gain(Layer layer, const std::string& norm, float factor = 1,
                                  uint32_t factor_outputs = 0) const {
        const Halves& gains_less_one = model_->table(norm, 1, layer.inputs).weights;
        for (size_t i = 0; i < layer.weights.size(); ++i) {
            const float gain = 1 + std::bit_cast<float>(widen(gains_less_one[i % layer.inputs]));
            layer.weights[i] = scaled(layer.weights[i], i / layer.inputs < factor_outputs ? gain * factor : gain);
        }
        return layer;
    }

    void add_bias(const Layer& layer) {
        const uint32_t side = is_coopmat() ? matrix_size_ : layer.outputs;
        for (uint32_t first = 0; first < layer.outputs; first += side) {
            for (uint32_t row = 0; row < std::max(matrix_size_, 1U); ++row) {
                add_bias(layer, {first, side});
            }
        }
    }

    void add_bias(const Layer& layer, Range outputs) {
        biases_.insert(biases_.end(), layer.bias.begin() + outputs.first, layer.bias.begin() + outputs.end());
    }

    void add_matrix(const Layer& layer, Range inputs, Range outputs) {
        const uint32_t input_step = is_coopmat() ? matrix_size_ : 4;
        const uint32_t output_step = is_coopmat() ? matrix_size_ : 2;
        for (uint32_t input = inputs.first; input < inputs.end(); input += input_step) {
            for (uint32_t output = outputs.first; output < outputs.end(); output += output_step) {
                for (uint32_t i = 0; i < input_step * output_step; ++i) {
                    // layers_vector.glsl explains the crossed order.
                    constexpr std::array<uint32_t, vector_halves> crossed_inputs{0, 1, 1, 0, 2, 3, 3, 2};
                    matrices_.push_back(is_coopmat() ? layer.weight(output + i / input_step, 0, input + i % input_step)
                                                     : layer.weight(output + i % 2, 0, input + crossed_inputs.at(i)));
                }
            }
        }
    }

    void add_layer(const Layer& layer) {
        add_bias(layer);
        add_matrix(layer, inputs_of(layer), outputs_of(layer));
    }

    void add_attention(const std::string& prefix, const BlockShape& shape) {
        // A score is the product of two queries, so each takes the root of the scale. The softmax is in base 2.
        const float root_scale = std::sqrt(std::numbers::log2e_v<float> / std::sqrt(float{glsl::HEAD_CHANNELS}));
        const uint32_t attended = shape.attended();
        const Layer projections =
            with_gain(linear(prefix + "qv", shape.channels, 2 * attended), prefix + "norm1", root_scale, attended);
        const Layer& out = linear(prefix + "out", attended, shape.channels);
        add_bias(out);
        const uint32_t width = is_coopmat() ? glsl::HEAD_CHANNELS : attended;
        for (uint32_t first = 0; first < attended; first += width) {
            add_matrix(projections, inputs_of(projections), {first, width});
            add_matrix(projections, inputs_of(projections), {attended + first, width});
            add_matrix(out, {first, width}, outputs_of(out));
        }

        constexpr uint32_t side = glsl::WINDOW_TOKENS;
        const Layer& table = model_->table(prefix + "position", shape.heads, side * side);
        for (uint32_t head = 0; head < shape.heads; ++head) {
            for (uint32_t i = 0; i < side * side; ++i) {
                const uint16_t bias = table.weight(head, 0, row_by_row(i / side) * side + row_by_row(i % side));
                positions_.push_back(scaled(bias, std::numbers::log2e_v<float>));
            }
        }
    }

    /// The vector backends take `vector_chunk` hidden channels at a time.
    void add_feed_forward(const Layer& there, const Layer& back, uint32_t vector_chunk) {
        if (is_coopmat()) {
            add_bias(back);
            add_bias(there);
        } else {
            add_bias(there, {0, vector_chunk});
            add_bias(back);
            add_bias(there, {vector_chunk, there.outputs - vector_chunk});
        }
        const uint32_t chunk = is_coopmat() ? glsl::HEAD_CHANNELS : vector_chunk;
        for (uint32_t first = 0; first < there.outputs; first += chunk) {
            add_matrix(there, inputs_of(there), {first, chunk});
            add_matrix(back, {first, chunk}, outputs_of(back));
        }
    }

    const Model* model_;
    uint32_t matrix_size_;
    Halves biases_, matrices_, positions_;
};

}  // namespace

TransformerWeights pack_transformer(const Model& model, const Target& target) {
    Packer packer(model, target);
    TransformerWeights weights;
    std::ranges::transform(transformer_steps, weights.places.begin(),
                           [&](const TransformerStep& step) { return packer.add(step); });
    packer.finish(weights);
    return weights;
}

}  // namespace d4r::engine
