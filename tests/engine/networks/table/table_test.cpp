#include "engine/base/embedded.hpp"
#include "engine/networks/table/known.hpp"
#include "engine/networks/table/memory.hpp"
#include "engine/user_model.hpp"
#include "tests/engine/networks/table/tables.hpp"
#include "tests/engine/refusal.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstring>

namespace d4r::test {
namespace {

using namespace engine;

std::mt19937 seeded(uint32_t seed) {
    return std::mt19937(seed);
}

Layer convolution(const char* name, uint32_t source, uint32_t inputs, uint32_t outputs, uint32_t kernel = 1,
                  uint32_t stride = 1) {
    return {.name = name, .inputs = inputs, .outputs = outputs, .kernel = kernel, .stride = stride, .source = source};
}

Layer transposed(const char* name, uint32_t source, uint32_t inputs, uint32_t outputs, uint32_t kernel = 2) {
    Layer layer = convolution(name, source, inputs, outputs, kernel, 2);
    layer.kind = LayerKind::transposed;
    return layer;
}

Model table(std::vector<Layer> rows) {
    std::mt19937 random = seeded(1);
    return layer_table(std::move(rows), random);
}

enum Row : uint8_t { embed, phase, fine, down, up, head };

Model small_unet() {
    Model model = table({{.name = "phase", .kind = LayerKind::matrix_vector, .inputs = 4, .outputs = 16},
                         convolution("fine", embed, 16, 16, 3),
                         convolution("down", fine, 16, 32, 3, 2),
                         transposed("up", down, 32, 16)});
    model.layers[fine].conditions = phase;
    model.layers[up].skip = fine;
    return model;
}

template <typename Field>
void check_changed(Row row, Field Layer::* field, std::type_identity_t<Field> value, const char* reason) {
    Model model = small_unet();
    model.layers[row].*field = std::move(value);
    CHECK_REFUSED(LayerGraph(model), bad_model, reason);
}

// Byte offsets, from docs/formats.md.
constexpr size_t checksum_at = 24, header_bytes = 32, row_bytes = 96;
constexpr size_t activation_at = 44, encoding_at = 48, weights_at = 52, skip_at = 68, edge_at = 76, block_at = 80;

/// A file whose words can be changed without damaging its checksum.
struct EditedFile {
    explicit EditedFile(const Model& model) : bytes(file_of(model)), rows(model.layers.size()) {}

    EditedFile& set(size_t row, size_t field, uint32_t word) {
        return put(header_bytes + row * row_bytes + field, word);
    }

    EditedFile& set_weights(size_t row, std::initializer_list<uint32_t> words) {
        uint32_t offset = 0;
        std::memcpy(&offset, &bytes[header_bytes + row * row_bytes + weights_at], sizeof offset);
        for (const uint32_t word : words) {
            put(header_bytes + rows * row_bytes + std::exchange(offset, offset + sizeof word), word);
        }
        return *this;
    }

    EditedFile& put(size_t offset, uint32_t word) {
        std::memcpy(&bytes[offset], &word, sizeof word);
        const uint32_t checksum = model_checksum(bytes);
        std::memcpy(&bytes[checksum_at], &checksum, sizeof checksum);
        return *this;
    }

    std::vector<std::byte> bytes;
    size_t rows;
};

uint32_t block_range(float scale, float offset) {
    return to_half(scale) | uint32_t{to_half(offset)} << 16U;
}

/// The least that Vulkan promises, with the widest subgroups that we write for.
constexpr LayerTarget weakest_gpu{.lanes = 64};

}  // namespace

TEST_CASE("a layer table's file gives back the table", "[table]") {
    std::mt19937 random = seeded(1);
    for (uint32_t rows = 1; rows < 10; ++rows) {
        const Model model = random_table(rows, random);
        CHECK(read_model(file_of(model)) == model);
    }
}

TEST_CASE("quantised weights are offset + scale * code", "[table]") {
    // Six weights in blocks of four. tools/train's tests read the same words.
    const auto decode = [](uint32_t bits, uint32_t codes, uint32_t more_codes) {
        EditedFile file(table({convolution("a", 0, 3, 2)}));
        file.set(1, encoding_at, bits).set(1, block_at, 4);
        file.set_weights(1, {block_range(0.5, -1), block_range(2, 0.25), codes, more_codes});
        std::vector<float> values;
        std::ranges::transform(read_model(file.bytes).layers[1].weights, std::back_inserter(values), from_half);
        return values;
    };
    CHECK(decode(8, 0xFF020100, 0x0380) == std::vector<float>{-1, -0.5, 0, 126.5, 256.25, 6.25});
    CHECK(decode(4, 0x0038F210, 0) == std::vector<float>{-1, -0.5, 0, 6.5, 16.25, 6.25});
    CHECK(decode(2, 0x0DE4, 0) == std::vector<float>{-1, -0.5, 0, 0.5, 2.25, 6.25});
}

TEST_CASE("a bad row of format 2 is refused with the reason", "[table]") {
    const auto edit = [] { return EditedFile(small_unet()); };
    const auto quantised = [&] { return edit().set(fine, encoding_at, 8).set(fine, block_at, 4096); };
    CHECK_NOTHROW(load_model(edit().bytes));
    CHECK_REFUSED(load_model(edit().set(fine, edge_at, 3).bytes), bad_model, "unknown");
    CHECK_REFUSED(load_model(edit().set(fine, activation_at, 4).bytes), bad_model, "unknown");
    CHECK_REFUSED(load_model(edit().set(fine, encoding_at, 3).bytes), bad_model, "unknown");
    CHECK_REFUSED(load_model(edit().set(fine, skip_at, 1000).bytes), bad_model, "skip of layer fine");
    CHECK_REFUSED(load_model(edit().set_weights(up, {0x7C00}).bytes), bad_model, "not finite, in layer up");
    for (const uint32_t block : {0, 6, 4100}) {
        CHECK_REFUSED(load_model(quantised().set(fine, block_at, block).bytes), bad_model, "block size");
    }
    for (const float scale : {NAN, 60000.0F}) {
        const EditedFile file = quantised().set_weights(fine, {block_range(scale, 0), 0x02020202});
        CHECK_REFUSED(load_model(file.bytes), bad_model, "not finite, in layer fine");
    }
    for (const float low : {NAN, -INFINITY, 1.0F}) {
        Model model = small_unet();
        model.layers[fine].activation = Activation::clamp;
        model.layers[fine].low = low;
        CHECK_REFUSED(load_model(file_of(model)), bad_model, "clamp bounds");
    }
}

TEST_CASE("a model must have the layers that its stages and network run", "[table]") {
    for (const Preset preset : {Preset::e, Preset::m, Preset::lite}) {
        const Model shipped = *load_model(model_file(preset));
        CHECK(*load_model(file_of(shipped)) == shipped);
        Model narrow = shipped;
        Layer& last = *std::ranges::find(narrow.layers, "head", &Layer::name);
        last.outputs /= 2;
        CHECK_REFUSED(load_model(file_of(narrow)), bad_model, "wrong shape in layer head");
    }
    CHECK_REFUSED(load_model(EditedFile(read_model(model_file(Preset::e))).set(1, skip_at, 0).bytes), bad_model,
                  "only a layer table may");
}

TEST_CASE("rows that do not chain are refused with the reason", "[table]") {
    CHECK_NOTHROW(LayerGraph(small_unet()));
    check_changed(down, &Layer::inputs, 24, "source of layer down must have 24 channels, but fine has 16");
    check_changed(down, &Layer::source, down, "source of layer down must be an earlier convolution");
    check_changed(down, &Layer::source, phase, "source of layer down must be an earlier convolution");
    check_changed(down, &Layer::source, std::nullopt, "source of layer down must be an earlier convolution");
    check_changed(fine, &Layer::conditions, embed, "conditions of layer fine must be an earlier matrix-vector");
    check_changed(down, &Layer::conditions, phase, "conditions of layer down must have 32 channels");
    check_changed(up, &Layer::skip, down, "skip of layer up must have 16 channels");
    check_changed(up, &Layer::stride, 1, "skip of layer up has another size");
    check_changed(phase, &Layer::inputs, 5, "reads the frame's 4 conditions");
    check_changed(phase, &Layer::skip, embed, "to the matrix-vector layer phase");
    check_changed(fine, &Layer::conditions, std::nullopt, "never reads the result of layer phase");
    check_changed(fine, &Layer::kind, LayerKind::constants, "table of constants in layer fine");
    check_changed(embed, &Layer::activation, Activation::relu, "where embed must be");
    check_changed(embed, &Layer::source, embed, "gives a source to layer embed");
    check_changed(head, &Layer::name, "tail", "has layer tail where head must be");
    CHECK_REFUSED(LayerGraph(table({convolution("a", 0, 16, 16, 2, 2)})), bad_model, "does not come back");
}

TEST_CASE("a layer table past a limit is refused with the limit", "[table]") {
    check_changed(down, &Layer::outputs, 129, "limit of 128 channels");
    check_changed(down, &Layer::stride, 3, "stride of 1 or 2");
    check_changed(down, &Layer::kernel, 1, "kernel from the stride to 7");
    check_changed(down, &Layer::kernel, 8, "kernel from the stride to 7");
    check_changed(down, &Layer::kind, LayerKind::transposed, "1 to 1/32 of its tokens' size");
    CHECK_REFUSED(LayerGraph(table({convolution("a", 0, 16, 40), convolution("b", 1, 40, 16, 7)})), bad_model,
                  "1600 weights for each output");
    CHECK_REFUSED(LayerGraph(table({convolution("a", 0, 16, 32, 7), convolution("b", 1, 32, 16, 7)})), bad_model,
                  "needs 3136 multiply-adds for each output pixel");
    CHECK_REFUSED(LayerGraph(table({convolution("a", 0, 16, 128), convolution("b", 1, 128, 16)})), bad_model,
                  "16 bytes of live tensors");
    std::vector<Layer> rows;
    rows.reserve(6);
    for (uint32_t row = 0; row < 6; ++row) rows.push_back(convolution("a", row, 16, 16, 2, 2));
    CHECK_REFUSED(LayerGraph(table(rows)), bad_model, "1 to 1/32 of its tokens' size");
    rows.resize(31);
    CHECK_REFUSED(LayerGraph(table(rows)), bad_model, "3 to 32 rows");
    CHECK_REFUSED(LayerGraph(table({})), bad_model, "3 to 32 rows");
}

TEST_CASE("the largest layers fit the weakest GPU", "[table]") {
    const Model model =
        table({convolution("a", 0, 16, 32, 2, 2), convolution("b", 1, 32, 64, 7, 2), convolution("c", 2, 64, 128, 5, 2),
               convolution("d", 3, 128, 128, 3, 2), transposed("e", 4, 128, 120, 3), transposed("f", 5, 120, 32, 3),
               transposed("g", 6, 32, 24, 7), transposed("h", 7, 24, 16, 4)});
    CHECK(choose_tilings(LayerGraph(model), weakest_gpu).size() == 8);
}

TEST_CASE("the tilings set for lite's shapes go only where they fit", "[table]") {
    const Model model =
        table({convolution("fine", 0, 16, 16), convolution("down", 1, 16, 32, 2, 2),
               convolution("coarse", 2, 32, 16, 3), transposed("up", 3, 16, 16), convolution("mix", 4, 16, 16)});
    for (const bool is_f16 : {false, true}) {
        LayerTarget nvidia{
            .is_f16 = is_f16, .max_threads = 1024, .max_shared_bytes = 32768, .family = GpuFamily::nvidia};
        CHECK_FALSE(known_tilings(LayerGraph(model), nvidia).empty());
        CHECK(known_tilings(LayerGraph(small_unet()), nvidia).empty());
        nvidia.max_threads = 32;
        CHECK(known_tilings(LayerGraph(model), nvidia).empty());
    }
}

TEST_CASE("tensors that are alive together never share memory", "[table]") {
    std::mt19937 random = seeded(2);
    for (uint32_t round = 0; round < 30; ++round) {
        const Model model = random_table(6, random);
        const LayerGraph graph(model);
        const std::vector<TensorLife> lives = tensor_lives(graph, choose_tilings(graph, weakest_gpu));
        const LayerMemory memory(lives, {61, 35});
        CHECK((memory.places[0].arena == Arena::temporary && memory.places[0].offset == 0));
        CHECK((memory.places[graph.result()].arena == Arena::result && memory.places[graph.result()].offset == 0));
        for (const TensorLife& life : lives) {
            const TensorPlace& a = memory.places[life.row];
            CHECK(std::ranges::count_if(lives, [&](const TensorLife& other) {
                      const TensorPlace& b = memory.places[other.row];
                      return life.first <= other.last && other.first <= life.last && a.arena == b.arena &&
                             a.offset < b.offset + b.size && b.offset < a.offset + a.size;
                  }) == 1);
        }
    }
}

TEST_CASE("a run of layers takes turns on two buffers", "[table]") {
    std::vector<Layer> rows;
    rows.reserve(7);
    for (uint32_t row = 0; row < 7; ++row) rows.push_back(convolution("a", row, 16, 16, 3));
    const Model model = table(rows);
    const LayerGraph graph(model);
    const LayerMemory memory(tensor_lives(graph, choose_tilings(graph, weakest_gpu)), {64, 32});
    CHECK(memory.temporary_bytes == 64 * 32 * 32);
    CHECK(memory.result_bytes == 64 * 32 * 32);
}

}  // namespace d4r::test
