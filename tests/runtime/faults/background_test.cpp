// The library's own threads: the one that writes a capture, and those that follow the settings.
#include <catch2/generators/catch_generators.hpp>

#include <thread>

#include "tests/runtime/faults/driver.hpp"
#include "tests/runtime/faults/player_settings.hpp"
#include "tests/support/player.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

/// Plays frames, which must all succeed, until a line with this text is logged. False if none is within minutes.
bool play_until_logged(const Player& player, std::string_view text) {
    for (int frame = 0; frame < 5000; ++frame) {
        REQUIRE(player.evaluate() == Result::success);
        for (const std::string& line : take_log()) {
            if (line.find(text) != std::string::npos) return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return false;
}

}  // namespace

TEST_CASE("each call that a capture makes may fail, and costs the game no frame", "[failures][threads]") {
    const TemporaryPath folder;
    const Variable capture("D4R_CAPTURE", folder.path);
    const Variable frames("D4R_CAPTURE_FRAMES", "2");
    FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Rig rig;
    Player player(rig, {.by_hand = true});
    player.parameters().set(key::preset, Preset::lite);
    player.draw(0);
    int calls = 0;
    for (;; ++calls) {
        CAPTURE(calls);
        rig.restart(FaultyDriver::loaders());
        REQUIRE(driver.holdings().empty());
        REQUIRE(player.create() == Result::success);
        driver.fail_after(calls, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        for (int frame = 0; frame < 3; ++frame) REQUIRE(player.evaluate() == Result::success);
        if (!driver.heal()) break;
    }
    CHECK(calls > 5);
}

TEST_CASE("a preset that fails to build beside the game leaves the old one running", "[failures][threads]") {
    const Variable no_cache("D4R_PIPELINE_CACHE", "off");  // whose failures are not the build's
    const SettingsFile file;
    FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Rig rig;
    rig.restart(FaultyDriver::loaders());
    file.write("Preset = lite\n");
    Player player(rig, {.by_hand = true});
    REQUIRE(player.create() == Result::success);
    player.draw(0);

    driver.fail_after(GENERATE(0, 20, 50), VK_ERROR_OUT_OF_DEVICE_MEMORY);
    file.write("Preset = E\n");
    REQUIRE(play_until_logged(player, "preset E cannot be used"));
    CHECK(driver.heal());

    file.write("Preset = M\nSharpness = 0.5\nIndicator = on\n");
    REQUIRE(play_until_logged(player, "preset M"));
    REQUIRE(player.evaluate() == Result::success);
    CHECK(rig.ngx().shutdown() == Result::success);
    CHECK(driver.holdings().empty());
}

TEST_CASE("a game may create, release and shut down while a preset is being built", "[threads]") {
    const SettingsFile file;
    const FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Rig rig;
    rig.restart(FaultyDriver::loaders());
    Player player(rig, {.by_hand = true});
    Player other(rig, {.by_hand = true});
    other.parameters().set(key::preset, Preset::e);
    REQUIRE(player.create() == Result::success);
    player.draw(0);

    const int pipelines = driver.calls_of("vkCreateComputePipelines");
    file.write("Preset = M\n");
    for (int frame = 0; frame < 100'000 && driver.calls_of("vkCreateComputePipelines") == pipelines; ++frame) {
        REQUIRE(player.evaluate() == Result::success);
    }
    CHECK(driver.calls_of("vkCreateComputePipelines") > pipelines);
    if (GENERATE(false, true)) {
        REQUIRE(other.create() == Result::success);
        REQUIRE(api().ReleaseFeature(player.handle()) == Result::success);
    }
    CHECK(rig.ngx().shutdown() == Result::success);
    CHECK(driver.holdings().empty());
}

}  // namespace d4r::ngx
