#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_adapters.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <set>

#include "tests/runtime/faults/driver.hpp"
#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

using Kernels = FaultyDriver::Kernels;

struct Fault {
    VkResult given;
    Result expected;
    const char* logged;
};

constexpr Fault no_memory{VK_ERROR_OUT_OF_DEVICE_MEMORY, Result::out_of_gpu_memory, "out of memory"};
constexpr Fault lost{VK_ERROR_DEVICE_LOST, Result::platform_error, "the device is lost"};
constexpr std::array faults{no_memory, lost,
                            Fault{VK_ERROR_OUT_OF_HOST_MEMORY, Result::out_of_gpu_memory, "out of memory"},
                            Fault{VK_ERROR_FRAGMENTED_POOL, Result::out_of_gpu_memory, "out of memory"},
                            Fault{VK_ERROR_UNKNOWN, Result::platform_error, "Vulkan error -13"}};

bool is_cache_function(const std::string& function) {
    return function.find("PipelineCache") != std::string::npos;
}

/// The game's handle is then stale, until it creates again.
void release(const Player& player) {
    REQUIRE(api().ReleaseFeature(player.handle()) == Result::success);
}

/// What a first feature leaves on the device: all of it while it lives, then what the next one would share.
struct Footprint {
    FaultyDriver::Holdings live, shared;
    bool operator==(const Footprint&) const = default;
};

Footprint use_and_release(const FaultyDriver& driver, const Rig& rig, const Player& player) {
    REQUIRE(player.evaluate() == Result::success);
    Footprint footprint{.live = driver.holdings()};
    CHECK(rig.memory_bytes() == static_cast<uint64_t>(footprint.live.at("bytes")));
    release(player);
    footprint.shared = driver.holdings();
    return footprint;
}

/// Fails each call of a first CreateFeature in turn, and gives the functions that failed.
std::set<std::string> fail_each_call(uint32_t features, Preset preset, const Fault& fault) {
    FaultyDriver driver(Kernels::hollow);
    const Rig rig({.features = features});
    rig.restart(FaultyDriver::loaders());
    Player player(rig, {.by_hand = true});
    player.parameters().set(key::preset, preset);
    player.draw(0);
    REQUIRE(player.create() == Result::success);
    const Footprint healthy = use_and_release(driver, rig, player);

    std::set<std::string> functions;
    for (int calls = 0;; ++calls) {
        rig.restart(FaultyDriver::loaders());
        REQUIRE(driver.holdings().empty());
        driver.fail_after(calls, fault.given);
        const Result result = player.create();
        const std::optional<std::string> function = driver.heal();
        if (!function) return functions;
        CAPTURE(name(preset), calls, *function);
        functions.insert(*function);
        const bool is_lost = fault.given == VK_ERROR_DEVICE_LOST;
        if (is_cache_function(*function)) {
            if (is_lost) continue;  // which the next call sees, if there is one
            REQUIRE(result == Result::success);
        } else {
            REQUIRE(result == fault.expected);
            REQUIRE(player.handle() == nullptr);
            REQUIRE(logged_once(fault.logged));
            if (is_lost) continue;  // for good
            REQUIRE(player.create() == Result::success);
        }
        REQUIRE(use_and_release(driver, rig, player) == healthy);
    }
}

}  // namespace

TEST_CASE("each call of a first create may fail: the right result, no leak, and the next create works", "[failures]") {
    // The presets that have code of their own, and the backend that has the most pipelines.
    const Preset preset = GENERATE(
        filter([](Preset one) { return one != Preset::automatic && one != Preset::f; }, from_range(all_presets)));
    const std::set<std::string> functions = fail_each_call(device_feature::all, preset, no_memory);
    for (const char* function : {"vkAllocateMemory", "vkMapMemory", "vkBindImageMemory", "vkCreateImageView",
                                 "vkAllocateDescriptorSets", "vkCreateShaderModule", "vkCreateComputePipelines"}) {
        CHECK(functions.contains(function));
    }
}

TEST_CASE("each call of a create with a view and the indicator may fail", "[failures]") {
    const Variable view("D4R_DEBUG_VIEW", "motion");
    const Variable indicator("D4R_INDICATOR", "on");
    CHECK(fail_each_call(0, Preset::lite, no_memory).contains("vkCreateQueryPool"));
}

TEST_CASE("the device may be lost at each call of a create, and Shutdown frees everything", "[failures]") {
    CHECK(fail_each_call(0, Preset::lite, lost).contains("vkCreateComputePipelines"));
}

TEST_CASE("a failed create takes nothing from a feature that is running", "[failures]") {
    FaultyDriver driver(Kernels::real);
    const Rig rig;
    rig.restart(FaultyDriver::loaders());
    const Image expected = Player(rig).advance(2);

    Player running(rig);
    running.advance(1);
    const FaultyDriver::Holdings before = driver.holdings();
    Player second(rig, {.by_hand = true});
    int calls = 0;
    for (;; ++calls) {
        const Fault& fault = faults.at(calls % faults.size());
        driver.fail_after(calls, fault.given);
        const Result result = second.create();
        if (!driver.heal()) break;
        REQUIRE(result == fault.expected);
        REQUIRE(driver.holdings() == before);
    }
    CHECK(calls > 20);
    CHECK(difference(running.advance(1), expected) == 0);
    CHECK(difference(second.advance(2), expected) == 0);
}

TEST_CASE("a second create makes one allocation and builds no pipeline, and a frame does neither", "[failures]") {
    const FaultyDriver driver(Kernels::hollow);
    const Rig rig;
    rig.restart(FaultyDriver::loaders());
    Player player(rig, {.by_hand = true});
    player.parameters().set(key::preset, Preset::e);
    REQUIRE(player.create() == Result::success);
    release(player);
    const int allocations = driver.calls_of("vkAllocateMemory");
    const int pipelines = driver.calls_of("vkCreateComputePipelines");
    REQUIRE(player.create() == Result::success);
    player.advance(3);
    CHECK(driver.calls_of("vkAllocateMemory") == allocations + 1);
    CHECK(driver.calls_of("vkCreateComputePipelines") == pipelines);
}

TEST_CASE("a frame that finds no memory for its descriptors records nothing, and the next one works", "[failures]") {
    FaultyDriver driver(Kernels::hollow);
    const Rig rig;
    rig.restart(FaultyDriver::loaders());
    Player player(rig, {.by_hand = true});
    REQUIRE(player.create() == Result::success);
    player.draw(0);
    std::ignore = take_log();

    driver.fail_after(GENERATE(0, 1), no_memory.given);  // the pool, then its sets
    rig.device().run([&](void* commands) {
        Result result = Result::success;
        FaultyDriver::Holdings before;
        for (int pending = 0; pending < 100 && result == Result::success; ++pending) {
            before = driver.holdings();
            result = player.record(commands);
        }
        CHECK(result == no_memory.expected);
        CHECK(logged_once(no_memory.logged));
        CHECK(driver.holdings() == before);
        CHECK(player.record(commands) == Result::success);
    });
}

TEST_CASE("a game that loses its device mid-frame can release, shut down and go on with a new one", "[failures]") {
    FaultyDriver driver(Kernels::real);
    Image expected;
    {
        const Rig rig;
        rig.restart(FaultyDriver::loaders());
        Player player(rig, {.by_hand = true});
        REQUIRE(player.create() == Result::success);
        expected = player.advance(2);

        driver.fail_after(0, lost.given);
        // Recording cannot tell that the device is lost. These frames never run.
        VulkanCommands(rig.vulkan()).record([&](VkCommandBuffer commands) {
            CHECK(player.record(commands) == Result::success);
        });
        release(player);
        CHECK(player.create() == lost.expected);
        CHECK(rig.ngx().shutdown() == Result::success);
        CHECK(driver.holdings().empty());
        CHECK(driver.heal());
    }
    const Rig rig;
    CHECK(difference(Player(rig).advance(2), expected) == 0);
}

}  // namespace d4r::ngx
