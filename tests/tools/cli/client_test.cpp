// Scores, texels and the built-in inputs.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <vector>

#include "tools/client/looping_tile.hpp"
#include "tools/client/scene.hpp"
#include "tools/client/score.hpp"
#include "tools/client/texels.hpp"

using namespace d4r::client;
using Catch::Matchers::WithinAbs;

namespace {

/// The mean error in green when the previous frame is fetched along `scale` times the motion vectors.
double reprojection_error(const Frame& now, const Frame& before, float scale) {
    const Size size = now.colour.size();
    double sum = 0;
    for (uint32_t y = 0; y < size.height; ++y) {
        for (uint32_t x = 0; x < size.width; ++x) {
            const auto source = [&](uint32_t pixel, uint32_t axis, uint32_t length) {
                const float position =
                    pixel - now.values.jitter[axis] + scale * now.motion.at(x, y, axis) + before.values.jitter[axis];
                return std::clamp(position, 0.0F, length - 1.001F);
            };
            const float u = source(x, 0, size.width);
            const float v = source(y, 1, size.height);
            const auto row = [&](uint32_t top) {
                const auto left = static_cast<uint32_t>(u);
                return std::lerp(before.colour.at(left, top, 1), before.colour.at(left + 1, top, 1), u - left);
            };
            const auto top = static_cast<uint32_t>(v);
            sum += std::abs(tone_map(std::lerp(row(top), row(top + 1), v - top)) - tone_map(now.colour.at(x, y, 1)));
        }
    }
    return sum / static_cast<double>(size.pixels());
}

void check_motion_is_true(const Frame& now, const Frame& before) {
    const double error = reprojection_error(now, before, 1);
    for (const float wrong_scale : {-1.0F, 0.0F, 0.5F, 1.5F}) {
        CAPTURE(wrong_scale);
        CHECK(error < reprojection_error(now, before, wrong_scale));
    }
}

/// A flat linear image that is displayed as `value`, which must lie on the straight part of sRGB.
Image displayed_as(float value) {
    const float mapped = value / 12.92F;
    return {{4, 4}, 3, mapped / (1 - mapped)};
}

}  // namespace

TEST_CASE("Scores have their defined values", "[score]") {
    CHECK_THAT(displayed(Image({1, 1}, 1, 1.0F)).at(0, 0, 0), WithinAbs(0.735357, 1e-5));
    CHECK(displayed(Image({1, 1}, 1, -2.0F)).at(0, 0, 0) == 0);

    Scorer scorer;
    CHECK(!scorer.scores().psnr);
    scorer.add(3, displayed_as(0.01F), displayed_as(0));   // 40 dB
    scorer.add(5, displayed_as(0.001F), displayed_as(0));  // 60 dB
    CHECK(!scorer.scores().tpsnr);
    scorer.add(6, displayed_as(0.02F), displayed_as(0.03F));  // 40 dB; the error changes by 0.011
    CHECK_THAT(scorer.scores().psnr.value(), WithinAbs(140.0 / 3, 1e-3));
    CHECK_THAT(scorer.scores().psnr_early.value(), WithinAbs(40, 1e-3));
    CHECK_THAT(scorer.scores().tpsnr.value(), WithinAbs(-20 * std::log10(0.011), 1e-3));
}

TEST_CASE("Bicubic takes the jitter out of a ramp", "[score]") {
    const Jitter jitter{0.25F, -0.4F};
    Image ramp({8, 8}, 1);
    for (uint32_t y = 0; y < 8; ++y) {
        for (uint32_t x = 0; x < 8; ++x) ramp.at(x, y, 0) = (x + 0.5F - jitter[0]) + 10 * (y + 0.5F - jitter[1]);
    }
    CHECK_THAT(bicubic(ramp, {16, 24}, jitter).at(7, 11, 0), WithinAbs(7.5 / 2 + 10 * 11.5 / 3, 1e-4));
}

TEST_CASE("Packing to halves fills alpha and does not overflow", "[texels]") {
    Image image({1, 1}, 3);
    std::ranges::copy(std::array{-0.375F, 1e9F, 0x1p-24F}, image.values().begin());
    const Image stored = unpack(pack(image, formats::rgba16f), image.size(), formats::rgba16f);
    CHECK(std::vector(stored.values().begin(), stored.values().end()) ==
          std::vector{-0.375F, 65504.0F, 0x1p-24F, 1.0F});
}

TEST_CASE("The scene's motion vectors lead to the previous frame", "[scene]") {
    // Aliasing would drown the comparison, so the colours are the reference's.
    const auto smooth_frame = [](uint32_t index) {
        const SceneDesc scene{.render = {256, 144}, .output = {256, 144}};
        return Frame{.colour = render_scene_reference(scene, index), .motion = render_scene(scene, index).motion};
    };
    check_motion_is_true(smooth_frame(9), smooth_frame(8));
}

TEST_CASE("The scene's jitter has NGX's sign", "[scene]") {
    const SceneDesc scene{.render = {96, 54}, .output = {96, 54}, .hdr = false, .still = true};
    const Frame frame = render_scene(scene, 2);
    const Image reference = render_scene_reference(scene, 2);
    const auto score = [&](float x, float y) {
        return psnr(bicubic(frame.colour, scene.output, {x * frame.values.jitter[0], y * frame.values.jitter[1]}),
                    reference);
    };
    CHECK(score(1, 1) > score(-1, 1));
    CHECK(score(1, 1) > score(1, -1));
    CHECK(frame.motion == Image(scene.render, 2));
}

TEST_CASE("The scene's sky lies on the far plane", "[scene]") {
    for (const bool inverted : {false, true}) {
        const Image depth = render_scene({.render = {32, 18}, .output = {64, 36}, .depth_inverted = inverted}, 0).depth;
        CHECK(depth.at(31, 0, 0) == (inverted ? 0 : 1));
        CHECK((depth.at(16, 17, 0) > depth.at(16, 10, 0)) == inverted);
    }
}

TEST_CASE("The benchmark's motion vectors hold all the way round its loop", "[tile]") {
    for (uint32_t index = 1; index <= looping_tile_frames; ++index) {
        CAPTURE(index);
        check_motion_is_true(render_looping_tile(index % looping_tile_frames), render_looping_tile(index - 1));
    }
}
