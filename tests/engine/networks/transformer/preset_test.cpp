#include "engine/base/embedded.hpp"
#include "engine/networks/transformer/packing.hpp"
#include "tests/engine/refusal.hpp"
#include "tools/reference/transformer.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>

namespace d4r::test {
namespace {

using namespace engine;

VkPhysicalDeviceProperties gpu(std::string_view name,
                               VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) {
    VkPhysicalDeviceProperties properties{.deviceType = type, .limits = {.maxStorageBufferRange = 1U << 29U}};
    std::ranges::copy(name, std::begin(properties.deviceName));
    return properties;
}

}  // namespace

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
    constexpr std::array<std::pair<uint32_t, uint32_t>, head_step> table{
        {{0, 2}, {1, 2}, {2, 2}, {2, 0}, {2, 2}, {2, 0}, {2, 2}, {2, 0}, {1, 0}, {0, 0}}};
    for (size_t i = 0; i < table.size(); ++i) {
        CHECK(std::pair(block_shape(transformer_steps[i].kind).level, transformer_steps[i].shift) == table[i]);
    }
}

TEST_CASE("only a known discrete GPU is expected to afford M") {
    constexpr VkExtent2D full_hd{1920, 1080};
    constexpr VkExtent2D ultra_hd{3840, 2160};
    const auto affords = [](const VkPhysicalDeviceProperties& properties, VkExtent2D output) {
        return estimate_preset_m(properties, output).value_or(1000) <= 2.5;
    };
    CHECK(affords(gpu("NVIDIA H100 80GB HBM3"), ultra_hd));
    CHECK(affords(gpu("AMD Radeon RX 9070 XT (RADV GFX1201)"), full_hd));
    CHECK_FALSE(affords(gpu("AMD Radeon RX 9070 XT (RADV GFX1201)"), ultra_hd));
    CHECK_FALSE(affords(gpu("AMD Radeon RX 7800 XT (RADV NAVI32)"), full_hd));

    constexpr VkExtent2D tiny{32, 32};
    CHECK_FALSE(estimate_preset_m(gpu("NVIDIA GeForce RTX 4090 Laptop GPU"), tiny));
    CHECK_FALSE(estimate_preset_m(gpu("AMD Radeon Graphics (RADV NAVI33)"), tiny));
    CHECK_FALSE(estimate_preset_m(gpu("NVIDIA H100", VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU), tiny));
    CHECK_FALSE(estimate_preset_m(gpu("NVIDIA H100", VK_PHYSICAL_DEVICE_TYPE_CPU), tiny));
    CHECK_FALSE(estimate_preset_m(gpu("NVIDIA H100"), {8192, 8192}));  // its features outgrow a buffer
}

}  // namespace d4r::test
