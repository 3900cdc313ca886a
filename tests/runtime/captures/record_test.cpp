// Captures recorded here, and replayed on the same device.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <chrono>
#include <cstring>
#include <random>
#include <thread>

#include "tools/client/error.hpp"
#include "ngx_shim/capture/texel_layout.hpp"
#include "studio.hpp"

using namespace d4r;
using namespace d4r::test;
using client::Game;
using ngx::capture::Kind;
using ngx::capture::Role;
using ngx::capture::Texels;
namespace key = ngx::key;

namespace {

struct Format {
    VkFormat format;
    size_t bytes;
    uint32_t mask = ~0U;  ///< for each random word; it keeps out NaN and -128, of which a shader sees only the value
};

constexpr Format rgba16f{VK_FORMAT_R16G16B16A16_SFLOAT, 8, 0xBFFFBFFF}, rg16f{VK_FORMAT_R16G16_SFLOAT, 4, 0x83FFBFFF},
    r16f{VK_FORMAT_R16_SFLOAT, 2, 0x3FFF3FFF}, rgba32f{VK_FORMAT_R32G32B32A32_SFLOAT, 16, 0x3FFFFFFF},
    rg32f{VK_FORMAT_R32G32_SFLOAT, 8, 0xBFFFFFFF}, r32f{VK_FORMAT_R32_SFLOAT, 4, 0x3F7FFFFF},
    r11g11b10f{VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, 0x7FDFFBFF}, rgba8{VK_FORMAT_R8G8B8A8_UNORM, 4},
    bgra8{VK_FORMAT_B8G8R8A8_UNORM, 4}, srgb8{VK_FORMAT_R8G8B8A8_SRGB, 4}, r8{VK_FORMAT_R8_UNORM, 1},
    rgb10a2{VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4}, rgba16{VK_FORMAT_R16G16B16A16_UNORM, 8},
    rg16_snorm{VK_FORMAT_R16G16_SNORM, 4}, r5g6b5{VK_FORMAT_R5G6B5_UNORM_PACK16, 2}, r16{VK_FORMAT_R16_UNORM, 2},
    rgb9e5{VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4, 0x7FFFFFFF};

constexpr client::Size texture_size{71, 45};
constexpr uint32_t origin_x = 5, origin_y = 3;

Texels noise(const Format& format, std::mt19937& random) {
    Texels texels(texture_size.pixels() * format.bytes);
    for (size_t at = 0; at < texels.size(); at += sizeof(uint32_t)) {
        const uint32_t word = (random() | (format.format == rg16_snorm.format ? 0x10001U : 0U)) & format.mask;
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
    constexpr std::array bases{key::colour_base, key::depth_base, key::motion_base, key::bias_current_base,
                               key::output_base};
    const std::vector<std::array<Format, roles.size()>> frames{
        {rgba16f, r32f, rg16f, r8, rgba16f},  {r11g11b10f, r16, rg16_snorm, r16f, r11g11b10f},
        {srgb8, r32f, rgba16f, rgba8, rgba8}, {bgra8, r16f, rg32f, r32f, bgra8},
        {rgb10a2, r32f, rg16f, r8, rgb10a2},  {rgba32f, r32f, rgba32f, r8, rgba32f},
        {r5g6b5, r32f, rg16f, r8, rgba16},    {rgb9e5, r32f, rg16f, r8, rgba16f}};
    const bool is_motion_low_res = GENERATE(true, false);

    const Workspace work;
    std::vector<std::array<Texels, roles.size()>> expected;
    {
        Studio studio(work, {});
        const client::OwnedParameters parameters = studio.host().create_parameters();
        const auto set_pair = [&](key::Pair keys, uint32_t x, uint32_t y) {
            parameters->set(keys.x, x);
            parameters->set(keys.y, y);
        };
        set_pair(key::size, render.width, render.height);
        set_pair(key::out_size, scene.output.width, scene.output.height);
        for (const key::Pair base : bases) set_pair(base, origin_x, origin_y);
        parameters->set(key::enable_output_subrects, 1);
        parameters->set(key::backend, ngx::Backend::fp32);
        parameters->set(key::create_flags,
                        is_motion_low_res ? ngx::create_flag::motion_at_render_size : ngx::create_flag::hdr);
        const client::OwnedFeature feature = studio.host().create_feature(*parameters);

        std::mt19937 random(1);
        for (const auto& formats : frames) {
            std::vector<std::unique_ptr<client::Texture>> textures;
            auto& regions = expected.emplace_back();
            for (size_t index = 0; index < roles.size(); ++index) {
                using Use = client::TextureDesc::Role;
                const Format& format = formats[index];
                const Use use = roles[index] == Role::output ? Use::output : Use::input;
                textures.push_back(
                    studio.host().create_vulkan_texture({texture_size, format.format, format.bytes, use}));
                const Texels texels = noise(format, random);
                textures.back()->upload(texels);
                parameters->set(ngx::capture::resource_keys[static_cast<size_t>(roles[index])],
                                textures.back()->resource());
                regions[index] =
                    region(texels, roles[index] == Role::motion && !is_motion_low_res ? scene.output : render);
            }
            studio.host().evaluate(*feature, *parameters);
            regions.back() = region(textures.back()->download(), scene.output);
        }
    }

    OpenCapture capture(only_capture(work));
    const std::vector<size_t> calls = capture.find(Kind::evaluate);
    REQUIRE(calls.size() == frames.size());
    for (size_t frame = 0; frame < frames.size(); ++frame) {
        for (size_t index = 0; index < roles.size(); ++index) {
            CAPTURE(frame, index);
            const VkFormat format = frames[frame][index].format;
            CHECK(capture.reader.calls()[calls[frame]].image(roles[index])->given_format == format);
            if (format == r16.format || format == rgb9e5.format) continue;  // stored as floats, which the replay checks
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
        Studio studio(work, {{"D4R_CAPTURE_FIRST", "4"}, {"D4R_MV_JITTERED", "on"}, {"D4R_AUTO_EXPOSURE", "on"}});
        client::VulkanHost& host = studio.host();
        Game game(host, game_desc);
        const auto record = [&](VkCommandBuffer commands) {
            host.record_evaluate(commands, game.feature(), game.parameters());
        };
        play(game, 0, 6);

        client::GameDesc other_desc = game_desc;
        other_desc.render = other_scene.render;
        other_desc.output = other_scene.output;
        Game other(host, other_desc);
        play(other, 0, 1, other_scene);
        play(game, 6, 1, {.render = {45, 25}, .output = scene.output});
        play(other, 1, 1, other_scene);

        client::VulkanCommands(host.device()).discard(record);
        play(game, 7, 1);
        game.parameters().set(key::depth, nullptr);
        CHECK_THROWS_AS(host.run([&](void* commands) { record(static_cast<VkCommandBuffer>(commands)); }),
                        client::Error);
        play(game, 8, 1);

        // None of these can run before the last is recorded, so a recorder that waited for the GPU would hang.
        client::VulkanCommands(host.device()).run([&](VkCommandBuffer commands) {
            for (int frame = 0; frame < 3; ++frame) record(commands);
            CHECK(host.exports().ReleaseFeature(const_cast<ngx::Handle*>(&game.feature())) == ngx::Result::success);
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
    const ngx::capture::Call& refused = capture.reader.calls()[capture.find(Kind::evaluate).at(7)];
    CHECK(refused.result == ngx::Result::missing_input);
    CHECK(ngx::capture::find<std::string>(refused.notes, "reason") == "the Depth image is not set");
}

TEST_CASE("A capture's first frame is that of a new history, and its range is kept") {
    const Workspace work;
    client::Image fresh;
    {
        Studio studio(work, {{"D4R_CAPTURE_FIRST", "3"}, {"D4R_CAPTURE_FRAMES", "2"}});
        Game game(studio.host(), game_desc);
        play(game, 0, 30);  // long enough for the capture's memory to be freed under validation
        Game other(studio.host(), game_desc);
        play(other, 3, 1);
        fresh = other.read_output();
    }
    OpenCapture capture(only_capture(work));
    CHECK(capture.reader.frame_count() == 2);
    const Texels first = capture.reader.texels(capture.find(Kind::evaluate).front(), Role::output);
    CHECK((client::unpack(first, scene.output, client::Format::rgba16f).slice(0, 3) == fresh));
}

TEST_CASE("A capture holds the game's questions and their answers") {
    const Workspace work;
    {
        Studio studio(work, {});
        const client::OwnedParameters parameters = studio.host().create_parameters();
        parameters->set(key::size.x, 1920U);
        parameters->set(key::size.y, 1080U);
        parameters->set(key::quality, ngx::Quality::performance);
        const auto ask = parameters->get_pointer<ngx::ParameterCallback>(key::optimal_settings_callback);
        REQUIRE(ask(parameters.get()) == ngx::Result::success);
        parameters->set(key::out_size.y, 1U);
        CHECK_THROWS_AS(studio.host().create_feature(*parameters), client::Error);
    }
    const OpenCapture capture(only_capture(work));
    std::vector<std::string> names;
    for (const auto& call : capture.reader.calls()) {
        names.push_back(ngx::capture::find<std::string>(call.notes, "call").value_or(""));
    }
    REQUIRE(names == std::vector<std::string>{"", "GetCapabilityParameters", "DLSSOptimalSettingsCallback",
                                              "CreateFeature", "DestroyParameters", "Shutdown", ""});
    CHECK(ngx::capture::find<uint32_t>(capture.reader.calls()[2].parameters, key::out_size.x) == 960U);
    CHECK(capture.reader.calls()[3].result == ngx::Result::invalid_parameter);
}

TEST_CASE("A replay has the recording player's settings, and none of the replaying user's") {
    const auto [name, value] = GENERATE(table<std::string, std::string>(
        {{"D4R_SHARPNESS", "0.7"}, {"D4R_DEBUG_VIEW", "rejection"}, {"D4R_BACKEND", "fp16"}}));
    CAPTURE(name);
    const Workspace work;
    {
        Variables variables{{"D4R_BACKEND", "fp32"}, {"D4R_DEPTH_INVERTED", "off"}, {"D4R_INDICATOR", "on"}};
        variables[name] = value;
        Studio studio(work, variables);
        Game game(studio.host(), {.render = scene.render, .output = scene.output});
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
        Studio studio(work, {{"D4R_MODEL", model}});
        Game game(studio.host(), game_desc);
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
    std::filesystem::copy_file(D4R_LIBRARY, work / "ngx.so");
    Studio studio(work, {{"D4R_CAPTURE", ""}}, work / "ngx.so");
    Game game(studio.host(), {.render = scene.render, .output = scene.output, .backend = ngx::Backend::fp32});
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
