#include "engine/base/embedded.hpp"
#include "engine/stages/stages.hpp"
#include "tests/engine/refusal.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstring>
#include <random>

namespace d4r::test {
namespace {

using engine::read_model;
using File = std::vector<std::byte>;

// Byte offsets, from docs/formats.md.
constexpr size_t version_at = 4, network_at = 8, stages_at = 12, layers_at = 16, data_size_at = 20, checksum_at = 24;
constexpr size_t name_at = 32, kind_at = 56, inputs_at = 60, kernel_at = 68, activation_at = 76, encoding_at = 80;
constexpr size_t weights_at = 84, bias_at = 88, row_size = 64;

File shipped(engine::Preset preset = engine::Preset::e) {
    const std::span<const std::byte> bytes = engine::model_file(preset);
    return {bytes.begin(), bytes.end()};
}

/// The file with one word changed, and its checksum made right again.
File with(size_t offset, uint32_t word, File file = shipped()) {
    std::memcpy(&file[offset], &word, sizeof word);
    const uint32_t checksum = engine::model_checksum(file);
    std::memcpy(&file[checksum_at], &checksum, sizeof checksum);
    return file;
}

}  // namespace

TEST_CASE("the shipped models have the layers of the U-Net", "[model]") {
    const std::vector<engine::LayerShape> table{
        engine::decoding_stages.embed, {"down0", 3, 16, 32},
        {"down1", 1, 32, 64},          {"down2", 3, 64, 128},
        {"down3", 3, 128, 128},        {"down4", 3, 128, 256},
        {"mid.a", 1, 256, 512},        {"mid.b", 1, 512, 256},
        {"up4.a", 1, 256, 256},        {"up4.b", 1, 256, 128},
        {"up3.a", 1, 128, 128},        {"up3.b", 1, 128, 128},
        {"up2.a", 1, 128, 128},        {"up2.b", 1, 128, 64},
        {"up1.a", 1, 64, 64},          {"up1.b", 1, 64, 32},
        {"up0.a", 1, 32, 32},          engine::decoding_stages.head,
        {"look.a", 1, 32, 16},         {"look.b", 1, 16, 16, engine::Activation::none}};
    const engine::Model model =
        read_model(shipped(GENERATE(engine::Preset::e, engine::Preset::f_native, engine::Preset::f_3x)));
    CHECK(model.layers.size() == table.size());
    for (const engine::LayerShape& shape : table) {
        const engine::Layer& layer = model.convolution(shape);
        CHECK(layer.weights.size() == shape.outputs * shape.kernel * shape.kernel * shape.inputs);
        CHECK(layer.bias.size() == shape.outputs);
    }
    CHECK_REFUSED(model.convolution({"down9", 3, 16, 32}), bad_model, "no layer down9");
    CHECK_REFUSED(model.convolution({"down0", 1, 16, 32}), bad_model, "wrong shape in layer down0");
}

TEST_CASE("format version 1 is still read", "[model]") {
    for (const auto& [preset, network] : {std::pair(engine::Preset::e, engine::NetworkKind::unet),
                                          std::pair(engine::Preset::m, engine::NetworkKind::transformer)}) {
        const File file = shipped(preset);
        REQUIRE(file[version_at] == std::byte{1});
        CHECK(read_model(file).network == network);
    }
}

TEST_CASE("a file names its kind of stage, and has that kind's layers", "[model]") {
    using engine::Preset;
    for (const auto& [preset, kind] :
         {std::pair(Preset::e, &engine::compact_stages), std::pair(Preset::m, &engine::forgetting_stages),
          std::pair(Preset::lite, &engine::direct_stages)}) {
        const engine::Model model = read_model(shipped(preset));
        CHECK(&engine::stage_kind(model.stages) == kind);
        for (const engine::LayerShape& shape : kind->layers()) CHECK_NOTHROW(model.convolution(shape));
    }
}

TEST_CASE("the checksum is zlib's CRC-32", "[model]") {
    CHECK(engine::model_checksum(std::as_bytes(std::span(std::string_view("123456789")))) == 0xCBF43926);
}

TEST_CASE("a damaged model is refused with the reason", "[model]") {
    File file = shipped();
    CHECK_REFUSED(read_model({}), bad_model, "cut short");
    CHECK_REFUSED(read_model(std::span(file).first(file.size() - 1)), bad_model, "cut short");
    file[file.size() / 2] ^= std::byte{1};
    CHECK_REFUSED(read_model(file), bad_model, "checksum");
    file.emplace_back();
    CHECK_REFUSED(read_model(file), bad_model, "too long");

    CHECK_REFUSED(read_model(with(0, 0x474E5089)), bad_model, "not a .d4rm file");
    CHECK_REFUSED(read_model(with(version_at, 3)), bad_model, "format version 3");
    CHECK_REFUSED(read_model(with(network_at, 7)), bad_model, "network 7");
    CHECK_REFUSED(read_model(with(network_at, 3)), bad_model, "network 3");
    CHECK_REFUSED(read_model(with(stages_at, 9)), bad_model, "stages version 9");
    CHECK_REFUSED(read_model(with(layers_at, 257)), bad_model, "limit");
    CHECK_REFUSED(read_model(with(data_size_at, ~0U)), bad_model, "limit");

    CHECK_REFUSED(read_model(with(name_at, 0)), bad_model, "name");
    CHECK_REFUSED(read_model(with(name_at, '\n')), bad_model, "name");
    CHECK_REFUSED(read_model(with(name_at, 'x', with(name_at + row_size, 'x'))), bad_model, "two layers named x");
    CHECK_REFUSED(read_model(with(kind_at, 3)), bad_model, "unknown");
    CHECK_REFUSED(read_model(with(activation_at, 2)), bad_model, "unknown");
    CHECK_REFUSED(read_model(with(encoding_at, 1)), bad_model, "unknown");
    CHECK_REFUSED(read_model(with(inputs_at, 0)), bad_model, "limits");
    CHECK_REFUSED(read_model(with(kernel_at, 1U << 16U)), bad_model, "limits");
    CHECK_REFUSED(read_model(with(weights_at, 2)), bad_model, "misaligned");
    CHECK_REFUSED(read_model(with(bias_at, 0xFFFFFFF0)), bad_model, "does not fit");
    CHECK_REFUSED(read_model(with(shipped().size() - 4, 0x7E007E00)), bad_model, "not finite");
}

TEST_CASE("a layer without a bias reads as zeros", "[model]") {
    const engine::Layer layer = read_model(with(bias_at, ~0U)).layers.front();
    CHECK(layer.bias == std::vector<uint16_t>(layer.outputs));
}

TEST_CASE("any word in a model's tables gives a consistent model or a refusal", "[model]") {
    std::mt19937 random(1);
    const size_t table_words = (name_at + read_model(shipped()).layers.size() * row_size) / 4;
    for (int round = 0; round < 40; ++round) {
        const size_t offset = 4 * (random() % table_words);
        const auto bits = static_cast<uint32_t>(random());
        const uint32_t word = bits >> (random() % 32);
        CAPTURE(offset, word);
        try {
            for (const engine::Layer& layer : read_model(with(offset, word)).layers) {
                REQUIRE(layer.weights.size() == size_t{layer.outputs} * layer.kernel * layer.kernel * layer.inputs);
            }
        } catch (const engine::Error& error) {
            CHECK(error.fault() == engine::Fault::bad_model);
        }
    }
}

}  // namespace d4r::test
