// Preset=auto, on a driver whose kernels do nothing and whose timestamps are those of another GPU.
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>
#include <fstream>
#include <thread>

#include "driver.hpp"
#include "tests/support/player.hpp"
#include "tools/gpu/disguise.hpp"

namespace d4r::ngx {
namespace {

using namespace games;
namespace fs = std::filesystem;

struct Card {
    VkPhysicalDeviceType type;
    uint32_t features;
    double whole_ms, trunk_ms;  ///< of the preset that it starts with
};

constexpr VkPhysicalDeviceType discrete = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
// The Deck is as docs/radeon.md estimates, the second about an RX 6600 at 1440p, and the third an H100.
constexpr Card deck{VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, device_feature::shader_float16, 1.1, 0.2};
constexpr Card mid_range{discrete, device_feature::shader_float16, 1.6, 0.6};
constexpr Card fast{discrete, device_feature::all, 0.516, 0.14};
constexpr Card mid_range_with_matrices{discrete, device_feature::all, 1.1, 0.4};
constexpr Card old{discrete, 0, 4, 2};
constexpr Card fast_handheld{deck.type, device_feature::all, 0.7, 0.2};

/// A player's machine, with a folder of its own for what d4r remembers.
class Machine {
public:
    explicit Machine(const Card& card) : card_(card), rig_({.features = card.features}) {
        fs::remove_all(folder);
        time(card.whole_ms, card.trunk_ms);
        VulkanLoaders loaders = FaultyDriver::loaders();
        loaders.instance = test::disguised_loader({[type = card.type](auto& gpu) { gpu.deviceType = type; }});
        rig_.restart(loaders);
    }

    void time(double whole_ms, double trunk_ms) {
        const auto ticks = [](double ms) { return static_cast<uint64_t>(ms * 1e6); };
        driver_.timestamps = {1, 2, 2 + ticks(trunk_ms), 1 + ticks(whole_ms)};
    }

    /// The presets that one feature runs over 120 frames, in order.
    std::string play(uint32_t hint = 0, Size output = BallScene{}.output) {
        std::ignore = take_log();
        Player player(rig_, {.scene = {output}, .by_hand = true});
        player.parameters().set("PerfQualityValue", 2U);
        player.parameters().set("DLSS.Hint.Render.Preset.Quality", hint);
        player.parameters().set("D4R.Device.Features", card_.features);
        REQUIRE(player.create() == Result::success);
        std::string presets(name(player.feature().preset()));
        std::ignore = take_log();
        player.draw(0);
        for (int frame = 0; frame < 120; ++frame) {
            REQUIRE(player.evaluate() == Result::success);
            // A game would go on while another thread builds, and how far is the machine's affair.
            while (is_building()) std::this_thread::yield();
            for (const std::string& line : take_log()) {
                const size_t at = line.find(", preset ");
                if (at != std::string::npos) presets += line.substr(at + 8, line.find(' ', at + 9) - at - 8);
            }
        }
        CHECK(driver_.calls_of("vkGetQueryPoolResults") + driver_.calls_of("vkWaitForFences") == 0);
        return presets;
    }

    const fs::path folder = fs::path(std::getenv("XDG_STATE_HOME")) / ("machine " + std::to_string(++count));

private:
    [[nodiscard]] static bool is_building() {
        for (const auto& task : fs::directory_iterator("/proc/self/task")) {
            std::string name;
            if (std::ifstream(task.path() / "comm") >> name && name == "d4r-build") return true;
        }
        return false;
    }

    static inline int count = 0;
    Card card_;
    Variable state_{"XDG_STATE_HOME", folder};
    FaultyDriver driver_{FaultyDriver::Kernels::hollow};
    Rig rig_;
};

}  // namespace

TEST_CASE("auto settles on the best preset within the budget, with one change at most, and stays there", "[auto]") {
    const auto [card, first_run, settled] = GENERATE(table<Card, std::string, std::string>({
        {deck, "lite", "lite"},
        {mid_range, "E", "E"},
        {fast, "E M", "M"},
        {mid_range_with_matrices, "E", "E"},
        {old, "E lite", "lite"},
        {fast_handheld, "lite E", "E"},
    }));
    Machine machine(card);
    CHECK(machine.play() == first_run);
    machine.time(GENERATE(0.01, 50.0), 0.005);
    CHECK(machine.play() == settled);
}

TEST_CASE("a hint of J or later gives M where it fits, and an earlier one never does", "[auto]") {
    Machine machine(fast);
    CHECK(machine.play(11) == "E M");
    CHECK(machine.play(13) == "M");
    CHECK(machine.play(5) == "E");
    CHECK(machine.play(6) == "F");
    machine.time(1.1, 0.4);
    CHECK(machine.play(11, {64, 40}) == "E");
}

TEST_CASE("the player's preset and budget go before the clock", "[auto]") {
    Machine machine(fast);
    for (const auto& [variable, value] : {std::pair("D4R_PRESET", "E"), {"D4R_BUDGET", "off"}, {"D4R_BUDGET", "1,5"}}) {
        const Variable setting(variable, value);
        CHECK(machine.play() == "E");
    }
    CHECK(machine.play() == "M");
    const Variable budget("D4R_BUDGET", "0.4");
    CHECK(machine.play() == "lite");
}

TEST_CASE("a speed is stored for the next run, and a damaged one is measured again", "[auto]") {
    std::string file;
    std::string text;
    {
        Machine machine(fast);
        CHECK(machine.play() == "E M");
        file = fs::directory_iterator(machine.folder / "d4r/speeds")->path().filename();
        std::getline(std::ifstream(machine.folder / "d4r/speeds" / file), text);
    }
    CHECK(file.ends_with("-coopmat-48x32"));
    CHECK(text == "1 E 516000 140000");
    for (const std::string& stored : {text, std::string("2 E 9 1"), std::string("1 E nan"), std::string("1 Q 9 1")}) {
        Machine machine(fast);
        fs::create_directories(machine.folder / "d4r/speeds");
        std::ofstream(machine.folder / "d4r/speeds" / file) << stored;
        CHECK(machine.play() == (stored == text ? "M" : "E M"));
    }
}

TEST_CASE("a software driver is not timed", "[auto]") {
    Machine machine({VK_PHYSICAL_DEVICE_TYPE_CPU, 0, 50, 20});
    CHECK(machine.play() == "E");
}

}  // namespace d4r::ngx
