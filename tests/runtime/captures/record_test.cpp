// Captures recorded here, and replayed on the same device.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <chrono>
#include <cstring>
#include <random>
#include <thread>

#include "runtime/capture/texel_layout.hpp"
#include "studio.hpp"
#include "tools/client/error.hpp"
#include "tools/client/vulkan_device.hpp"

using namespace d4r;
using namespace d4r::test;
using client::Game;
using runtime::capture::Kind;
using runtime::capture::Role;
using runtime::capture::Texels;
namespace key = ngx::key;

namespace {

using namespace client::formats;
using client::Format;

/// For each random word. It keeps out NaN and -128, of which a shader sees only the value.
uint32_t mask_of(const Format& format) {
    constexpr std::pair<Format, uint32_t> masks[] = {{rgba16f, 0xBFFFBFFF},  {rg16f, 0x83FFBFFF}, {r16f, 0x3FFF3FFF},
                                                     {rgba32f, 0x3FFFFFFF},  {rg32f, 0xBFFFFFFF}, {r32f, 0x3F7FFFFF},
                                                     {rg11b10f, 0x7FDFFBFF}, {rgb9e5, 0x7FFFFFFF}};
    for (const auto& [masked, mask] : masks) {
        if (masked.name == format.name) return mask;
    }
    return ~0U;
}

constexpr client::Size texture_size{71, 45};
constexpr uint32_t origin_x = 5, origin_y = 3;

Texels noise(const Format& format, std::mt19937& random) {
    Texels texels(texture_size.pixels() * format.bytes);
    for (size_t at = 0; at < texels.size(); at += sizeof(uint32_t)) {
        const uint32_t word = (random() | (format.name == rg16_snorm.name ? 0x10001U : 0U)) & mask_of(format);
        std::memcpy(&texels[at], &word, std::min(sizeof word, texels.size() - at));
    }
    return texels;
}

Texels region(const Texels& texture, client::Size size) {
    const size_t bytes = texture.size() / texture_size.pixels();
    Texels texels;
    for (size_t y = origin_y; y < origin_y + size.height; ++y) {
        const std::byte* row = &texture[(y * texture_size.width + origin_x) * bytes];
        texels.insert(texels.end(), row, row + size.width * bytes);
    }
    return texels;
}

void play(Game& game, uint32_t first, uint32_t count, const client::SceneDesc& desc = scene) {
    for (uint32_t frame = first; frame < first + count; ++frame) game.evaluate(render_scene(desc, frame));
}

}  // namespace

TEST_CASE("A capture holds each image's own bits, whatever its format and place") {
    constexpr client::Size render{33, 19};
    constexpr std::array roles{Role::colour, Role::depth, Role::motion, Role::bias_current, Role::output};
    const std::vector<std::array<Format, roles.size()>> frames{
        {rgba16f, r32f, rg16f, r8, rgba16f},       {rg11b10f, r16, rg16_snorm, r16f, rg11b10f},
        {rgba8_srgb, r32f, rgba16f, rgba8, rgba8}, {bgra8, r16f, rg32f, r32f, bgra8},
        {rgb10a2, r32f, rg16f, r8, rgb10a2},       {rgba32f, r32f, rgba32f, r8, rgba32f},
        {b5g6r5, r32f, rg16f, r8, rgba16},         {rgb9e5, r32f, rg16f, r8, rgba16f}};
    const bool is_motion_low_res = GENERATE(true, false);

    const Workspace work;
    std::vector<std::array<Texels, roles.size()>> expected;
    {
        const auto settings = capture_into(work);
        const games::Rig rig;
        const Game game(rig, {.render = render,
                              .output = scene.output,
                              .hdr = !is_motion_low_res,
                              .depth_inverted = false,
                              .motion_at_render_size = is_motion_low_res,
                              .has_output_origin = true});
        std::mt19937 random(1);
        for (const auto& formats : frames) {
            client::FrameDesc frame{.render = render};
            const std::array places{&frame.colour, &frame.depth, &frame.motion, &frame.mask, &frame.output};
            std::vector<std::unique_ptr<client::Texture>> textures;
            auto& regions = expected.emplace_back();
            for (size_t index = 0; index < roles.size(); ++index) {
                const client::Usage usage = roles[index] == Role::output ? client::output_usage : client::Usage{};
                textures.push_back(rig.device().create_texture({texture_size, formats[index], usage}));
                const Texels texels = noise(formats[index], random);
                textures.back()->upload(texels);
                *places[index] = {textures.back().get(), {origin_x, origin_y}};
                regions[index] =
                    region(texels, roles[index] == Role::motion && !is_motion_low_res ? scene.output : render);
            }
            game.feature().bind(frame);
            rig.device().run([&](void* commands) { game.feature().evaluate(commands); });
            regions.back() = region(textures.back()->download(), scene.output);
        }
    }

    OpenCapture capture(only_capture(work));
    const std::vector<size_t> calls = capture.find(Kind::evaluate);
    REQUIRE(calls.size() == frames.size());
    for (size_t frame = 0; frame < frames.size(); ++frame) {
        for (size_t index = 0; index < roles.size(); ++index) {
            CAPTURE(frame, index);
            const VkFormat format = frames[frame][index].vulkan;
            CHECK(capture.reader.calls()[calls[frame]].image(roles[index])->given_format == format);
            if (format == r16.vulkan || format == rgb9e5.vulkan) continue;  // stored as floats, which the replay checks
            CHECK((capture.reader.texels(calls[frame], roles[index]) == expected[frame][index]));
        }
    }
    check_identical(replay(work, only_capture(work)), frames.size());
}

TEST_CASE("A capture that begins mid-game replays, with all that the game then does") {
    constexpr client::SceneDesc other_scene{.render = {20, 20}, .output = {40, 40}};
    const Workspace work;
    {
        // The meter's state and the last jitter are both history that a replay does not have.
        const auto settings =
            capture_into(work, {{"D4R_CAPTURE_FIRST", "4"}, {"D4R_MV_JITTERED", "on"}, {"D4R_AUTO_EXPOSURE", "on"}});
        const games::Rig rig;
        Game game(rig, game_desc);
        const auto record = [&](void* commands) { game.feature().evaluate(commands); };
        play(game, 0, 6);

        client::FeatureDesc other_desc = game_desc;
        other_desc.render = other_scene.render;
        other_desc.output = other_scene.output;
        Game other(rig, other_desc);
        play(other, 0, 1, other_scene);
        play(game, 6, 1, {.render = {45, 25}, .output = scene.output});
        play(other, 1, 1, other_scene);

        client::VulkanCommands(rig.vulkan()).record(record);
        play(game, 7, 1);
        dynamic_cast<client::NgxFeature&>(game.feature()).parameters().set(key::depth, nullptr);
        CHECK_THROWS_AS(rig.device().run(record), client::Error);
        play(game, 8, 1);

        // None of these can run before the last is recorded, so a recorder that waited for the GPU would hang.
        rig.device().run([&](void* commands) {
            for (int frame = 0; frame < 3; ++frame) record(commands);
            CHECK_NOTHROW(game.feature().release());
        });
    }
    std::vector<std::string> statuses(12, "identical");
    statuses[5] = "unsubmitted";
    statuses[7] = "refused";
    const Report report = replay(work, only_capture(work));
    CHECK(report.statuses == statuses);
    CHECK_FALSE(report.is_cut_short);

    const OpenCapture capture(only_capture(work));
    CHECK(capture.find(Kind::create).size() == 2);
    const runtime::capture::Call& refused = capture.reader.calls()[capture.find(Kind::evaluate).at(7)];
    CHECK(refused.refused);
    CHECK(runtime::capture::find<std::string>(refused.notes, "reason") == "the Depth image is not set");
}

TEST_CASE("A capture's first frame is that of a new history, and its range is kept") {
    const Workspace work;
    client::Image fresh;
    {
        const auto settings = capture_into(work, {{"D4R_CAPTURE_FIRST", "3"}, {"D4R_CAPTURE_FRAMES", "2"}});
        const games::Rig rig;
        Game game(rig, game_desc);
        play(game, 0, 30);  // long enough for the capture's memory to be freed under validation
        Game other(rig, game_desc);
        play(other, 3, 1);
        fresh = other.read_output();
    }
    OpenCapture capture(only_capture(work));
    CHECK(capture.reader.frame_count() == 2);
    const Texels first = capture.reader.texels(capture.find(Kind::evaluate).front(), Role::output);
    CHECK((client::unpack(first, scene.output, rgba16f).slice(0, 3) == fresh));
}

TEST_CASE("A capture names no ABI") {
    const Workspace work;
    REQUIRE(work.run({"D4R_CAPTURE=captures", D4R_PROGRAM, "demo", "--output", "64x36", "--frames", "2", "--backend",
                      "fp32"})
                .status == 0);
    const std::string listing = work.succeed({"replay", "--list", capture_folder});
    CAPTURE(listing);
    CHECK(listing.find("colour.state = 5") != std::string::npos);
    for (const char* word : {"NGX", "DLSS", "D4R.", "Feature", "Parameters"})
        CHECK(listing.find(word) == std::string::npos);
}

TEST_CASE("A capture holds the game's questions and their answers") {
    const Workspace work;
    {
        const auto settings = capture_into(work);
        const games::Rig rig;
        client::NgxFeature feature(rig.ngx());
        ngx::Parameters* const parameters = &feature.parameters();
        client::set_pair(*parameters, key::size, 1920U, 1080U);
        parameters->set(key::quality, ngx::Quality::performance);
        const auto ask = parameters->get_pointer<ngx::ParameterCallback>(key::optimal_settings_callback);
        REQUIRE(ask(parameters) == ngx::Result::success);
        parameters->set(key::out_size.y, 1U);
        CHECK_THROWS_AS(feature.create(nullptr), client::Error);
    }
    const OpenCapture capture(only_capture(work));
    std::vector<std::string> names;
    for (const auto& call : capture.reader.calls()) {
        names.push_back(runtime::capture::find<std::string>(call.notes, "call").value_or(""));
    }
    REQUIRE(names == std::vector<std::string>{"", "Render size", "", "Shut down", ""});
    CHECK(runtime::capture::find<uint32_t>(capture.reader.calls()[1].in_force, "render.width") == 960U);
    CHECK(capture.reader.calls()[2].refused);
}

TEST_CASE("A replay has the recording player's settings, and none of the replaying user's") {
    const auto [name, value] = GENERATE(table<const char*, std::string>(
        {{"D4R_SHARPNESS", "0.7"}, {"D4R_DEBUG_VIEW", "rejection"}, {"D4R_BACKEND", "fp16"}}));
    CAPTURE(name);
    const Workspace work;
    {
        const auto settings =
            capture_into(work, {{"D4R_DEPTH_INVERTED", "off"}, {"D4R_INDICATOR", "on"}, {name, value}});
        const games::Rig rig({.features = value == "fp16" ? ngx::device_feature::all : 0});
        Game game(rig, {.render = scene.render, .output = scene.output});
        play(game, 0, 3);
    }
    const Arguments others{"D4R_PRESET=M",          "D4R_SHARPNESS=1",   "D4R_IS_HDR=off",   "D4R_DEPTH_INVERTED=on",
                           "D4R_DEBUG_VIEW=motion", "D4R_MODEL=missing", "D4R_INDICATOR=on", "D4R_CAPTURE=again"};
    check_identical(replay(work, only_capture(work), {}, others), 3);
    CHECK_FALSE(std::filesystem::exists(work / "again"));
}

TEST_CASE("A capture made with a player's model replays with that model") {
    const Workspace work;
    const std::string model = D4R_MODELS "/f-3x.d4rm";
    {
        const auto settings = capture_into(work, {{"D4R_MODEL", model}});
        const games::Rig rig;
        Game game(rig, game_desc);
        play(game, 0, 2);
    }
    check_identical(replay(work, capture_folder, {"--model", model}), 2);
    const Outcome without = work.d4r({"replay", capture_folder});
    CHECK(without.err.find("recorded with the model f-3x.d4rm") != std::string::npos);
    CHECK(without.out.find("0 of 2 compared frames") != std::string::npos);

    std::ofstream(work / "bad.d4rm") << "no model";
    check_refusal(work.d4r({"demo", "--output", "64x36", "--model", "bad.d4rm"}), "cannot create the upscaler: ");
}

TEST_CASE("Saving d4r.ini starts a capture, which follows further changes and survives a crash") {
    const Workspace work;
    std::filesystem::copy_file(games::library_path(), work / "ngx.so");
    const games::Variable library("D4R_NGX_LIBRARY", work / "ngx.so");
    const games::Rig rig;
    Game game(rig, {.render = scene.render, .output = scene.output, .backend = ngx::Backend::fp32});
    uint32_t frame = 0;
    const auto play_until = [&](const auto& is_done) {
        while (!is_done()) {
            REQUIRE(frame < 1000);
            play(game, frame++, 1);
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    };
    // What a crash would leave now.
    const auto copy_holds = [&](size_t creates) {
        const auto files = captures_in(work / capture_folder);
        if (files.empty() || std::filesystem::file_size(files.front()) == 0) return false;
        std::filesystem::copy_file(files.front(), work / "crash.d4rc",
                                   std::filesystem::copy_options::overwrite_existing);
        const OpenCapture capture(work / "crash.d4rc");
        const std::vector<size_t> created = capture.find(Kind::create), frames = capture.find(Kind::evaluate);
        return created.size() == creates && !frames.empty() && frames.back() > created.back() + 1;
    };
    play(game, frame++, 1);
    std::ofstream(work / "d4r.ini") << "Capture = captures\nCaptureFrames = 1000\n";
    play_until([&] { return copy_holds(1); });
    std::ofstream(work / "d4r.ini", std::ios::app) << "Preset = F\nSharpness = 0.5\n";
    play_until([&] { return copy_holds(2); });

    const Report report = replay(work, "crash.d4rc");
    CHECK(report.is_cut_short);
    check_identical(report, OpenCapture(work / "crash.d4rc").reader.frame_count());
}
