// However a game hands over the same scene, the picture is the same.
#include "tests/engine/frames.hpp"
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
    Image play(const Change& change = {}, int count = frames) {
        engine::Upscaler upscaler(device, desc);
        Image output;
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

double likeness(const Image& a, const Image& b) {
    return psnr(a, b, 3);
}

}  // namespace

TEST_CASE_METHOD(Player, "each image honours its own origin", "[inputs]") {
    const Image mask = paint(scene.render, 1, [](uint32_t x, uint32_t y) { return Texel{x < 9 && y < 7 ? 1.F : 0.F}; });
    const Image plain = play([&](Inputs& inputs, int) { inputs.mask = mask; });
    CHECK(likeness(plain, play()) < same_picture);

    const Image padded = play([&](Inputs& inputs, int) {
        inputs.mask = mask;
        const auto move = [&](client::Slot& slot, client::Origin origin) {
            slot.origin = origin;
            slot.size = {80, 50};
        };
        move(inputs.layout.colour, {3, 1});
        move(inputs.layout.depth, {0, 4});
        move(inputs.layout.motion, {6, 0});
        move(inputs.layout.exposure, {1, 2});
        move(inputs.layout.mask, {2, 5});
        move(inputs.layout.output, {5, 2});
    });
    CHECK(largest_difference(padded, plain) == 0);
}

TEST_CASE_METHOD(Player, "both depth directions give the same picture", "[inputs]") {
    const Image plain = play();
    desc.depth_inverted = false;
    const Image flipped = play([](Inputs& inputs, int) {
        for (float& z : inputs.depth.values()) z = 1 - z;
    });
    CHECK(largest_difference(flipped, plain) == 0);
}

TEST_CASE_METHOD(Player, "jitter in the motion vectors is removed", "[inputs]") {
    const Image plain = play();
    desc.motion_jittered = true;
    const Image jittered = play([&](Inputs& inputs, int frame) {
        const client::Jitter before = scene.inputs(std::max(frame - 1, 0)).values.jitter;
        for (size_t index = 0; index < inputs.motion.values().size(); ++index) {
            const size_t axis = index % 2;
            inputs.motion.values()[index] +=
                (before[axis] - inputs.values.jitter[axis]) / inputs.values.motion_scale[axis];
        }
    });
    CHECK(likeness(jittered, plain) > same_picture);
}

TEST_CASE_METHOD(Player, "motion at the output size gives the same picture", "[inputs]") {
    const Image plain = play();
    desc.motion_at_render_size = false;
    const Image fine = play([&](Inputs& inputs, int) {
        const auto texel = [&](int pixel, size_t axis) {
            return static_cast<int>(std::floor((static_cast<float>(pixel) + 0.5F) / 2 + inputs.values.jitter[axis]));
        };
        inputs.motion =
            paint(scene.output, 2, [&](int x, int y) { return fetch(inputs.motion, texel(x, 0), texel(y, 1)); });
        inputs.values.motion_scale = {1, 1};
    });
    CHECK(likeness(fine, plain) > same_picture);
}

TEST_CASE_METHOD(Player, "an sRGB view is read as its stored values", "[inputs]") {
    desc.hdr = false;
    const Image plain = play([](Inputs& inputs, int) { inputs.layout.colour = {formats::rgba8}; });
    const Image encoded = play([](Inputs& inputs, int) { inputs.layout.colour = {formats::rgba8_srgb}; });
    CHECK(likeness(encoded, plain) > same_picture);
}

TEST_CASE_METHOD(Player, "a changing pre-exposure scales the picture and nothing else", "[inputs]") {
    const auto pre_exposure = [](int frame) { return frame % 2 == 0 ? 0.03F : 50.F; };
    const Image varied = play([&](Inputs& inputs, int frame) {
        inputs.values.pre_exposure = pre_exposure(frame);
        inputs.colour = inputs.colour.scaled(pre_exposure(frame));
    });
    CHECK(likeness(varied.scaled(1 / pre_exposure(frames - 1)), play()) > same_picture);
}

TEST_CASE_METHOD(Player, "a change of exposure keeps the history", "[inputs]") {
    const auto brighten_at = [](int first) {
        return [=](Inputs& inputs, int frame) { inputs.values.exposure_scale = frame >= first ? 3 : 1; };
    };
    const Image plain = play();
    CHECK(likeness(play(brighten_at(frames - 1)), plain) > same_picture);
    CHECK(likeness(play(brighten_at(frames - 2)), plain) > 35);
}

TEST_CASE_METHOD(Player, "a metered scene gives the same picture at any scale", "[inputs]") {
    const auto play_scaled = [&](float scale) {
        return play([&](Inputs& inputs, int) {
                   inputs.colour = inputs.colour.scaled(scale);
                   inputs.exposure = {};
               })
            .scaled(1 / scale);
    };
    const Image plain = play_scaled(1);
    CHECK(likeness(play_scaled(100), plain) > same_picture);
    CHECK(likeness(play_scaled(0.01F), plain) > same_picture);
}

TEST_CASE_METHOD(Player, "a reset forgets everything", "[inputs]") {
    const Image fresh = play([&](Inputs& inputs, int frame) { inputs = scene.inputs(frame + 3); }, 3);
    const Image after_reset = play([](Inputs& inputs, int frame) { inputs.values.reset = frame == 3; }, 6);
    CHECK(largest_difference(after_reset, fresh) == 0);
}

TEST_CASE_METHOD(Player, "bad values leave the output finite, and their damage fades", "[inputs]") {
    constexpr int bad_frame = 4;
    const auto spoil = [](Inputs& inputs, int frame) {
        if (frame != bad_frame) return;
        uint32_t x = 2;
        inputs.mask = Image(inputs.colour.size(), 1);
        for (const float bad : {not_a_number, infinity, -infinity, -5.F, 3e38F}) {
            uint32_t y = 3;
            for (Image* image : {&inputs.colour, &inputs.depth, &inputs.motion, &inputs.mask}) {
                std::fill_n(&image->at(x, y, 0), image->channels(), bad);
                y += 5;
            }
            x += 4;
        }
    };
    const Image plain = play({}, bad_frame + frames);
    const Image at_once = play(spoil, bad_frame + 1);
    CHECK(std::ranges::all_of(at_once.values(), [](float value) { return std::isfinite(value) && value >= 0; }));
    CHECK(likeness(play(spoil, bad_frame + frames), plain) > 40);
}

TEST_CASE_METHOD(Player, "a bright colour stays finite in a half-float output", "[inputs]") {
    const Image output = play(
        [&](Inputs& inputs, int) {
            inputs.colour = Image(scene.render, 3, 1e6F);
            inputs.exposure = Image({1, 1}, 1, 1e-3F);
            inputs.layout.output = {formats::rgba16f};
        },
        1);
    CHECK(largest_difference(output, flat(scene.output, {65504, 65504, 65504, 1})) == 0);
}

TEST_CASE_METHOD(Player, "alpha is upscaled on request, and leaves the colour alone", "[inputs]") {
    const auto alpha = [](const Image& picture) { return picture.slice(3, 1); };
    const Image plain = play();
    CHECK(largest_difference(alpha(plain), Image(scene.output, 1, 1), 1) == 0);
    desc.upscale_alpha = true;
    const Image with_alpha = play();
    CHECK(likeness(with_alpha, plain) > same_picture);
    CHECK(psnr(alpha(with_alpha), alpha(scene.reference(frames - 1)), 1) > 24);
}

TEST_CASE_METHOD(Player, "the render size may change on every frame", "[inputs]") {
    constexpr std::array<Size, 6> sizes{{{70, 44}, {1, 1}, {23, 15}, {47, 29}, {69, 20}, {35, 22}}};
    const auto resize = [&](Inputs& inputs, int frame) {
        inputs = Scene{.render = sizes[frame % sizes.size()]}.inputs(frame);
    };
    constexpr int last = 11;
    const Image varied = play(resize, last + 1);
    const Image without_history = play([&](Inputs& inputs, int) { inputs = scene.inputs(last); }, 1);
    CHECK(likeness(varied, scene.reference(last)) > likeness(without_history, scene.reference(last)) + 1);
}

TEST_CASE("a Vulkan 1.1 device writes the same picture through typed outputs", "[inputs]") {
    const engine::Backend backend = GENERATE(engine::Backend::fp32, engine::Backend::fp16);
    const Image plain = Player({.backend = backend}).play({}, 3);
    Player old({.backend = backend, .api_version = VK_API_VERSION_1_1});
    REQUIRE_FALSE(old.gpu.context().has_format_features2());
    for (const client::Format& format : {formats::rgba32f, formats::rgba16f, formats::rgba16, formats::rgba8}) {
        CAPTURE(format.name);
        const Image typed = old.play([&](Inputs& inputs, int) { inputs.layout.output = {format}; }, 3);
        CHECK(largest_difference(typed, plain) < 0.6 / 255);
    }
}

TEST_CASE("a device with every feature runs the slower backends too", "[inputs]") {
    Player player({.backend = engine::Backend::coopmat});
    player.desc.backend = engine::Backend::fp16;
    const Image half = player.play({}, 2);
    player.desc.backend = engine::Backend::fp32;
    CHECK(likeness(player.play({}, 2), half) > same_picture);
}

}  // namespace d4r::test
