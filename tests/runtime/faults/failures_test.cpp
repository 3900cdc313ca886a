#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_adapters.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <set>

#include "tests/ngx_shim/game.hpp"
#include "tests/runtime/faults/driver.hpp"
#include "tests/runtime/faults/player_settings.hpp"

namespace d4r::ngx {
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

uint64_t reported_bytes(const Host& host) {
    const OwnedParameters parameters = host.capabilities();
    REQUIRE(parameters->get_pointer<ParameterCallback>(key::stats_callback)(parameters.get()) == Result::success);
    return parameters->get<uint64_t>(key::size_in_bytes).value();
}

bool is_cache_function(const std::string& function) {
    return function.find("PipelineCache") != std::string::npos;
}

/// The game's handle is then stale, until it creates again.
void release(const Game& game) {
    REQUIRE(api().ReleaseFeature(game.handle()) == Result::success);
}

/// What a first feature leaves on the device: all of it while it lives, then what the next one would share.
struct Footprint {
    FaultyDriver::Holdings live, shared;
    bool operator==(const Footprint&) const = default;
};

Footprint use_and_release(const FaultyDriver& driver, const Host& host, const Game& game) {
    REQUIRE(game.evaluate() == Result::success);
    Footprint footprint{.live = driver.holdings()};
    CHECK(reported_bytes(host) == static_cast<uint64_t>(footprint.live.at("bytes")));
    release(game);
    footprint.shared = driver.holdings();
    return footprint;
}

/// Fails each call of a first CreateFeature in turn, and gives the functions that failed.
std::set<std::string> fail_each_call(engine::Backend backend, Preset preset, const Fault& fault) {
    FaultyDriver driver(Kernels::hollow);
    const Host host(backend);
    FaultyDriver::restart(host);
    Game game(host);
    game.parameters().set(key::preset, preset);
    game.parameters().set(key::device_features, backend == engine::Backend::coopmat ? device_feature::all : 0);
    game.draw();
    REQUIRE(game.create() == Result::success);
    const Footprint healthy = use_and_release(driver, host, game);

    std::set<std::string> functions;
    for (int calls = 0;; ++calls) {
        FaultyDriver::restart(host);
        REQUIRE(driver.holdings().empty());
        driver.fail_after(calls, fault.given);
        const Result result = game.create();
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
            REQUIRE(game.handle() == nullptr);
            REQUIRE(logged_once(fault.logged));
            if (is_lost) continue;  // for good
            REQUIRE(game.create() == Result::success);
        }
        REQUIRE(use_and_release(driver, host, game) == healthy);
    }
}

}  // namespace

TEST_CASE("each call of a first create may fail: the right result, no leak, and the next create works", "[failures]") {
    // The presets that have code of their own, and the backend that has the most pipelines.
    const Preset preset = GENERATE(
        filter([](Preset one) { return one != Preset::automatic && one != Preset::f; }, from_range(all_presets)));
    const std::set<std::string> functions = fail_each_call(engine::Backend::coopmat, preset, no_memory);
    for (const char* function : {"vkAllocateMemory", "vkMapMemory", "vkBindImageMemory", "vkCreateImageView",
                                 "vkAllocateDescriptorSets", "vkCreateShaderModule", "vkCreateComputePipelines"}) {
        CHECK(functions.contains(function));
    }
}

TEST_CASE("each call of a create with sharpening and the indicator may fail", "[failures]") {
    const Variable sharpness("D4R_SHARPNESS", "0.5");
    const Variable indicator("D4R_INDICATOR", "on");
    CHECK(fail_each_call(engine::Backend::fp32, Preset::lite, no_memory).contains("vkCreateQueryPool"));
}

TEST_CASE("the device may be lost at each call of a create, and Shutdown frees everything", "[failures]") {
    CHECK(fail_each_call(engine::Backend::fp32, Preset::lite, lost).contains("vkCreateComputePipelines"));
}

TEST_CASE("a failed create takes nothing from a feature that is running", "[failures]") {
    FaultyDriver driver(Kernels::real);
    const Host host;
    FaultyDriver::restart(host);
    const Picture expected = Game(host).play(2);

    Game running(host);
    std::ignore = running.play(1);
    const FaultyDriver::Holdings before = driver.holdings();
    Game second(host);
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
    CHECK(difference(running.play(1), expected) == 0);
    CHECK(difference(second.play(2), expected) == 0);
}

TEST_CASE("a second create makes one allocation and builds no pipeline, and a frame does neither", "[failures]") {
    const FaultyDriver driver(Kernels::hollow);
    const Host host;
    FaultyDriver::restart(host);
    Game game(host);
    game.parameters().set(key::preset, Preset::e);
    REQUIRE(game.create() == Result::success);
    release(game);
    const int allocations = driver.calls_of("vkAllocateMemory");
    const int pipelines = driver.calls_of("vkCreateComputePipelines");
    REQUIRE(game.create() == Result::success);
    std::ignore = game.play(3);
    CHECK(driver.calls_of("vkAllocateMemory") == allocations + 1);
    CHECK(driver.calls_of("vkCreateComputePipelines") == pipelines);
}

TEST_CASE("a frame that finds no memory for its descriptors records nothing, and the next one works", "[failures]") {
    FaultyDriver driver(Kernels::hollow);
    const Host host;
    FaultyDriver::restart(host);
    Game game(host);
    REQUIRE(game.create() == Result::success);
    game.draw();
    std::ignore = take_log();

    driver.fail_after(GENERATE(0, 1), no_memory.given);  // the pool, then its sets
    host.gpu().run([&](const engine::vk::Commands& commands) {
        const auto evaluate = [&] {
            return api().EvaluateFeature(commands.handle(), game.handle(), &game.parameters(), nullptr);
        };
        Result result = Result::success;
        FaultyDriver::Holdings before;
        for (int pending = 0; pending < 100 && result == Result::success; ++pending) {
            before = driver.holdings();
            result = evaluate();
        }
        CHECK(result == no_memory.expected);
        CHECK(logged_once(no_memory.logged));
        CHECK(driver.holdings() == before);
        CHECK(evaluate() == Result::success);
    });
}

TEST_CASE("a game that loses its device mid-frame can release, shut down and go on with a new one", "[failures]") {
    FaultyDriver driver(Kernels::real);
    Picture expected;
    {
        const Host host;
        FaultyDriver::restart(host);
        Game game(host);
        expected = game.play(2);

        driver.fail_after(0, lost.given);
        // Recording cannot tell that the device is lost. These frames never run.
        host.gpu().discard(host.gpu().record([&](const engine::vk::Commands& commands) {
            CHECK(api().EvaluateFeature(commands.handle(), game.handle(), &game.parameters(), nullptr) ==
                  Result::success);
        }));
        release(game);
        CHECK(game.create() == lost.expected);
        CHECK(api().Shutdown1(host.device()) == Result::success);
        CHECK(driver.holdings().empty());
        CHECK(driver.heal());
    }
    const Host host;
    CHECK(difference(Game(host).play(2), expected) == 0);
}

}  // namespace d4r::ngx
