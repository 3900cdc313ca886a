// What the game's thread does and waits for while another prepares a change.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/generators/catch_generators.hpp>

#include "ini.hpp"
#include "tests/support/player.hpp"
#include "tools/gpu/interposer.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

struct Driver {
    template <test::FunctionName name, typename Function, typename... Arguments>
    static auto call(Function real, Arguments... arguments) {
        constexpr bool builds = name.view() == "vkCreateComputePipelines";
        constexpr bool allocates = name.view() == "vkAllocateMemory";
        if (gettid() == getpid()) {
            costs += builds || allocates ? 1 : 0;
            commands += name.view().starts_with("vkCmd") ? 1 : 0;
        } else if constexpr (builds) {
            ++background_builds;
            is_building = true;
            std::ignore = eventually([] { return !is_held; });
            const VkResult result = real(arguments...);
            is_building = false;
            return result;
        } else if constexpr (allocates) {
            if (is_full) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        return real(arguments...);
    }

    // On the game's thread.
    static inline int costs = 0;
    static inline int commands = 0;
    // On any other.
    static inline std::atomic<int> background_builds = 0;
    static inline std::atomic<bool> is_building = false;
    static inline std::atomic<bool> is_held = false;
    static inline std::atomic<bool> is_full = false;
};

/// A game that is playing with the default settings, on the Driver above.
struct Playing {
    Playing() {
        test::Interposer<Driver>::next = vkGetDeviceProcAddr;
        rig.restart({.device = test::Interposer<Driver>::get_device_proc_addr});
        REQUIRE(player->create() == Result::success);
        plain = player->advance(2, [](Frame& shot, int) { shot.values.reset = true; });
        std::ignore = take_log();
        Driver::costs = 0;
        Driver::background_builds = 0;
        Driver::is_held = false;
        Driver::is_full = false;
    }

    [[nodiscard]] Image picture() const {
        REQUIRE(player->evaluate() == Result::success);
        return player->picture();
    }

    /// Plays on until the driver is busy with the change, and keeps it so.
    void hold_change(std::string_view settings) const {
        Driver::is_held = true;
        Ini::save(settings);
        REQUIRE(eventually([&] { return picture() == plain && Driver::is_building; }));
    }

    Ini ini;
    Rig rig;
    std::unique_ptr<Player> player = std::make_unique<Player>(rig, Habits{.by_hand = true});
    Image plain;
};

std::thread free_driver_soon() {
    return std::thread([] {
        std::this_thread::sleep_for(std::chrono::milliseconds(500));
        Driver::is_held = false;
    });
}

TEST_CASE("A first create shares its pipelines with other threads", "[live]") {
    if (std::thread::hardware_concurrency() < 2) SKIP("this machine has one core");
    const Rig rig;
    test::Interposer<Driver>::next = vkGetDeviceProcAddr;
    rig.restart({.device = test::Interposer<Driver>::get_device_proc_addr});
    Driver::background_builds = 0;
    Player player(rig);
    CHECK(Driver::background_builds > 0);
    CHECK(player.advance(1).is_finite());
}

TEST_CASE_METHOD(Playing, "Frames go on while a change is prepared, and never build or allocate", "[live]") {
    hold_change(GENERATE("Preset=F", "DebugView=depth", "Indicator=on"));
    for (int frame = 0; frame < 3; ++frame) CHECK((picture() == plain));
    Driver::is_held = false;
    CHECK(eventually([&] { return picture() != plain; }));
    CHECK(Driver::costs == 0);
}

TEST_CASE_METHOD(Playing, "Sharpening takes no dispatch, pipeline or memory of its own", "[live]") {
    const auto commands_of_frames = [&] {
        Driver::commands = 0;
        REQUIRE(player->evaluate() == Result::success);
        return Driver::commands;
    };
    const int before = commands_of_frames();
    const uint64_t bytes = rig.memory_bytes();
    Driver::is_held = true;
    Ini::save("Sharpness=1");
    CHECK(eventually([&] { return picture() != plain; }));
    CHECK(commands_of_frames() == before);
    CHECK(rig.memory_bytes() == bytes);
}

TEST_CASE_METHOD(Playing, "With everything off again, a frame records what it did before", "[live]") {
    const auto commands_of_a_frame = [&] {
        Driver::commands = 0;
        std::ignore = picture();
        return Driver::commands;
    };
    const int before = commands_of_a_frame();
    Ini::save("Sharpness=1\nIndicator=on");
    CHECK(eventually([&] { return commands_of_a_frame() > before; }));
    Ini::save("");
    CHECK(eventually([&] { return commands_of_a_frame() == before; }));
}

TEST_CASE_METHOD(Playing, "A preset that does not fit is reported, and the old one stays", "[live]") {
    Driver::is_full = true;
    Ini::save("Preset=F");
    std::vector<std::string> lines;
    REQUIRE(eventually([&] { return picture() == plain && !(lines = take_log()).empty(); }));
    CHECK(lines.at(0).find("preset F cannot be used, so E stays") != std::string::npos);
    Driver::is_full = false;
    Ini::save("Preset=f");
    CHECK(eventually([&] { return picture() != plain; }));
}

TEST_CASE_METHOD(Playing, "Release waits for no change, and Shutdown for one pipeline", "[live]") {
    hold_change("Preset=F");
    player.reset();
    CHECK(Driver::is_building);
    std::thread driver = free_driver_soon();
    CHECK(rig.ngx().shutdown() == Result::success);
    CHECK_FALSE(Driver::is_building);
    CHECK(Driver::background_builds == 1);
    driver.join();
}

constexpr int clean_exit = 42;

TEST_CASE_METHOD(Playing, "exits in the middle of a change", "[.child]") {
    // This stands for the driver's own exit code.
    REQUIRE(std::atexit([] { _exit(Driver::is_building ? 1 : clean_exit); }) == 0);
    hold_change("Preset=F");
    free_driver_soon().detach();
    std::exit(0);
}

TEST_CASE("A game that exits without Shutdown finds no thread of ours in the driver", "[live]") {
    const Ini removed_afterwards;
    std::string program = client::executable_path();
    std::string tag = "[child]";
    const std::array<char*, 3> arguments{program.data(), tag.data(), nullptr};
    pid_t child = 0;
    REQUIRE(posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == clean_exit));
}

}  // namespace
}  // namespace d4r::ngx
