#include <catch2/generators/catch_generators.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

void provoke_error(uint32_t number) {
    size_t bytes = 0;
    api().GetScratchBufferSize(Feature{number}, nullptr, &bytes);
}

Result init_with(const Rig& rig, const CommonInfo& info) {
    const VulkanDevice& vk = rig.vulkan();
    return api().Init_Ext(1, L".", vk.instance(), vk.gpu(), vk.handle(), api_version, &info);
}

}  // namespace

TEST_CASE("an error with a changing number does not flood the log", "[log]") {
    const Rig rig;
    for (uint32_t number = 100; number < 1100; ++number) provoke_error(number);
    const auto lines = take_log();
    REQUIRE(lines.size() == 201);
    CHECK(lines.back().find("the rest are left out") != std::string::npos);

    CHECK(api().ReleaseFeature(nullptr) == Result::invalid_parameter);
    CHECK(logged_once("the feature handle is null"));  // the limit hides no other error
}

TEST_CASE("D4R_PRESET forces a preset, and a mistyped one gets a warning", "[log]") {
    const Rig rig;
    const auto chosen = [&](const char* setting, Preset from_host) {
        Player player(rig, {.by_hand = true});
        player.parameters().set("D4R.Preset", static_cast<uint32_t>(from_host));
        const Variable variable("D4R_PRESET", setting);
        REQUIRE(player.create() == Result::success);
        return player.parameters().get<Preset>("D4R.Chosen.Preset");
    };
    CHECK(chosen("f", Preset::automatic) == Preset::f);
    CHECK(chosen("F", Preset::e) == Preset::e);
    CHECK(chosen("Auto", Preset::automatic) == Preset::e);
    std::ignore = take_log();
    CHECK(chosen("Q", Preset::automatic) == Preset::e);
    CHECK(take_log().front().find("D4R_PRESET=Q is none of auto, E, F") != std::string::npos);
}

TEST_CASE("the callback is not called when it is off, or after Shutdown", "[log]") {
    const Rig rig({.features = 0}, Rig::Start::bare);
    CommonInfo info = logging_info();
    REQUIRE(init_with(rig, info) == Result::success);
    REQUIRE(api().Shutdown() == Result::success);
    std::ignore = take_log();
    provoke_error(100);

    info.log_level = LogLevel::off;
    REQUIRE(init_with(rig, info) == Result::success);
    provoke_error(100);
    REQUIRE(api().Shutdown() == Result::success);
    CHECK(take_log().empty());
}

TEST_CASE("errors go to the state folder unless the callback is exclusive", "[log]") {
    const char* state = std::getenv("XDG_STATE_HOME");
    if (!state) SKIP("XDG_STATE_HOME is not set, and the user's own log is not ours to read");
    const Rig rig({.features = 0}, Rig::Start::bare);
    CommonInfo info = logging_info();
    info.log_exclusive = GENERATE(false, true);
    const uint32_t marker = std::random_device()() | 0x1000;  // the file keeps the lines of earlier runs
    REQUIRE(init_with(rig, info) == Result::success);
    provoke_error(marker);
    REQUIRE(api().Shutdown() == Result::success);

    std::stringstream text;
    text << std::ifstream(std::filesystem::path(state) / "d4r" / "d4r.log").rdbuf();
    CHECK((text.str().find("feature " + std::to_string(marker)) == std::string::npos) == info.log_exclusive);
}

}  // namespace d4r::ngx
