#include "tests/engine/networks/table/tables.hpp"

#include "engine/stages/interface.hpp"
#include "tools/gpu/half.hpp"

#include <cmath>
#include <cstring>

namespace d4r::test {
namespace {

using namespace engine;

class RandomRows {
public:
    explicit RandomRows(std::mt19937& random) : random_(&random) {}

    [[nodiscard]] uint32_t level() const { return levels_.back(); }
    [[nodiscard]] uint32_t channels() const { return rows_.empty() ? glsl::TOKEN_CHANNELS : rows_.back().outputs; }
    [[nodiscard]] const std::vector<Layer>& rows() const { return rows_; }
    [[nodiscard]] uint32_t below(uint32_t count) const { return static_cast<uint32_t>((*random_)() % count); }

    /// A convolution on the last one's result. With 0 outputs they are random too.
    void add(uint32_t to_level, uint32_t outputs) {
        const uint32_t stride = to_level == level() ? 1 : 2;
        const bool is_transposed = to_level == level() ? below(5) == 0 : to_level < level();
        Layer layer = row(is_transposed ? LayerKind::transposed : LayerKind::convolution, channels(),
                          outputs != 0 ? outputs : std::array{3U, 8U, 16U, 21U, 32U}.at(below(5)));
        layer.stride = stride;
        layer.kernel = stride + (below(2) == 0 ? 0 : 1 + below(4));
        layer.edge = static_cast<Edge>(below(4) % 3);
        layer.source = static_cast<uint32_t>(rows_.size());
        for (uint32_t earlier = 0; earlier < levels_.size(); ++earlier) {
            const uint32_t has = earlier == 0 ? glsl::TOKEN_CHANNELS : rows_[earlier - 1].outputs;
            if (levels_[earlier] == to_level && (outputs == 0 || has == outputs) && below(2) == 0) {
                layer.skip = earlier;
                layer.outputs = has;
            }
        }
        if (below(3) == 0) {
            const bool is_deep = below(2) == 0;
            const uint32_t hidden = is_deep ? add_vector(std::nullopt, 4, 1 + below(70)) : 0;
            layer.conditions = is_deep ? add_vector(hidden, rows_.back().outputs, layer.outputs)
                                       : add_vector(std::nullopt, 4, layer.outputs);
        }
        push(std::move(layer), to_level);
    }

private:
    [[nodiscard]] Layer row(LayerKind kind, uint32_t inputs, uint32_t outputs) const {
        const auto activation = static_cast<Activation>(below(4));
        const bool clamps = activation == Activation::clamp;
        return {.kind = kind,
                .inputs = inputs,
                .outputs = outputs,
                .activation = activation,
                .low = clamps ? 0.125F - static_cast<float>(below(2)) : 0,
                .high = clamps ? 1.5F : 0};
    }

    uint32_t add_vector(std::optional<uint32_t> source, uint32_t inputs, uint32_t outputs) {
        Layer layer = row(LayerKind::matrix_vector, inputs, outputs);
        layer.source = source;
        push(std::move(layer), ~0U);
        return static_cast<uint32_t>(rows_.size());
    }

    void push(Layer layer, uint32_t at_level) {
        layer.name = "row" + std::to_string(levels_.size());
        rows_.push_back(std::move(layer));
        levels_.push_back(at_level);
    }

    std::mt19937* random_;
    std::vector<Layer> rows_;
    std::vector<uint32_t> levels_{0};
};

template <typename T>
void append(std::vector<std::byte>& file, const T& values) {
    const auto bytes = std::as_bytes(std::span(values));
    file.insert(file.end(), bytes.begin(), bytes.end());
}

}  // namespace

Model with_weights(std::vector<Layer> rows, std::mt19937& random) {
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (Layer& layer : rows) {
        const uint32_t terms = layer.kernel * layer.kernel * layer.inputs;
        const float scale = (layer.kind == LayerKind::transposed ? 2.0F * static_cast<float>(layer.stride) : 2.0F) /
                            std::sqrt(static_cast<float>(terms));
        layer.weights.resize(size_t{layer.outputs} * terms);
        layer.bias.resize(layer.outputs);
        for (uint16_t& weight : layer.weights) weight = to_half(scale * uniform(random));
        for (uint16_t& bias : layer.bias) bias = to_half(uniform(random) / 2);
    }
    return {std::move(rows), NetworkKind::layer_table, StageKindId::table};
}

Model layer_table(std::vector<Layer> rows, std::mt19937& random) {
    rows.insert(rows.begin(), {.name = "embed", .inputs = 4 * glsl::TABLE_FEATURES, .outputs = glsl::TOKEN_CHANNELS});
    rows.push_back({.name = "head",
                    .inputs = glsl::TOKEN_CHANNELS,
                    .outputs = 4 * glsl::TABLE_CONTROLS,
                    .source = static_cast<uint32_t>(rows.size()) - 1});
    return with_weights(std::move(rows), random);
}

Model random_table(uint32_t rows, std::mt19937& random) {
    RandomRows table(random);
    for (uint32_t left = rows; left > 0; --left) {
        // Each row can climb one level, and the last must end at level 0.
        const uint32_t finest = std::max(table.level(), 1U) - 1;
        const uint32_t coarsest = std::min(table.level() + 1, left - 1);
        table.add(finest + table.below(coarsest - finest + 1), left == 1 ? glsl::TOKEN_CHANNELS : 0);
    }
    return layer_table(table.rows(), random);
}

std::vector<std::byte> file_of(const Model& model) {
    std::vector<std::byte> table;
    std::vector<std::byte> data;
    const auto add_data = [&](const std::vector<uint16_t>& values) {
        const auto offset = static_cast<uint32_t>(data.size());
        append(data, values);
        data.resize((data.size() + 15) / 16 * 16);
        return offset;
    };
    const auto word = [](auto value) { return static_cast<uint32_t>(value); };
    for (const Layer& layer : model.layers) {
        std::string name = layer.name;
        name.resize(24);
        append(table, name);
        append(table, std::array{word(layer.kind), layer.inputs, layer.outputs, layer.kernel, layer.stride,
                                 word(layer.activation), 0U, add_data(layer.weights), add_data(layer.bias), 0U,
                                 layer.source.value_or(~0U), layer.skip.value_or(~0U), layer.conditions.value_or(~0U),
                                 word(layer.edge), 0U});
        append(table, std::array{layer.low, layer.high, 0.0F});
    }
    const uint32_t stages = std::array{1, 1, 2, 3, 4, 5, 6}.at(static_cast<size_t>(model.stages));
    std::vector<std::byte> file;
    append(file, std::string_view("D4RM"));
    append(file, std::array{2U, word(model.network), stages, word(model.layers.size()), word(data.size()), 0U, 0U});
    append(file, table);
    append(file, data);
    const uint32_t checksum = model_checksum(file);
    std::memcpy(&file[24], &checksum, sizeof checksum);
    return file;
}

}  // namespace d4r::test
