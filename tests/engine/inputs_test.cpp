// However a game hands over the same scene, the picture is the same.
#include "tests/engine/game.hpp"
#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace d4r::test {
namespace {

using engine::UpscalerDesc;

constexpr int frames = 16;
constexpr double same_picture = 50;  // dB
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

struct Player {
    explicit Player(const DeviceOptions& options = {}) : gpu(options) {}

    using Change = std::function<void(Inputs&, int frame)>;
    /// The last output of a new feature.
    Picture play(const Change& change = {}, int count = frames) {
        engine::Upscaler upscaler(device, desc);
        Picture output;
        for (int frame = 0; frame < count; ++frame) {
            Inputs inputs = scene.inputs(frame);
            if (change) change(inputs, frame);
            output = upscale(gpu, upscaler, inputs);
        }
        return output;
    }

    Gpu gpu;
    engine::Device device{gpu.borrowed()};
    Scene scene;
    UpscalerDesc desc = scene.desc(gpu);
};

Picture scaled(const Picture& picture, float factor) {
    return map_colour(picture, [=](float value) { return value * factor; });
}

}  // namespace

TEST_CASE_METHOD(Player, "each image honours its own origin", "[inputs]") {
    const Picture mask = paint(scene.render, [](int x, int y) { return Texel{x < 9 && y < 7 ? 1.F : 0.F}; });
    const Picture plain = play([&](Inputs& inputs, int) { inputs.mask = mask; });
    CHECK(psnr(plain, play()) < same_picture);

    constexpr VkOffset2D output_origin{5, 2};
    constexpr Texel junk{7, 7, 7, 7};
    const Picture padded = play([&](Inputs& inputs, int) {
        const auto move = [&](Picture& picture, engine::ImageRegion& region, VkOffset2D origin) {
            picture = surround(picture, origin, junk);
            region.origin = origin;
        };
        move(inputs.colour, inputs.frame.colour, {3, 1});
        move(inputs.depth, inputs.frame.depth, {0, 4});
        move(inputs.motion, inputs.frame.motion, {6, 0});
        move(*inputs.exposure, inputs.frame.exposure.emplace(), {1, 2});
        move(inputs.mask.emplace(mask), inputs.frame.bias_current.emplace(), {2, 5});
        move(inputs.output, inputs.frame.output, output_origin);
    });
    CHECK(largest_difference(padded, surround(plain, output_origin, junk)) == 0);
}

TEST_CASE_METHOD(Player, "both depth directions give the same picture", "[inputs]") {
    const Picture plain = play();
    desc.depth_inverted = false;
    const Picture flipped =
        play([](Inputs& inputs, int) { inputs.depth = map_colour(inputs.depth, [](float z) { return 1 - z; }); });
    CHECK(largest_difference(flipped, plain) == 0);
}

TEST_CASE_METHOD(Player, "jitter in the motion vectors is removed", "[inputs]") {
    const Picture plain = play();
    desc.motion_jittered = true;
    const Picture jittered = play([&](Inputs& inputs, int frame) {
        const std::array<float, 2> before = scene.inputs(std::max(frame - 1, 0)).frame.jitter;
        for (Texel& motion : inputs.motion.texels) {
            for (size_t axis = 0; axis < 2; ++axis) {
                motion[axis] += (before[axis] - inputs.frame.jitter[axis]) / inputs.frame.motion_scale[axis];
            }
        }
    });
    CHECK(psnr(jittered, plain) > same_picture);
}

TEST_CASE_METHOD(Player, "motion at the output size gives the same picture", "[inputs]") {
    const Picture plain = play();
    desc.motion_at_render_size = false;
    const Picture fine = play([&](Inputs& inputs, int) {
        const auto texel = [&](int pixel, size_t axis) {
            return static_cast<int>(std::floor((static_cast<float>(pixel) + 0.5F) / 2 + inputs.frame.jitter[axis]));
        };
        inputs.motion =
            paint(scene.output, [&](int x, int y) { return inputs.motion.fetch(texel(x, 0), texel(y, 1)); });
        inputs.frame.motion_scale = {1, 1};
    });
    CHECK(psnr(fine, plain) > same_picture);
}

TEST_CASE_METHOD(Player, "an sRGB view is read as its stored values", "[inputs]") {
    desc.hdr = false;
    const Picture plain = play([](Inputs& inputs, int) { inputs.colour_format = VK_FORMAT_R8G8B8A8_UNORM; });
    const Picture encoded = play([](Inputs& inputs, int) { inputs.colour_format = VK_FORMAT_R8G8B8A8_SRGB; });
    CHECK(psnr(encoded, plain) > same_picture);
}

TEST_CASE_METHOD(Player, "a changing pre-exposure scales the picture and nothing else", "[inputs]") {
    const auto pre_exposure = [](int frame) { return frame % 2 == 0 ? 0.03F : 50.F; };
    const Picture varied = play([&](Inputs& inputs, int frame) {
        inputs.frame.pre_exposure = pre_exposure(frame);
        inputs.colour = scaled(inputs.colour, pre_exposure(frame));
    });
    CHECK(psnr(scaled(varied, 1 / pre_exposure(frames - 1)), play()) > same_picture);
}

TEST_CASE_METHOD(Player, "a change of exposure keeps the history", "[inputs]") {
    const auto brighten_at = [](int first) {
        return [=](Inputs& inputs, int frame) { inputs.frame.exposure_scale = frame >= first ? 3 : 1; };
    };
    const Picture plain = play();
    CHECK(psnr(play(brighten_at(frames - 1)), plain) > same_picture);
    CHECK(psnr(play(brighten_at(frames - 2)), plain) > 35);
}

TEST_CASE_METHOD(Player, "a metered scene gives the same picture at any scale", "[inputs]") {
    const auto play_scaled = [&](float scale) {
        return scaled(play([&](Inputs& inputs, int) {
                          inputs.colour = scaled(inputs.colour, scale);
                          inputs.exposure.reset();
                      }),
                      1 / scale);
    };
    const Picture plain = play_scaled(1);
    CHECK(psnr(play_scaled(100), plain) > same_picture);
    CHECK(psnr(play_scaled(0.01F), plain) > same_picture);
}

TEST_CASE_METHOD(Player, "a reset forgets everything", "[inputs]") {
    const Picture fresh = play([&](Inputs& inputs, int frame) { inputs = scene.inputs(frame + 3); }, 3);
    const Picture after_reset = play([](Inputs& inputs, int frame) { inputs.frame.reset = frame == 3; }, 6);
    CHECK(largest_difference(after_reset, fresh) == 0);
}

TEST_CASE_METHOD(Player, "bad values leave the output finite, and their damage fades", "[inputs]") {
    constexpr int bad_frame = 4;
    const auto spoil = [](Inputs& inputs, int frame) {
        if (frame != bad_frame) return;
        int x = 2;
        for (const float bad : {not_a_number, infinity, -infinity, -5.F, 3e38F}) {
            const Texel texel{bad, bad, bad, bad};
            inputs.mask = inputs.mask.value_or(Picture(inputs.frame.render));
            inputs.colour.at(x, 3) = inputs.depth.at(x, 8) = inputs.motion.at(x, 13) = inputs.mask->at(x, 18) = texel;
            x += 4;
        }
    };
    const Picture plain = play({}, bad_frame + frames);
    const Picture at_once = play(spoil, bad_frame + 1);
    CHECK(std::ranges::all_of(at_once.texels, [](const Texel& texel) {
        return std::ranges::all_of(texel, [](float value) { return std::isfinite(value) && value >= 0; });
    }));
    CHECK(psnr(play(spoil, bad_frame + frames), plain) > 40);
}

TEST_CASE_METHOD(Player, "a bright colour stays finite in a half-float output", "[inputs]") {
    const Picture output = play(
        [&](Inputs& inputs, int) {
            inputs.colour = Picture(scene.render, {1e6F, 1e6F, 1e6F});
            inputs.exposure = Picture({1, 1}, {1e-3F});
            inputs.output_format = VK_FORMAT_R16G16B16A16_SFLOAT;
        },
        1);
    CHECK(largest_difference(output, Picture(scene.output, {65504, 65504, 65504, 1})) == 0);
}

TEST_CASE_METHOD(Player, "alpha is upscaled on request, and leaves the colour alone", "[inputs]") {
    const auto alpha = [](const Picture& picture) {
        return paint(picture.size(), [&](int x, int y) { return Texel{picture.fetch(x, y)[3]}; });
    };
    const Picture plain = play();
    CHECK(largest_difference(alpha(plain), Picture(scene.output, {1})) == 0);
    desc.upscale_alpha = true;
    const Picture with_alpha = play();
    CHECK(psnr(with_alpha, plain) > same_picture);
    CHECK(psnr(alpha(with_alpha), alpha(scene.reference(frames - 1)), 1) > 24);
}

TEST_CASE_METHOD(Player, "the render size may change on every frame", "[inputs]") {
    constexpr std::array<VkExtent2D, 6> sizes{{{70, 44}, {1, 1}, {23, 15}, {47, 29}, {69, 20}, {35, 22}}};
    const auto resize = [&](Inputs& inputs, int frame) {
        inputs = Scene{.render = sizes[frame % sizes.size()]}.inputs(frame);
    };
    constexpr int last = 11;
    const Picture varied = play(resize, last + 1);
    const Picture without_history = play([&](Inputs& inputs, int) { inputs = scene.inputs(last); }, 1);
    CHECK(psnr(varied, scene.reference(last)) > psnr(without_history, scene.reference(last)) + 1);
}

TEST_CASE("a Vulkan 1.1 device writes the same picture through typed outputs", "[inputs]") {
    const engine::Backend backend = GENERATE(engine::Backend::fp32, engine::Backend::fp16);
    const Picture plain = Player({.backend = backend}).play({}, 3);
    Player old({.backend = backend, .api_version = VK_API_VERSION_1_1});
    REQUIRE_FALSE(old.gpu.context().has_format_features2());
    for (const VkFormat format : {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT,
                                  VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R8G8B8A8_UNORM}) {
        CAPTURE(format);
        const Picture typed = old.play([&](Inputs& inputs, int) { inputs.output_format = format; }, 3);
        CHECK(largest_difference(typed, plain) < 0.6 / 255);
    }
}

TEST_CASE("a device with every feature runs the slower backends too", "[inputs]") {
    Player player({.backend = engine::Backend::coopmat});
    player.desc.backend = engine::Backend::fp16;
    const Picture half = player.play({}, 2);
    player.desc.backend = engine::Backend::fp32;
    CHECK(psnr(player.play({}, 2), half) > same_picture);
}

}  // namespace d4r::test
