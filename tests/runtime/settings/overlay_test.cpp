// Sharpening, the debug views and the indicator.
#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "engine/overlay/font.hpp"
#include "films.hpp"

namespace d4r::games {
namespace {

using Catch::Approx;

const uint32_t hdr_flags = Habits{}.flags;
const uint32_t ldr_flags = hdr_flags & ~flag::hdr;

double contrast(const Image& image) {
    double sum = 0;
    for (uint32_t y = 0; y < image.size().height; ++y) {
        for (uint32_t x = 1; x < image.size().width; ++x) sum += std::abs(image.at(x, y, 1) - image.at(x - 1, y, 1));
    }
    return sum;
}

/// The picture is under an HDR game's exposure of 1 and tone mapping, which the overlay takes to be a square root.
float seen(const Image& image, Origin at, uint32_t channel, uint32_t flags) {
    const float value = image.at(at[0], at[1], channel);
    return (flags & flag::hdr) != 0 ? std::sqrt(value) : value;
}

void fill(Image& image, std::initializer_list<float> texel) {
    for (size_t index = 0; index < image.values().size(); ++index) {
        image.values()[index] = texel.begin()[index % image.channels()];
    }
}

/// Reads a line of the indicator, whose dots are single pixels at these sizes.
std::string read_line(const Image& image, uint32_t row, float white = 1, bool upside_down = false) {
    constexpr uint32_t start = 6;
    constexpr std::string_view known = "0123456789.>x-ABCDEFGHIJKLMNOPQRSTUVWXYZ ";
    std::string line;
    for (uint32_t left = start; left + 5 <= image.size().width; left += 6) {
        uint64_t dots = 0;
        for (uint32_t dot = 0; dot < 35; ++dot) {
            const uint32_t y = start + 9 * row + dot / 5;
            const float value = image.at(left + dot % 5, upside_down ? image.size().height - 1 - y : y, 0);
            if (value != 0 && value != Approx(white)) return line.erase(line.find_last_not_of(' ') + 1);
            dots |= uint64_t{value != 0} << dot;
        }
        const auto match = std::ranges::find(known, dots, [](char code) { return engine::indicator_font().at(code); });
        line += match == known.end() ? '?' : *match;
    }
    return line;
}

TEST_CASE_METHOD(Row, "Sharpening adds contrast with its strength, and keeps alpha", "[overlay][wine]") {
    const Habits habits{.flags = GENERATE(hdr_flags, ldr_flags) | flag::upscale_alpha};
    const Image plain = play(rig, habits).back();
    const Image mild = film_with(rig, "Sharpness=0.3", habits).back();
    const Image strong = film_with(rig, "Sharpness=1", habits).back();
    CHECK(contrast(mild) > 1.02 * contrast(plain));
    CHECK(contrast(strong) > 1.02 * contrast(mild));
    CHECK(likeness(strong, plain) > 20);
    CHECK(strong.at(20, 10, 3) == Approx(plain.at(20, 10, 3)).margin(1e-3));
}

TEST_CASE_METHOD(Row, "Sharpening leaves a flat picture, and gives a lamp no black ring", "[overlay]") {
    const Ini ini("Sharpness=1");
    Player player(rig);
    const auto lamp = [](Frame& shot, int) {
        fill(shot.colour, {0.25F, 0.25F, 0.25F, 1});
        fill(shot.motion, {0, 0, 0, 0});
        for (uint32_t channel = 0; channel < 3; ++channel) shot.colour.at(12, 8, channel) = 60000;
    };
    Image picture;
    for (int frame = 0; frame < 6; ++frame) picture = player.show(frame, lamp);
    CHECK(picture.is_finite());
    CHECK(picture.at(2, 2, 0) == Approx(0.25).margin(1e-3));
    CHECK(std::ranges::min(picture.values()) > 0.1F);
}

TEST_CASE_METHOD(Row, "The overlay starts from the picture that the preset shows", "[overlay]") {
    const std::string preset = GENERATE("Preset=lite\n", "Preset=M\n");
    const auto right = [&](const std::string& more) {
        return film_with(rig, preset + more).back().cropped({28, 0}, {20, 32});
    };
    // What is left is the rounding to halves. Presets correct and sharpen their picture, and not their history.
    CHECK(likeness(right("Sharpness=1\nCompare=split"), right("Sharpness=1")) > 65);
}

TEST_CASE_METHOD(Row, "Nothing that the overlay draws reaches the history", "[overlay][live]") {
    const Film& plain = plain_film(rig);
    const Ini ini(GENERATE("Sharpness=1\nIndicator=on", "DebugView=motion"));
    Player player(rig);
    for (int frame = 0; frame < clip_length - 1; ++frame) REQUIRE((player.show(frame) != plain[frame]));
    Ini::save("");
    const Player other(rig);  // a creation reads the file at once
    CHECK((player.show(clip_length - 1) == plain.back()));
}

TEST_CASE_METHOD(Row, "The comparison has a plain stretch on the left, and d4r on the right", "[overlay][wine]") {
    const Image plain = plain_film(rig).back();
    const Image split = film_with(rig, "Compare=split").back();
    const auto side = [](const Image& image, uint32_t left) { return image.cropped({left, 0}, {20, 32}); };
    CHECK(likeness(side(split, 28), side(plain, 28)) > 65);
    CHECK(likeness(side(split, 0), side(plain, 0)) > 18);
    CHECK(contrast(side(split, 0)) < contrast(side(plain, 0)));
}

TEST_CASE_METHOD(Row, "The motion view shows what the game sends", "[overlay]") {
    const uint32_t flags = GENERATE(hdr_flags, ldr_flags & ~flag::motion_at_render_size);
    const float four_pixels = (flags & flag::motion_at_render_size) != 0 ? 2 : 4;
    const Ini ini("DebugView=motion");
    Player player(rig, {.flags = flags, .motion = {formats::rg32f, {3, 5}}});
    const auto shown = [&](float x, float y) {
        const Image picture = player.show(0, [&](Frame& shot, int) { fill(shot.motion, {x, y}); });
        return std::array{seen(picture, {47, 31}, 0, flags), seen(picture, {0, 0}, 1, flags)};
    };
    CHECK(shown(0, 0) == std::array{0.5F, 0.5F});
    CHECK(shown(-four_pixels, 0)[0] == Approx(0.75));
    CHECK(shown(0, four_pixels)[1] == Approx(0.25));
    CHECK(shown(NAN, 0) == std::array{1.0F, 0.0F});
}

TEST_CASE_METHOD(Row, "The depth view shows near as bright, whichever way the game stores it", "[overlay]") {
    const uint32_t flags = GENERATE(hdr_flags, ldr_flags & ~flag::depth_inverted);
    const Ini ini("DebugView=depth");
    Player player(rig, {.flags = flags, .depth = {formats::r32f, {4, 1}}});
    for (const auto& [nearness, grey] : {std::pair{1.0F, 1.0}, {1.0F / 256, 0.5}, {0.0F, 0.0}}) {
        const float depth = (flags & flag::depth_inverted) != 0 ? nearness : 1 - nearness;
        const Image picture = player.show(0, [&](Frame& shot, int) { fill(shot.depth, {depth}); });
        CHECK(seen(picture, {0, 0}, 1, flags) == Approx(grey).margin(1e-4));
    }
}

TEST_CASE_METHOD(Row, "The rejection view is red where the history is dropped", "[overlay]") {
    const Ini ini("DebugView=rejection");
    const Habits habits{.scene = {.speed = 0}, .flags = GENERATE(hdr_flags, ldr_flags)};
    const auto red_share = [&](const Image& picture) {
        double sum = 0;
        for (uint32_t y = 0; y < picture.size().height; ++y) {
            for (uint32_t x = 0; x < picture.size().width; ++x) {
                sum += seen(picture, {x, y}, 0, habits.flags) - seen(picture, {x, y}, 1, habits.flags);
            }
        }
        return sum / static_cast<double>(picture.size().pixels());
    };
    Player player(rig, habits);
    const Film film = player.play();
    CHECK(red_share(film.front()) == Approx(1));
    CHECK(red_share(film.back()) < 0.1);
    const auto cut = [](Frame& shot, int) { fill(shot.colour, {1, 1, 1, 1}); };
    CHECK(red_share(player.show(clip_length, cut)) > 0.5);
}

TEST_CASE_METHOD(Row, "The indicator tells what runs, and leaves the rest of the picture", "[overlay][wine]") {
    const Habits habits{.scene = {.output = {112, 48}}, .render = {56, 24}, .flags = GENERATE(hdr_flags, ldr_flags)};
    const float exposure = (habits.flags & flag::hdr) != 0 ? 4 : 1;
    const auto third_frame = [&](const char* settings, int upside_down) {
        const Ini ini(settings);
        Player player(rig, habits);
        player.parameters().set("DLSS.Indicator.Invert.Y.Axis", upside_down);
        Image picture;
        for (int frame = 0; frame < 3; ++frame) {
            picture = player.show(frame, [&](Frame& shot, int) { fill(shot.exposure, {exposure}); });
        }
        return picture;
    };
    const Image picture = third_frame("Indicator=on\nPreset=F", 0);
    CHECK(read_line(picture, 0, 1 / exposure) == "D4R F FP32");
    CHECK(read_line(picture, 1, 1 / exposure) == "56x24>112x48");
    const std::string time = read_line(picture, 2, 1 / exposure);
    CAPTURE(time);
    REQUIRE((time.starts_with("GPU ") && time.ends_with(" MS")));
    CHECK(std::stod(time.substr(4)) > 0);
    CHECK((picture.cropped({0, 33}, {112, 15}) == third_frame("Preset=F", 0).cropped({0, 33}, {112, 15})));
    CHECK(read_line(third_frame("Indicator=on", 1), 0, 1 / exposure, true) == "D4R E FP32");
}

void check_output_formats(const Rig& rig, std::initializer_list<Format> outputs) {
    for (const char* settings : {"Sharpness=1\nIndicator=on", "DebugView=motion"}) {
        const Ini ini(settings);
        // The box is larger than this picture, and must stop at its edge.
        const Image exact = Player(rig).show(0);
        for (const Format& format : outputs) {
            CAPTURE(settings, format.name);
            Player player(rig, {.output = {.format = format, .origin = {5, 3}, .size = {90, 50}}});
            CHECK(rounding_error({player.show(0)}, {exact}, format) <= 1.01);
        }
    }
}

TEST_CASE_METHOD(Row, "The overlay keeps to its rectangle, in every output format", "[overlay][wine]") {
    check_output_formats(rig, {formats::rgba16f, formats::rg11b10f, formats::rgba16, formats::rgb10a2, formats::rgba8});
}

#ifndef _WIN32
TEST_CASE_METHOD(Row, "The overlay works before Vulkan 1.3", "[overlay]") {
    const Rig older({.features = 0, .vulkan_version = VK_API_VERSION_1_1});
    check_output_formats(older, {formats::rgba16f, formats::rgb10a2});
}
#endif

}  // namespace
}  // namespace d4r::games
