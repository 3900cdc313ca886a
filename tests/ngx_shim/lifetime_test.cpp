// Creating, refusing and releasing features.
#include <catch2/generators/catch_generators.hpp>

#include <atomic>
#include <thread>

#include "tests/support/player.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

uint64_t memory_in_use(const Rig& rig) {
    const auto p = rig.ngx().capabilities();
    REQUIRE(p->get_pointer<ParameterCallback>("DLSSGetStatsCallback")(p.get()) == Result::success);
    CHECK(p->get<uint32_t>("#\x44") == 40U);
    return p->get<uint64_t>("SizeInBytes").value();
}

}  // namespace

TEST_CASE("a bad creation gives its result, one line and no handle", "[lifetime]") {
    const Rig rig;
    const auto refused = [&](const char* key, uint32_t value, Result expected, const char* words) {
        CAPTURE(key, value);
        Player player(rig, {.by_hand = true});
        player.parameters().set(key, value);
        CHECK(player.create() == expected);
        CHECK(logged_once(words));
        CHECK(player.handle() == nullptr);
    };
    refused("OutWidth", 8193, Result::invalid_parameter, "8193x32");
    refused("OutHeight", 31, Result::invalid_parameter, "48x31");
    refused("Width", 0, Result::invalid_parameter, "0x16");
    refused("Height", 33, Result::invalid_parameter, "24x33");
    refused("D4R.Preset", 99, Result::unsupported_parameter, "D4R.Preset 99");
    refused("D4R.Backend", 99, Result::unsupported_parameter, "D4R.Backend 99");
    refused("D4R.Backend", 2, Result::unsupported_parameter, "the fp16 backend needs");

    Handle* handle = nullptr;
    CHECK(api().CreateFeature(nullptr, Feature::super_sampling, new_parameters().get(), &handle) ==
          Result::invalid_parameter);
    CHECK(logged_once("Width is not set"));
    CHECK(memory_in_use(rig) == 0);
}

TEST_CASE("the backend follows the features that the host vouches for", "[lifetime]") {
    const auto [bits, expected] = GENERATE(table<uint32_t, Backend>({
        {0, Backend::fp32},
        {device_feature::shader_float16, Backend::fp16},
        {device_feature::all, Backend::coopmat},
    }));
    const Rig rig({.features = bits});
    Player player(rig, {.scene = smooth_scene, .by_hand = true});
    Parameters& p = player.parameters();
    p.set("D4R.Device.Features", bits);
    p.set("DLSS.Hint.Render.Preset.Performance", 15);
    REQUIRE(player.create() == Result::success);
    CHECK(logged_once("backend " + std::string(name(expected))));
    CHECK(p.get<Backend>("D4R.Chosen.Backend") == expected);
    // Lavapipe is no GPU for M, whatever the game hints.
    CHECK(p.get<Preset>("D4R.Chosen.Preset") == Preset::e);
    const Image picture = player.advance(4);
    CHECK(difference(picture, player.truth()) < faithful);

    Player slower(rig, {.by_hand = true});
    slower.parameters().set("D4R.Device.Features", bits);
    slower.parameters().set("D4R.Backend", Backend::fp32);
    REQUIRE(slower.create() == Result::success);
    CHECK(slower.parameters().get<Backend>("D4R.Chosen.Backend") == Backend::fp32);
}

TEST_CASE("the preset follows the user, then the ratio, then the hint for the game's mode", "[lifetime]") {
    const Rig rig;
    using Settings = std::initializer_list<std::pair<const char*, uint32_t>>;
    const auto chooses = [&](Preset expected, const std::string& reason, Settings settings) {
        CAPTURE(reason);
        Player player(rig, {.by_hand = true});
        for (const auto& [key, value] : settings) player.parameters().set(key, value);
        REQUIRE(player.create() == Result::success);
        CHECK(player.parameters().get<Preset>("D4R.Chosen.Preset") == expected);
        CHECK(logged_once("preset " + std::string(name(expected)) + " (" + reason));
    };
    const char* const hint = "DLSS.Hint.Render.Preset.Quality";
    chooses(Preset::f, "native size", {{"Width", 47}, {"Height", 31}});
    chooses(Preset::f, "a ratio of about 3", {{"Width", 16}, {"Height", 11}});
    chooses(Preset::f, "the game's hint", {{"PerfQualityValue", 2}, {hint, 6}});
    chooses(Preset::e, "the default", {{"PerfQualityValue", 1}, {hint, 6}});
    chooses(Preset::e, "the game hints at M, which is too slow without coopmat", {{"PerfQualityValue", 2}, {hint, 10}});
    chooses(Preset::m, "asked for", {{"D4R.Preset", 13}});
    chooses(Preset::e, "asked for", {{"Width", 48}, {"Height", 32}, {"D4R.Preset", 5}});
    chooses(Preset::f, "asked for", {{"D4R.Preset", 6}});
}

TEST_CASE("a bad frame is refused with one line, and costs no history", "[lifetime]") {
    const Rig rig;
    const Image undisturbed = Player(rig).advance(4);
    Player player(rig, {.by_hand = true});
    player.parameters().set(key::enable_output_subrects, 1);
    REQUIRE(player.create() == Result::success);
    player.advance(2);
    std::ignore = take_log();

    const auto refused = [&]<typename T>(const char* key, T value, T good, Result expected, const char* words) {
        CAPTURE(key);
        player.parameters().set(key, value);
        CHECK(player.evaluate() == expected);
        CHECK(player.evaluate() == expected);
        CHECK(logged_once(words));
        player.parameters().set(key, good);
    };
    using vulkan::Resource;
    Resource* const absent = nullptr;
    const auto bound = [&](const char* key) { return player.parameters().get_pointer<Resource*>(key); };
    Resource* const colour = bound("Color");
    Resource* const depth = bound("Depth");
    Resource* const output = bound("Output");
    Resource buffer = *depth;
    buffer.kind = Resource::Kind::buffer;
    Resource read_only = *output;
    read_only.writable = false;
    Resource small = *colour;
    small.width = 23;

    refused("Color", absent, colour, Result::missing_input, "Color");
    refused("Depth", absent, depth, Result::missing_input, "Depth");
    refused("MotionVectors", absent, bound("MotionVectors"), Result::missing_input, "MotionVectors");
    refused("Output", absent, output, Result::missing_input, "Output");
    refused("Depth", &buffer, depth, Result::invalid_parameter, "not an image");
    refused("Output", &read_only, output, Result::rw_flag_missing, "storage");
    refused("Color", output, colour, Result::invalid_parameter, "same image");
    refused("Color", &small, colour, Result::invalid_parameter, "colour");
    refused(key::render_size.x, 49, 24, Result::invalid_parameter, "49x16");
    refused(key::depth_base.x, -1, 0, Result::invalid_parameter, "Depth.Subrect.Base.X");
    refused(key::motion_base.y, INT32_MAX, 0, Result::invalid_parameter, "motion");
    refused(key::output_base.x, 1, 0, Result::invalid_parameter, "output");
    CHECK(api().EvaluateFeature(nullptr, player.handle(), &player.parameters(), nullptr) == Result::invalid_parameter);

    CHECK(difference(player.advance(2), undisturbed) == 0);
}

TEST_CASE("a stale handle is an error, and never another feature", "[lifetime]") {
    const Rig rig;
    Player first(rig, {.by_hand = true});
    REQUIRE(first.create() == Result::success);
    first.advance(1);
    CHECK(api().ReleaseFeature(first.handle()) == Result::success);

    Player second(rig, {.by_hand = true});
    REQUIRE(second.create() == Result::success);
    second.advance(1);
    CHECK(api().ReleaseFeature(first.handle()) == Result::feature_not_found);
    CHECK(first.evaluate() == Result::feature_not_found);
    CHECK(api().ReleaseFeature(nullptr) == Result::invalid_parameter);

    CHECK(rig.init() == Result::success);
    CHECK(second.evaluate() == Result::success);
    CHECK(memory_in_use(rig) > 0);

    // Validation reports it if Shutdown leaves the unreleased feature behind.
    CHECK(rig.ngx().shutdown() == Result::success);
    CHECK(first.create() == Result::not_initialized);
    CHECK(rig.init() == Result::success);
    CHECK(second.evaluate() == Result::feature_not_found);
    CHECK(memory_in_use(rig) == 0);
}

TEST_CASE("two devices work side by side, from two threads", "[lifetime]") {
    const Rig one;
    const Rig two;
    Player first(one, {.by_hand = true});
    Player second(two, {.by_hand = true});
    std::atomic<int> failures = 0;
    const auto play = [&](Player& player) {
        failures += failed(player.create());
        for (int frame = 0; frame < 3; ++frame) {
            player.draw(frame);
            failures += failed(player.evaluate());
        }
    };
    {
        const std::jthread other([&] { play(first); });
        play(second);
    }
    CHECK(failures == 0);
    CHECK(difference(first.picture(), second.picture()) == 0);

    CHECK(one.ngx().shutdown() == Result::success);
    CHECK(first.evaluate() == Result::feature_not_found);
    CHECK(second.evaluate() == Result::success);
}

TEST_CASE("of threads that release one feature, exactly one succeeds", "[lifetime]") {
    const Rig rig;
    Player player(rig, {.by_hand = true});
    REQUIRE(player.create() == Result::success);
    std::atomic<int> released = 0;
    {
        std::array<std::jthread, 4> threads;
        for (auto& thread : threads) {
            thread = std::jthread([&] { released += api().ReleaseFeature(player.handle()) == Result::success; });
        }
    }
    CHECK(released == 1);
}

}  // namespace d4r::ngx
