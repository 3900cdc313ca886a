#include "engine/networks/transformer/packing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace d4r::engine {
namespace {

using Halves = std::vector<uint16_t>;

/// Each section starts where a 16x16 matrix could, and so on a cache line.
constexpr size_t section_halves = 256;
/// Shaders load ahead of what they use, by less than this.
constexpr size_t overread_halves = 16384;

uint16_t scaled(uint16_t half, float factor) {
    return nearest_half(std::clamp(half_value(half) * factor, -max_half, max_half));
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

struct FragmentPlace {
    uint32_t row = 0;
    uint32_t column = 0;
};

/// Of the nth half, lane after lane, as in fragments.glsl. A right operand's is that in its transpose.
FragmentPlace fragment_place(uint32_t nth, bool is_right) {
    const uint32_t lane = nth / group_channels;
    const uint32_t odd_word = nth / 2 % 2;
    const uint32_t late_word = nth / 4 % 2;
    return {lane / 4 + 8 * (is_right ? late_word : odd_word),
            lane % 4 * 2 + nth % 2 + 8 * (is_right ? odd_word : late_word)};
}

/// The channel in a column of the fragments, which give each lane eight consecutive channels of every 32.
uint32_t fragment_channel(uint32_t column) {
    return (column & ~0b11110U) | (column & 0b00110U) << 2U | (column & 0b11000U) >> 2U;
}

/// The token in a row of the fragments.
uint32_t fragment_token(uint32_t row) {
    return (row & 0b0001U) | (row & 0b0110U) << 1U | (row & 0b1000U) >> 2U;
}

/// The layers of one dispatch, with the norms' gains and the scores' scale folded in.
class StepLayers {
public:
    StepLayers(const Model& model, const TransformerStep& step) : shape(block_shape(step.kind)), model_(&model) {
        const uint32_t patch_channels = glsl::PATCH_TOKENS * shape.channels;
        if (shape.expands) {
            patch = linear(shape.patch_layer, shape.next_channels, patch_channels);
        } else if (shape.merges()) {
            patch = linear(shape.patch_layer, patch_channels, shape.next_channels);
        }
        const std::string prefix = std::string(step.name) + ".";
        // A score is the product of two queries, so each takes the root of the scale. The softmax is in base 2.
        const float root_scale = std::sqrt(std::numbers::log2e_v<float> / std::sqrt(float{glsl::HEAD_CHANNELS}));
        const uint32_t attended = shape.attended();
        projections =
            with_gain(linear(prefix + "qv", shape.channels, 2 * attended), prefix + "norm1", root_scale, attended);
        out = linear(prefix + "out", attended, shape.channels);
        positions_ = &model.table(prefix + "position", shape.heads, glsl::WINDOW_TOKENS * glsl::WINDOW_TOKENS);
        const uint32_t hidden = glsl::MLP_GROWTH * shape.channels;
        there = with_gain(linear(prefix + "mlp1", shape.channels, hidden), prefix + "norm2");
        back = linear(prefix + "mlp2", hidden, shape.channels);
    }

    /// The bias of a score, between tokens in the shaders' order.
    [[nodiscard]] uint16_t position(uint32_t head, uint32_t query, uint32_t key) const {
        return scaled(positions_->weight(head, 0, row_by_row(query) * glsl::WINDOW_TOKENS + row_by_row(key)),
                      std::numbers::log2e_v<float>);
    }

    BlockShape shape;
    /// One that the dispatch lacks is empty.
    Layer patch, projections, out, there, back;

private:
    [[nodiscard]] const Layer& linear(std::string_view name, uint32_t inputs, uint32_t outputs) const {
        return model_->convolution({name, 1, inputs, outputs, Activation::none});
    }

    /// Folds in the gain of the norm before the layer, and a factor for its first `factor_outputs` outputs.
    [[nodiscard]] Layer with_gain(Layer layer, const std::string& norm, float factor = 1,
                                  uint32_t factor_outputs = 0) const {
        const Halves& gains_less_one = model_->table(norm, 1, layer.inputs).weights;
        for (size_t i = 0; i < layer.weights.size(); ++i) {
            const float gain = 1 + half_value(gains_less_one[i % layer.inputs]);
            layer.weights[i] = scaled(layer.weights[i], i / layer.inputs < factor_outputs ? gain * factor : gain);
        }
        return layer;
    }

    const Model* model_;
    const Layer* positions_ = nullptr;
};

enum class Order : uint8_t { vectors, matrices, fragments };

/// Appends one dispatch's weights in one order.
class Packer {
public:
    Packer(const StepLayers& layers, Order order, uint32_t matrix_size)
        : layers_(&layers), order_(order), matrix_size_(matrix_size) {}

    glsl::WeightPlaces append_to(Halves& all) {
        const StepLayers& layers = *layers_;
        glsl::WeightPlaces places{};
        if (order_ != Order::fragments) {
            add_layer(layers.patch);
            places.matrices = vectors(matrices_);
            places.biases = vectors(biases_);
        } else if (layers.shape.expands) {
            add_fragment_expand();
        }
        add_attention();
        add_feed_forward();
        if (order_ == Order::fragments && layers.shape.merges()) {
            places.patch_biases = vectors(biases_);
            add_fragment_merge();
        }

        const auto append = [&](const Halves& section) {
            const uint32_t start = vectors(all);
            all.insert(all.end(), section.begin(), section.end());
            all.resize((all.size() + section_halves - 1) / section_halves * section_halves);
            return start;
        };
        const uint32_t biases = append(biases_);
        const uint32_t positions = append(positions_);
        const uint32_t matrices = append(matrices_);
        return {matrices + places.matrices,
                biases + places.biases,
                matrices,
                biases + places.patch_biases,
                positions,
                vectors(all)};
    }

private:
    static uint32_t vectors(const Halves& section) { return static_cast<uint32_t>(section.size() / group_channels); }

    void add_bias(const Layer& layer, Range outputs) {
        const bool as_matrices = order_ == Order::matrices;
        const uint32_t side = as_matrices ? matrix_size_ : outputs.count;
        for (uint32_t first = outputs.first; first < outputs.end(); first += side) {
            for (uint32_t row = 0; row < (as_matrices ? matrix_size_ : 1); ++row) {
                biases_.insert(biases_.end(), layer.bias.begin() + first, layer.bias.begin() + first + side);
            }
        }
    }

    /// The nth half of the block of weights that starts at this input and output.
    [[nodiscard]] uint16_t weight(const Layer& layer, uint32_t input, uint32_t output, uint32_t nth) const {
        if (order_ == Order::matrices) {
            return layer.weight(output + nth / matrix_size_, 0, input + nth % matrix_size_);
        }
        if (order_ == Order::fragments) {
            const FragmentPlace place = fragment_place(nth, true);
            return layer.weight(fragment_channel(output + place.row), 0, fragment_channel(input + place.column));
        }
        // The straight words of all outputs, then the crossed ones. See layers_vector.glsl.
        const uint32_t crossed = nth / group_channels;
        return layer.weight(output + (nth + crossed) % 2, 0, input + nth % group_channels);
    }

    void add_matrix(const Layer& layer, Range inputs, Range outputs) {
        const bool as_vectors = order_ == Order::vectors;
        const uint32_t input_step = as_vectors ? group_channels : matrix_size_;
        const uint32_t output_step = as_vectors ? 2 : matrix_size_;
        const uint32_t run = as_vectors ? group_channels : input_step * output_step;
        for (uint32_t input = inputs.first; input < inputs.end(); input += input_step) {
            for (uint32_t first = 0; first < input_step * output_step; first += run) {
                for (uint32_t output = outputs.first; output < outputs.end(); output += output_step) {
                    for (uint32_t nth = first; nth < first + run; ++nth) {
                        matrices_.push_back(weight(layer, input, output, nth));
                    }
                }
            }
        }
    }

    void add_layer(const Layer& layer) {
        add_bias(layer, outputs_of(layer));
        add_matrix(layer, inputs_of(layer), outputs_of(layer));
    }

    /// For each slice and each row of a patch, its two tokens together.
    void add_fragment_expand() {
        const Layer& layer = layers_->patch;
        const uint32_t channels = layers_->shape.channels;
        for (uint32_t slice = 0; slice < channels; slice += glsl::HEAD_CHANNELS) {
            for (const uint32_t left : {slice, 2 * channels + slice}) {
                const std::array<Range, 2> tokens{
                    {{left, glsl::HEAD_CHANNELS}, {left + channels, glsl::HEAD_CHANNELS}}};
                for (const Range outputs : tokens) {
                    add_bias(layer, outputs);
                }
                for (uint32_t input = 0; input < layer.inputs; input += matrix_size_) {
                    for (const Range outputs : tokens) {
                        add_matrix(layer, {input, matrix_size_}, outputs);
                    }
                }
            }
        }
    }

    void add_fragment_merge() {
        const Layer& layer = layers_->patch;
        const uint32_t channels = layers_->shape.channels;
        add_bias(layer, outputs_of(layer));
        for (uint32_t slice = 0; slice < channels; slice += glsl::HEAD_CHANNELS) {
            for (uint32_t token = 0; token < glsl::PATCH_TOKENS; ++token) {
                add_matrix(layer, {token * channels + slice, glsl::HEAD_CHANNELS}, outputs_of(layer));
            }
        }
    }

    void add_attention() {
        const Layer& projections = layers_->projections;
        const Layer& out = layers_->out;
        const uint32_t attended = layers_->shape.attended();
        add_bias(out, outputs_of(out));
        const uint32_t width = order_ == Order::vectors ? attended : glsl::HEAD_CHANNELS;
        for (uint32_t first = 0; first < attended; first += width) {
            add_matrix(projections, inputs_of(projections), {first, width});
            add_matrix(projections, inputs_of(projections), {attended + first, width});
            add_matrix(out, {first, width}, outputs_of(out));
        }

        constexpr uint32_t side = glsl::WINDOW_TOKENS;
        for (uint32_t head = 0; head < layers_->shape.heads; ++head) {
            for (uint32_t i = 0; i < side * side; ++i) {
                const FragmentPlace place = fragment_place(i, false);
                positions_.push_back(order_ == Order::fragments ? layers_->position(head, fragment_token(place.row),
                                                                                    fragment_token(place.column))
                                                                : layers_->position(head, i / side, i % side));
            }
        }
    }

    void add_feed_forward() {
        const Layer& there = layers_->there;
        const Layer& back = layers_->back;
        const uint32_t chunk = order_ == Order::vectors ? back.outputs : glsl::HEAD_CHANNELS;
        const uint32_t before_back = order_ == Order::vectors ? chunk : 0;
        add_bias(there, {0, before_back});
        add_bias(back, outputs_of(back));
        add_bias(there, {before_back, there.outputs - before_back});
        for (uint32_t first = 0; first < there.outputs; first += chunk) {
            add_matrix(there, inputs_of(there), {first, chunk});
            add_matrix(back, {first, chunk}, outputs_of(back));
        }
    }

    const StepLayers* layers_;
    Order order_;
    uint32_t matrix_size_;
    Halves biases_, matrices_, positions_;
};

}  // namespace

TransformerWeights pack_transformer(const Model& model, const Capabilities& caps) {
    // The matrix of distinct values for prepare.comp.
    constexpr uint16_t one = 0x3C00;
    Halves all(section_halves);
    std::iota(all.begin(), all.end(), one);

    TransformerWeights weights;
    const Order order = caps.has_matrices() ? Order::matrices : Order::vectors;
    for (size_t step = 0; step < transformer_steps.size(); ++step) {
        const StepLayers layers(model, transformer_steps[step]);
        weights.places[step] = Packer(layers, order, caps.matrix.k).append_to(all);
        if (may_hold_fragments(caps)) {
            weights.fragments[step] = Packer(layers, Order::fragments, caps.matrix.k).append_to(all);
        }
    }
    all.resize(all.size() + overread_halves);
    for (size_t i = 0; i < all.size(); i += 2) {
        weights.words.push_back(pair(all[i], all[i + 1]));
    }
    return weights;
}

}  // namespace d4r::engine
