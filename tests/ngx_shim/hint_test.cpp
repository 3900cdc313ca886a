// Preset M from a game's hint, with the test's GPU under the name and the type of another.
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <string_view>

#include "tests/support/player.hpp"

namespace d4r::ngx {

using namespace games;

TEST_CASE("a hint of J or later gives M only on a GPU that affords it", "[hint]") {
    struct Case {
        std::string_view gpu;
        Size output;
        uint32_t hint;
        Preset preset;
        std::string reason;
    };
    const Case row = GENERATE(values<Case>({
        {"NVIDIA GeForce RTX 4090", {80, 48}, 10, Preset::m, "the game's hint; it should take about"},
        {"AMD Radeon RX 9070 XT (RADV GFX1201)", {80, 48}, 13, Preset::m, "the game's hint; it should take about"},
        {"NVIDIA GeForce RTX 4090", {80, 48}, 5, Preset::e, "the default"},
        {"AMD Radeon RX 7800 XT (RADV NAVI32)", {1920, 1080}, 11, Preset::e, "the game hints at M, which would take"},
        {"AMD Radeon RX 7600 (RADV NAVI33)", {80, 48}, 11, Preset::e, "the game hints at M, but this GPU is not known"},
    }));
    CAPTURE(row.gpu, row.hint);
    const Rig rig({.features = device_feature::all});
    rig.restart({.instance = disguised_loader([&](VkPhysicalDeviceProperties& properties) {
                     properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
                     std::ranges::fill(properties.deviceName, '\0');
                     std::ranges::copy(row.gpu, std::begin(properties.deviceName));
                 })});

    Player player(rig,
                  {.scene = {row.output}, .render = {row.output.width / 2, row.output.height / 2}, .by_hand = true});
    player.parameters().set("PerfQualityValue", 2U);
    player.parameters().set("DLSS.Hint.Render.Preset.Quality", row.hint);
    player.parameters().set("D4R.Device.Features", device_feature::all);
    REQUIRE(player.create() == Result::success);
    CHECK(player.parameters().get<Preset>("D4R.Chosen.Preset") == row.preset);
    CHECK(logged_once("preset " + std::string(name(row.preset)) + " (" + row.reason));
}

}  // namespace d4r::ngx
