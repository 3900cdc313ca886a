#include "engine/models/model.hpp"

#include "engine/networks/table/memory.hpp"
#include "engine/networks/table/packing.hpp"
#include "tests/fuzz/model_file.hpp"

namespace d4r::fuzz {
namespace {

using namespace engine;

/// The shipped models are too large to search quickly, so these have every kind of row and few weights.
std::vector<Bytes> seeds() {
    constexpr uint32_t tokens = glsl::TOKEN_CHANNELS;
    const std::vector<ModelRow> plain{{.name = "embed", .inputs = 2, .outputs = 3, .kernel = 3, .activation = 1},
                                      {.name = "table", .kind = 2, .inputs = 4, .outputs = 2, .bias = absent}};
    const std::vector<ModelRow> table{
        {.name = "embed", .inputs = 1, .outputs = tokens},
        {.name = "first", .kind = 4, .inputs = glsl::CONDITIONS, .outputs = 3, .activation = 2},
        {.name = "second", .kind = 4, .inputs = 3, .outputs = 2, .source = 1},
        {.name = "down",
         .inputs = tokens,
         .outputs = 2,
         .kernel = 3,
         .stride = 2,
         .encoding = 2,
         .source = 0,
         .conditions = 2,
         .edge = 2},
        {.name = "middle", .inputs = 2, .outputs = 2, .activation = 3, .encoding = 8, .source = 3, .skip = 3},
        {.name = "up",
         .kind = 3,
         .inputs = 2,
         .outputs = tokens,
         .kernel = 2,
         .stride = 2,
         .encoding = 4,
         .source = 4,
         .skip = 0},
        {.name = "head", .inputs = tokens, .outputs = 1, .source = 5}};
    return {model_file(1, NetworkKind::unet, plain), model_file(2, NetworkKind::transformer, plain),
            model_file(2, NetworkKind::layer_table, table)};
}

std::vector<ChainTiling> plain_tilings(const LayerGraph& graph) {
    std::vector<ChainTiling> tilings;
    for (const uint32_t row : graph.convolutions()) tilings.push_back({.steps = {{.row = row}}});
    return tilings;
}

/// What the engine does with a layer table before it needs a GPU. The search for tilings is slow, so few files get it.
void prepare(const Model& model, uint32_t dice) {
    const LayerGraph graph(model);
    const LayerTarget target{.is_f16 = (dice >> 16U) % 2 == 0};
    const std::vector<ChainTiling> tilings = dice % 256 == 0 ? choose_tilings(graph, target) : plain_tilings(graph);
    std::vector<uint32_t> weights;
    for (const ChainTiling& tiling : tilings) {
        const std::optional<glsl::Chain> chain = lay_out(graph, tiling, target);
        for (size_t nth = 0; chain && nth < chain->steps; ++nth) {
            pack_step(*graph[tiling.steps[nth].row].layer, chain->step[nth], target, weights);
        }
    }
    pack_vectors(graph, weights);
    const LayerMemory memory(tensor_lives(graph, tilings), {96, 64});
    for (const TensorPlace& place : memory.places) {
        expect(
            place.offset + place.size <= (place.arena == Arena::result ? memory.result_bytes : memory.temporary_bytes),
            "a tensor lies inside its buffer");
    }
}

bool reads(std::span<const uint8_t> bytes) try {
    const Model model = read_model(std::as_bytes(bytes));
    for (const Layer& layer : model.layers) {
        expect(layer.weights.size() == size_t{layer.outputs} * layer.kernel * layer.kernel * layer.inputs &&
                   layer.bias.size() == layer.outputs,
               "a layer has the weights that its shape says");
    }
    if (model.network == NetworkKind::layer_table) prepare(model, model_checksum(std::as_bytes(bytes)));
    return true;
} catch (const Error& error) {
    expect(error.fault() == Fault::bad_model, "a refusal blames the model");
    return false;
}

/// As they are, and then with the size and checksum that let the reader go on.
bool accepts(std::span<const uint8_t> bytes) {
    if (reads(bytes)) return true;
    Bytes sealed(bytes.begin(), bytes.end());
    seal_model(sealed);
    return reads(sealed);
}

}  // namespace

const Target model{"model", seeds, accepts};

}  // namespace d4r::fuzz
