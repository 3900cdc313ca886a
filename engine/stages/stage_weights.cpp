#include "engine/stages/stage_weights.hpp"

namespace d4r::engine {
namespace {

/// A layer whose last inputs are a token's features, with those in the order in which the stages hand them over: a
/// chunk of each quad's at a time.
Layer in_chunks(const Layer& layer, uint32_t features) {
    constexpr uint32_t chunk = glsl::EMBED_CHUNK;
    const uint32_t first = layer.inputs - features;
    Layer result = layer;
    for (uint32_t output = 0; output < layer.outputs; ++output) {
        for (uint32_t i = 0; i < features; ++i) {
            const uint32_t quad = i / chunk % 4;
            const uint32_t feature = i / (4 * chunk) * chunk + i % chunk;
            result.weights[output * layer.inputs + first + i] =
                layer.weight(output, 0, first + quad * features / 4 + feature);
        }
    }
    return result;
}

/// The biases, then for each input a word for each pair of outputs. The second of a pair takes the other input of a
/// pair.
void append_constants(const Layer& layer, std::vector<uint32_t>& words) {
    for (uint32_t output = 0; output < layer.outputs; output += 2) {
        words.push_back(pair(layer.bias[output], layer.bias[output + 1]));
    }
    for (uint32_t input = 0; input < layer.inputs; ++input) {
        for (uint32_t output = 0; output < layer.outputs; output += 2) {
            words.push_back(pair(layer.weight(output, 0, input), layer.weight(output + 1, 0, input ^ 1U)));
        }
    }
}

}  // namespace

StageWeights::StageWeights(const Model& model, const Capabilities& caps, PackedWeights& weights) {
    const StageKind& kind = stage_kind(model.stages);
    const auto pack = [&](const LayerShape& shape, uint32_t features) {
        if (shape.outputs == 0) return 0U;
        return pack_filter(in_chunks(model.convolution(shape), features).filter(),
                           {caps.halves, caps.matrix.k, Terms::by_word}, weights);
    };
    embed = pack(kind.embed, kind.embed.inputs);
    // Only the transformer's is wide enough to read the features.
    hidden = pack(kind.hidden, kind.hidden.inputs > kind.embed.inputs ? kind.embed.inputs : 0);
    head = pack(kind.head, 0);
    for (const LayerShape& shape : kind.quad_layers) {
        if (shape.outputs != 0) append_constants(model.convolution(shape), constants);
    }
}

}  // namespace d4r::engine
