// Creating, refusing and releasing features.
#include <catch2/generators/catch_generators.hpp>

#include <atomic>
#include <thread>

#include "tests/ngx_shim/game.hpp"

namespace d4r::ngx {
namespace {

uint64_t memory_in_use(const Host& host) {
    const auto p = host.capabilities();
    REQUIRE(p->get_pointer<ParameterCallback>("DLSSGetStatsCallback")(p.get()) == Result::success);
    CHECK(p->get<uint32_t>("#\x44") == 40U);
    return p->get<uint64_t>("SizeInBytes").value();
}

}  // namespace

TEST_CASE("a bad creation gives its result, one line and no handle", "[lifetime]") {
    const Host host;
    const auto refused = [&](const char* key, uint32_t value, Result expected, const char* words) {
        CAPTURE(key, value);
        Game game(host);
        game.parameters().set(key, value);
        CHECK(game.create() == expected);
        CHECK(logged_once(words));
        CHECK(game.handle() == nullptr);
    };
    refused("OutWidth", 8193, Result::invalid_parameter, "8193x48");
    refused("OutHeight", 31, Result::invalid_parameter, "80x31");
    refused("Width", 0, Result::invalid_parameter, "0x24");
    refused("Height", 49, Result::invalid_parameter, "40x49");
    refused("D4R.Preset", 99, Result::unsupported_parameter, "D4R.Preset 99");
    refused("D4R.Backend", 99, Result::unsupported_parameter, "D4R.Backend 99");
    refused("D4R.Backend", 2, Result::unsupported_parameter, "the fp16 backend needs");

    Handle* handle = nullptr;
    CHECK(api().CreateFeature(nullptr, Feature::super_sampling, new_parameters().get(), &handle) ==
          Result::invalid_parameter);
    CHECK(logged_once("Width is not set"));
    CHECK(memory_in_use(host) == 0);
}

TEST_CASE("the backend follows the features that the host vouches for", "[lifetime]") {
    const auto [enabled, bits, expected] = GENERATE(table<engine::Backend, uint32_t, Backend>({
        {engine::Backend::fp32, 0, Backend::fp32},
        {engine::Backend::fp16, device_feature::shader_float16, Backend::fp16},
        {engine::Backend::coopmat, device_feature::all, Backend::coopmat},
    }));
    const Host host(enabled);
    Game game(host);
    Parameters& p = game.parameters();
    p.set("D4R.Device.Features", bits);
    p.set("DLSS.Hint.Render.Preset.Performance", 15);
    REQUIRE(game.create() == Result::success);
    CHECK(logged_once("backend " + std::string(name(expected))));
    CHECK(p.get<Backend>("D4R.Chosen.Backend") == expected);
    // Lavapipe is no GPU for M, whatever the game hints.
    CHECK(p.get<Preset>("D4R.Chosen.Preset") == Preset::e);
    const Picture picture = game.play(4);
    CHECK(difference(picture, game.truth()) < faithful);

    Game slower(host);
    slower.parameters().set("D4R.Device.Features", bits);
    slower.parameters().set("D4R.Backend", Backend::fp32);
    REQUIRE(slower.create() == Result::success);
    CHECK(slower.parameters().get<Backend>("D4R.Chosen.Backend") == Backend::fp32);
}

TEST_CASE("the preset follows the user, then the ratio, then the hint for the game's mode", "[lifetime]") {
    const Host host;
    using Settings = std::initializer_list<std::pair<const char*, uint32_t>>;
    const auto chooses = [&](Preset expected, const std::string& reason, Settings settings) {
        CAPTURE(reason);
        Game game(host);
        for (const auto& [key, value] : settings) game.parameters().set(key, value);
        REQUIRE(game.create() == Result::success);
        CHECK(game.parameters().get<Preset>("D4R.Chosen.Preset") == expected);
        CHECK(logged_once("preset " + std::string(name(expected)) + " (" + reason));
    };
    const char* const hint = "DLSS.Hint.Render.Preset.Quality";
    chooses(Preset::f, "native size", {{"Width", 79}, {"Height", 47}});
    chooses(Preset::f, "a ratio of about 3", {{"Width", 27}, {"Height", 16}});
    chooses(Preset::f, "the game's hint", {{"PerfQualityValue", 2}, {hint, 6}});
    chooses(Preset::e, "the default", {{"PerfQualityValue", 1}, {hint, 6}});
    chooses(Preset::e, "the game hints at M, which is too slow without coopmat", {{"PerfQualityValue", 2}, {hint, 10}});
    chooses(Preset::m, "asked for", {{"D4R.Preset", 13}});
    chooses(Preset::e, "asked for", {{"Width", 80}, {"Height", 48}, {"D4R.Preset", 5}});
    chooses(Preset::f, "asked for", {{"D4R.Preset", 6}});
}

TEST_CASE("a bad frame is refused with one line, and costs no history", "[lifetime]") {
    const Host host;
    const Picture undisturbed = Game(host).play(4);
    Game game(host);
    game.play(2);
    std::ignore = take_log();

    const auto refused = [&]<typename T>(const char* key, T value, T good, Result expected, const char* words) {
        CAPTURE(key);
        game.parameters().set(key, value);
        CHECK(game.evaluate() == expected);
        CHECK(game.evaluate() == expected);
        CHECK(logged_once(words));
        game.parameters().set(key, good);
    };
    using vulkan::Resource;
    Resource* const absent = nullptr;
    Resource buffer = game.depth.resource;
    buffer.kind = Resource::Kind::buffer;
    Resource read_only = game.output.resource;
    read_only.writable = false;
    Resource small = game.colour.resource;
    small.width = 39;

    refused("Color", absent, &game.colour.resource, Result::missing_input, "Color");
    refused("Depth", absent, &game.depth.resource, Result::missing_input, "Depth");
    refused("MotionVectors", absent, &game.motion.resource, Result::missing_input, "MotionVectors");
    refused("Output", absent, &game.output.resource, Result::missing_input, "Output");
    refused("Depth", &buffer, &game.depth.resource, Result::invalid_parameter, "not an image");
    refused("Output", &read_only, &game.output.resource, Result::rw_flag_missing, "storage");
    refused("Color", &game.output.resource, &game.colour.resource, Result::invalid_parameter, "same image");
    refused("Color", &small, &game.colour.resource, Result::invalid_parameter, "colour");
    refused(key::render_size.x, 81, 40, Result::invalid_parameter, "81x24");
    refused(key::depth_base.x, -1, 0, Result::invalid_parameter, "Depth.Subrect.Base.X");
    refused(key::motion_base.y, INT32_MAX, 0, Result::invalid_parameter, "motion");
    refused(key::output_base.x, 1, 0, Result::invalid_parameter, "output");
    CHECK(api().EvaluateFeature(nullptr, game.handle(), &game.parameters(), nullptr) == Result::invalid_parameter);

    CHECK(difference(game.play(2), undisturbed) == 0);
}

TEST_CASE("a stale handle is an error, and never another feature", "[lifetime]") {
    const Host host;
    Game first(host);
    first.play(1);
    CHECK(api().ReleaseFeature(first.handle()) == Result::success);

    Game second(host);
    second.play(1);
    CHECK(api().ReleaseFeature(first.handle()) == Result::feature_not_found);
    CHECK(first.evaluate() == Result::feature_not_found);
    CHECK(api().ReleaseFeature(nullptr) == Result::invalid_parameter);

    CHECK(host.init() == Result::success);
    CHECK(second.evaluate() == Result::success);
    CHECK(memory_in_use(host) > 0);

    // Validation reports it if Shutdown leaves the unreleased feature behind.
    CHECK(api().Shutdown1(host.device()) == Result::success);
    CHECK(Game(host).create() == Result::not_initialized);
    CHECK(host.init() == Result::success);
    CHECK(second.evaluate() == Result::feature_not_found);
    CHECK(memory_in_use(host) == 0);
}

TEST_CASE("two devices work side by side, from two threads", "[lifetime]") {
    const Host one;
    const Host two;
    Game first(one);
    Game second(two);
    std::atomic<int> failures = 0;
    const auto play = [&](Game& game) {
        failures += failed(game.create());
        for (int frame = 0; frame < 3; ++frame) {
            game.draw();
            failures += failed(game.evaluate());
        }
    };
    {
        const std::jthread other([&] { play(first); });
        play(second);
    }
    CHECK(failures == 0);
    CHECK(difference(first.output.read(), second.output.read()) == 0);

    CHECK(api().Shutdown1(one.device()) == Result::success);
    CHECK(first.evaluate() == Result::feature_not_found);
    CHECK(second.evaluate() == Result::success);
}

TEST_CASE("of threads that release one feature, exactly one succeeds", "[lifetime]") {
    const Host host;
    Game game(host);
    REQUIRE(game.create() == Result::success);
    std::atomic<int> released = 0;
    {
        std::array<std::jthread, 4> threads;
        for (auto& thread : threads) {
            thread = std::jthread([&] { released += api().ReleaseFeature(game.handle()) == Result::success; });
        }
    }
    CHECK(released == 1);
}

}  // namespace d4r::ngx
