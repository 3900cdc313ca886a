// The library's own threads: the one that writes a capture, and those that follow the settings.
#include <catch2/generators/catch_generators.hpp>

#include <thread>

#include "tests/ngx_shim/game.hpp"
#include "tests/runtime/faults/driver.hpp"
#include "tests/runtime/faults/player_settings.hpp"

namespace d4r::ngx {
namespace {

/// Plays frames, which must all succeed, until a line with this text is logged. False if none is within minutes.
bool play_until_logged(const Game& game, std::string_view text) {
    for (int frame = 0; frame < 5000; ++frame) {
        REQUIRE(game.evaluate() == Result::success);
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
    const Host host;
    Game game(host);
    game.parameters().set(key::preset, Preset::lite);
    game.draw();
    int calls = 0;
    for (;; ++calls) {
        CAPTURE(calls);
        FaultyDriver::restart(host);
        REQUIRE(driver.holdings().empty());
        REQUIRE(game.create() == Result::success);
        driver.fail_after(calls, VK_ERROR_OUT_OF_DEVICE_MEMORY);
        for (int frame = 0; frame < 3; ++frame) REQUIRE(game.evaluate() == Result::success);
        if (!driver.heal()) break;
    }
    CHECK(calls > 5);
}

TEST_CASE("a preset that fails to build beside the game leaves the old one running", "[failures][threads]") {
    const Variable no_cache("D4R_PIPELINE_CACHE", "off");  // whose failures are not the build's
    const SettingsFile file;
    FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Host host;
    FaultyDriver::restart(host);
    file.write("Preset = lite\n");
    Game game(host);
    REQUIRE(game.create() == Result::success);
    game.draw();

    driver.fail_after(GENERATE(0, 20, 50), VK_ERROR_OUT_OF_DEVICE_MEMORY);
    file.write("Preset = E\n");
    REQUIRE(play_until_logged(game, "preset E cannot be used"));
    CHECK(driver.heal());

    file.write("Preset = M\nSharpness = 0.5\nIndicator = on\n");
    REQUIRE(play_until_logged(game, "preset M"));
    REQUIRE(game.evaluate() == Result::success);
    CHECK(api().Shutdown1(host.device()) == Result::success);
    CHECK(driver.holdings().empty());
}

TEST_CASE("a game may create, release and shut down while a preset is being built", "[threads]") {
    const SettingsFile file;
    const FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Host host;
    FaultyDriver::restart(host);
    Game game(host);
    Game other(host);
    other.parameters().set(key::preset, Preset::e);
    REQUIRE(game.create() == Result::success);
    game.draw();

    const int pipelines = driver.calls_of("vkCreateComputePipelines");
    file.write("Preset = M\n");
    for (int frame = 0; frame < 100'000 && driver.calls_of("vkCreateComputePipelines") == pipelines; ++frame) {
        REQUIRE(game.evaluate() == Result::success);
    }
    CHECK(driver.calls_of("vkCreateComputePipelines") > pipelines);
    if (GENERATE(false, true)) {
        REQUIRE(other.create() == Result::success);
        REQUIRE(api().ReleaseFeature(game.handle()) == Result::success);
    }
    CHECK(api().Shutdown1(host.device()) == Result::success);
    CHECK(driver.holdings().empty());
}

}  // namespace d4r::ngx
