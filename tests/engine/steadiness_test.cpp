// What a player must be able to trust: no value grows by itself, and the darkest and the brightest come through.
#include "engine/base/embedded.hpp"
#include "engine/models/model.hpp"
#include "tests/engine/frames.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <cmath>
#include <functional>
#include <random>

namespace d4r::test {
namespace {

using engine::Preset;

constexpr std::array presets{Preset::e, Preset::f_native, Preset::f_3x, Preset::m, Preset::lite};

/// Of a place in output pixels, and a frame.
using World = std::function<Texel(float, float, int)>;

Texel grey(float level) {
    return {level, level, level};
}

Texel wall(float x, float y) {
    return grey(std::fmod(x + 0.3F * y + 100, 9.F) < 2 ? 0.06F : 0.2F);
}

/// Small ones, 16 pixels apart.
bool is_on_lamp(float x, float y) {
    return std::hypot(std::fmod(x + 16, 16.F) - 7.2F, std::fmod(y + 16, 16.F) - 8.4F) < 1.4F;
}

/// A camera that pans by `speed` output pixels a frame.
class Camera {
public:
    explicit Camera(Preset preset, bool hdr = true, std::shared_ptr<const engine::Model> model = nullptr)
        : upscaler_(device_, describe(preset, hdr, std::move(model))) {}

    Image film(const World& world, int frames) {
        Image picture;
        for (const int end = frame_ + frames; frame_ < end; ++frame_) {
            Inputs inputs = scene_.inputs(frame_);
            const auto [right, down] = inputs.values.jitter;
            inputs.colour = paint(scene_.render, 3, [&](int x, int y) {
                const float moved = speed * static_cast<float>(frame_);
                return world(2 * (static_cast<float>(x) + 0.5F - right) + moved,
                             2 * (static_cast<float>(y) + 0.5F - down), frame_);
            });
            inputs.depth = Image(scene_.render, 1, 0.1F);
            inputs.motion = flat(scene_.render, {speed / 2, 0});
            inputs.values.motion_scale = {1, 1};
            picture = upscale(gpu_, upscaler_, inputs).slice(0, 3);
        }
        return picture;
    }

    float speed = 0;

private:
    [[nodiscard]] engine::UpscalerDesc describe(Preset preset, bool hdr,
                                                std::shared_ptr<const engine::Model> model) const {
        engine::UpscalerDesc desc = scene_.desc(gpu_);
        desc.preset = preset;
        desc.hdr = hdr;
        desc.model = std::move(model);
        return desc;
    }

    Gpu gpu_{engine::Backend::fp32};
    Scene scene_{.output = {48, 32}, .render = {24, 16}};
    engine::Device device_{gpu_.borrowed()};
    engine::Upscaler upscaler_;
    int frame_ = 0;
};

float brightest(const Image& picture) {
    return std::ranges::max(picture.values());
}

/// With a head that says anything, and loudly.
std::shared_ptr<const engine::Model> wild_model(Preset preset, std::mt19937& random) {
    engine::Model model = engine::read_model(engine::model_file(preset));
    std::normal_distribution<float> normal;
    for (engine::Layer& layer : model.layers) {
        if (layer.name != "head" && layer.name != "look.b") continue;
        std::ranges::generate(layer.weights, [&] { return to_half(normal(random)); });
        std::ranges::generate(layer.bias, [&] { return to_half(6 * normal(random)); });
    }
    return std::make_shared<engine::Model>(std::move(model));
}

}  // namespace

TEST_CASE("with any weights, no output is twice the brightest input so far", "[steadiness]") {
    const auto [preset, seed] = GENERATE(
        table<Preset, int>({{Preset::e, 1}, {Preset::e, 2}, {Preset::lite, 3}, {Preset::lite, 4}, {Preset::m, 5}}));
    std::mt19937 random(seed);
    Camera camera(preset, seed != 4, wild_model(preset, random));
    std::uniform_real_distribution<float> share;
    for (const float level : {0.02F, 1.F, 100.F}) {
        camera.speed = share(random);
        const World specks = [&](float, float, int) { return grey(share(random) < 0.1F ? level : level / 50); };
        for (int frame = 0; frame < 25; ++frame) {
            CAPTURE(seed, level, frame);
            REQUIRE(brightest(camera.film(specks, 1)) < 2 * level);
        }
    }
}

TEST_CASE("small lamps stay lit, and do not grow", "[steadiness]") {
    const Preset preset = GENERATE(from_range(presets));
    CAPTURE(preset);
    Camera camera(preset);
    const World lamps = [](float x, float y, int) { return is_on_lamp(x, y) ? grey(300) : wall(x, y); };
    for (int frame = 0; frame < 32; ++frame) REQUIRE(brightest(camera.film(lamps, 1)) < 600);
    CHECK(brightest(camera.film(lamps, 1)) > 30);
}

TEST_CASE("sparks on a dark wall get no black rim", "[steadiness]") {
    const Preset preset = GENERATE(from_range(presets));
    CAPTURE(preset);
    Camera camera(preset);
    constexpr float level = 0.01F;
    std::ignore = camera.film([](float, float, int) { return grey(level); }, 6);
    const World sparks = [](float x, float y, int) { return grey(is_on_lamp(x, y) ? 8 : level); };
    const Image picture = camera.film(sparks, 1);
    CHECK(brightest(picture) > 0.1F);
    CHECK(std::ranges::min(picture.values()) > 0.9F * level);
}

TEST_CASE("a ramp of any level comes through beside a wall, with and without the HDR flag", "[steadiness]") {
    const Preset preset = GENERATE(Preset::e, Preset::lite);
    const bool hdr = GENERATE(true, false);
    Camera camera(preset, hdr);
    for (const float level : {0.0001F, 0.003F, 2.5F, 900.F, 40000.F}) {
        const auto ramp = [&](float x) { return level * (1 + x / 80); };
        const Image picture =
            camera.film([&](float x, float y, int) { return y < 16 ? wall(x, y) : grey(ramp(x)); }, 24);
        for (uint32_t x = 4; x < 44; ++x) {
            CAPTURE(preset, hdr, level, x);
            REQUIRE(std::abs(picture.at(x, 27, 1) / ramp(static_cast<float>(x) + 0.5F) - 1) < 0.02F);
        }
    }
}

TEST_CASE("a dark room is upscaled as well as a lit one", "[steadiness]") {
    const auto room = [](float level) {
        const World world = [=](float x, float y, int) { return grey(level * wall(x, y)[0]); };
        return Camera(Preset::e).film(world, 16).scaled(1 / level);
    };
    CHECK(psnr(room(1e-4F), room(1e-3F), 3) > 50);
    CHECK(psnr(room(1e-4F), room(1), 3) > 30);
}

TEST_CASE("without the HDR flag, one small lamp above white keeps its hue", "[steadiness]") {
    Camera camera(Preset::e, false);
    constexpr Texel lamp{2.5F, 1.6F, 0.8F};
    std::ignore = camera.film([](float x, float y, int) { return wall(x, y); }, 4);
    const Image picture =
        camera.film([&](float x, float y, int) { return std::hypot(x - 24, y - 16) < 9 ? lamp : wall(x, y); }, 6);
    for (uint32_t c = 0; c < 3; ++c) CHECK(std::abs(picture.at(24, 16, c) / lamp.at(c) - 1) < 0.02F);
}

TEST_CASE("ten frames after one of NaN or huge values, the picture is back", "[steadiness]") {
    const Preset preset = GENERATE(from_range(presets));
    const bool hdr = GENERATE(true, false);
    const float bad = GENERATE(std::nanf(""), 6e4F);
    const World world = [](float x, float y, int) { return wall(x, y); };
    const Image reference = paint({48, 32}, 3, [](int x, int y) {
        float sum = 0;
        for (int n = 0; n < 64; ++n) {
            sum += wall(static_cast<float>(x) + (static_cast<float>(n) + 0.5F) / 64,
                        static_cast<float>(y) + std::fmod(0.618F * static_cast<float>(n), 1.F))[0];
        }
        return grey(sum / 64);
    });
    Camera camera(preset, hdr);
    const double fresh = psnr(camera.film(world, 10), reference, 3);
    std::ignore = camera.film([&](float, float, int) { return grey(bad); }, 1);
    CAPTURE(preset, hdr, bad);
    CHECK(psnr(camera.film(world, 10), reference, 3) > fresh - 1);
}

TEST_CASE("thin lights that go out are dark within eight frames", "[steadiness]") {
    const Preset preset = GENERATE(from_range(presets));
    CAPTURE(preset);
    Camera camera(preset);
    const auto strips = [](float level) {
        return [=](float x, float y, int) {
            return grey(std::fmod(0.9F * x + 0.44F * y + 11, 11.F) < 0.8F ? level : 0.02F);
        };
    };
    CHECK(brightest(camera.film(strips(4), 32)) > 0.5F);
    CHECK(brightest(camera.film(strips(0.03F), 9)) < 0.06F);
}

}  // namespace d4r::test
