#include "engine/base/embedded.hpp"
#include "engine/networks/transformer/packing.hpp"
#include "tests/engine/refusal.hpp"
#include "tools/reference/transformer.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

namespace d4r::test {

using namespace engine;

TEST_CASE("the shipped model has the layers of the transformer") {
    std::mt19937 random(1);
    const Model table = random_transformer(random);
    Model shipped = read_model(model_file(Preset::m));
    CHECK(shipped.layers.size() == table.layers.size());
    for (const Layer& layer : table.layers) {
        CAPTURE(layer.name);
        if (layer.kind == LayerKind::constants) {
            CHECK_NOTHROW(shipped.table(layer.name, layer.outputs, layer.inputs));
        } else {
            CHECK_NOTHROW(shipped.convolution({layer.name, 1, layer.inputs, layer.outputs, layer.activation}));
        }
    }

    CHECK_REFUSED(pack_transformer(read_model(model_file(Preset::e)), {}), bad_model, "no layer merge1");
    std::ranges::find(shipped.layers, "dec2.position", &Layer::name)->outputs = 2;
    CHECK_REFUSED(pack_transformer(shipped, {}), bad_model, "wrong shape in layer dec2.position");
}

TEST_CASE("the blocks have their levels and shifts") {
    constexpr std::array<std::pair<uint32_t, uint32_t>, transformer_steps.size()> table{
        {{0, 2}, {1, 2}, {2, 2}, {2, 0}, {2, 2}, {2, 0}, {2, 2}, {2, 0}, {1, 0}, {0, 0}}};
    for (size_t i = 0; i < table.size(); ++i) {
        CHECK(std::pair(block_shape(transformer_steps[i].kind).level, transformer_steps[i].shift) == table[i]);
    }
}

}  // namespace d4r::test
