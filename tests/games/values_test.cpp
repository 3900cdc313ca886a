// What the values in a game's images mean, and what happens when they are wrong or missing.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <limits>

#include "tests/support/player.hpp"
#include "tools/client/score.hpp"

namespace d4r::games {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr uint32_t plain_flags = flag::hdr | flag::motion_at_render_size | flag::depth_inverted;

/// The scene is lit `brightness(frame)` times as brightly, and the film is dimmed back.
Film play_lit(const Rig& rig, const Habits& habits, const std::function<float(int)>& brightness,
              const Change& change = {}) {
    Film film = play(rig, habits, [&](Frame& shot, int frame) {
        shot.colour = shot.colour.scaled(brightness(frame));
        if (change) change(shot, frame);
    });
    for (int frame = 0; frame < clip_length; ++frame) film[frame] = film[frame].scaled(1 / brightness(frame));
    return film;
}

Change exposure_of(float value) {
    return [=](Frame& shot, int) { shot.exposure.at(0, 0, 0) = value; };
}

const Film& metered_film(const Rig& rig) {
    static const Film film = play(rig, {.exposure = {}});
    return film;
}

TEST_CASE_METHOD(Row, "Vectors at the output size do as well as small ones",
                 "[row7][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const Habits habits{.flags = plain_flags ^ flag::motion_at_render_size, .motion_scale = {48, -32}};
    const Film film = play(rig, habits);
    CHECK(quality(film) >= quality(plain_film(rig)) - 0.3);

    Habits mistaken = habits;
    mistaken.wrong_flags = flag::motion_at_render_size;
    CHECK(quality(play(rig, mistaken)) < quality(film) - 1);
    const Variable setting("D4R_MV_LOW_RES", "off");
    CHECK((play(rig, mistaken) == film));
}

TEST_CASE_METHOD(Row, "Small vectors that are called large can be overridden",
                 "[row7][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const Habits mistaken{.wrong_flags = flag::motion_at_render_size};
    {
        Player player(rig, mistaken);
        player.draw(0);
        CHECK(player.record() == rig.refusal(Result::invalid_parameter));
        CHECK(complained_once("MVLowRes"));
    }
    const Variable setting("D4R_MV_LOW_RES", "on");
    CHECK((play(rig, mistaken) == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "Jitter in the vectors is removed", "[row8][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const auto [speed, size_flag] =
        GENERATE(table<float, uint32_t>({{1, 0}, {0, 0}, {1, flag::motion_at_render_size}}));
    CAPTURE(speed, size_flag);
    Habits habits{.scene = {.speed = speed}, .flags = plain_flags ^ size_flag};
    const Film expected = play(rig, habits);
    habits.flags |= flag::motion_jittered;
    CHECK(likeness(play(rig, habits), expected) >= same_picture);
}

TEST_CASE_METHOD(Row, "The flag for jittered vectors can be overridden",
                 "[row8][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const bool jittered = GENERATE(true, false);
    const Habits mistaken{.flags = plain_flags | (jittered ? flag::motion_jittered : 0),
                          .wrong_flags = flag::motion_jittered};
    CHECK(quality(play(rig, mistaken)) < quality(plain_film(rig)) - 1);
    const Variable setting("D4R_MV_JITTERED", jittered ? "on" : "off");
    CHECK(likeness(play(rig, mistaken), plain_film(rig)) >= same_picture);
}

TEST_CASE_METHOD(Row, "A frame without exposure is metered, at any brightness",
                 "[row9][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    CHECK(quality(metered_film(rig)) >= quality(plain_film(rig)) - 1);
    for (const float brightness : {0.01F, 100.0F}) {
        CAPTURE(brightness);
        const Film film = play_lit(rig, {.exposure = {}}, [&](int) { return brightness; });
        CHECK(likeness(film, metered_film(rig)) >= same_picture);
    }
}

TEST_CASE_METHOD(Row, "An unusable exposure gives way to the meter", "[row9][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    CHECK((play(rig, {}, exposure_of(0)) == metered_film(rig)));
    CHECK((play(rig, {.exposure = {formats::r8_uint}}) == metered_film(rig)));
    CHECK(complained_once(rig.front() == Front::ngx ? "ExposureTexture" : "exposure"));

    // Nothing tells this one from a true exposure, so it is only brought within five stops, and metering takes a flag.
    const Change misleading = exposure_of(1e-5F);
    const Film misled = play(rig, {}, misleading);
    CHECK(misled != metered_film(rig));
    CHECK(quality(misled) > quality(metered_film(rig)) - 1);
    CHECK((play(rig, {.flags = plain_flags | flag::auto_exposure}, misleading) == metered_film(rig)));
    const Variable setting("D4R_AUTO_EXPOSURE", "on");
    CHECK((play(rig, {}, misleading) == metered_film(rig)));
}

TEST_CASE_METHOD(Row, "A mask counts, and a placeholder for one does not",
                 "[row9][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    CHECK(likeness(play(rig, {.mask = {formats::r8}}), plain_film(rig)) < same_picture);
    const auto clear = [](Frame& shot, int) { shot.mask = shot.mask.scaled(0); };
    CHECK((play(rig, {.mask = {formats::r8}}, clear) == plain_film(rig)));
    for (const Slot& placeholder : {Slot{.format = formats::rgba8, .size = {1, 1}}, Slot{formats::r8_uint}}) {
        CHECK((play(rig, {.mask = placeholder}) == plain_film(rig)));
        CHECK(complained_once("going on without it"));
    }
}

TEST_CASE_METHOD(Row, "Inputs that d4r does not use change nothing", "[row9][vulkan][d3d11][d3d12]") {
    const Canvas unused(rig.device(), {{3, 3}, formats::r8_uint});
    Player player(rig, {.by_hand = true});
    ngx::Parameters& parameters = player.parameters();
    parameters.set(key::create_flags, plain_flags | flag::sharpening);
    REQUIRE(player.create() == Result::success);
    for (const char* image : {"TransparencyMask", "GBuffer.Albedo", "GBuffer.Normals", "MotionVectors3D",
                              "IsParticleMask", "AnimatedTextureMask", "DepthHighRes", "RayTracingHitDistance"}) {
        player.feature().set_texture(image, unused.texture());
    }
    parameters.set(key::sharpness, 0.7F);
    parameters.set("FrameTimeDeltaInMsec", 16.6F);
    parameters.set("TonemapperType", 3U);
    CHECK((player.play() == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "Colour from 0 to 1 needs no exposure, and may have alpha",
                 "[row9][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const uint32_t flags = plain_flags ^ flag::hdr;
    const Film film = play(rig, {.flags = flags, .exposure = {}});
    CHECK(quality(film) >= quality(plain_film(rig)) - 1);
    CHECK((film.back().slice(3, 1) == Image(BallScene{}.output, 1, 1)));
    if (rig.front() == Front::ffx || rig.front() == Front::xess) return;  // neither has a flag for alpha

    const Film with_alpha = play(rig, {.flags = flags | flag::upscale_alpha}, exposure_of(50));
    CHECK(likeness(with_alpha, film) >= same_picture);
    CHECK(psnr(with_alpha.back().slice(3, 1), BallScene{}.truth(clip_length - 1).slice(3, 1)) > 24);
}

TEST_CASE_METHOD(Row, "Exposure factors that are unset or zero mean 1",
                 "[row10][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const auto alternate = [](Frame& shot, int frame) {
        shot.values.pre_exposure = static_cast<float>(frame % 2);
        shot.values.exposure_scale = static_cast<float>(frame / 2 % 2);
    };
    CHECK((play(rig, {}, alternate) == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "A changing pre-exposure scales the picture and no more",
                 "[row10][vulkan][d3d11][d3d12][ffx][d4r]") {
    const auto pre_exposure = [](int frame) { return std::array{0.03F, 50.0F, 1.0F, 1.1F, 7.0F}[frame % 5]; };
    const auto tell = [&](Frame& shot, int frame) { shot.values.pre_exposure = pre_exposure(frame); };
    CHECK(likeness(play_lit(rig, {}, pre_exposure, tell), plain_film(rig)) >= same_picture);
    CHECK(likeness(play_lit(rig, {.exposure = {}}, pre_exposure, tell), metered_film(rig)) >= same_picture);
}

TEST_CASE_METHOD(Row, "A changing exposure scale costs no flash and no detail",
                 "[row10][vulkan][d3d11][d3d12][xess][d4r]") {
    const auto cancel_out = [](Frame& shot, int frame) {
        const auto scale = static_cast<float>(1 << frame % 7);
        shot.values.exposure_scale = scale;
        shot.exposure = shot.exposure.scaled(1 / scale);
    };
    CHECK((play(rig, {}, cancel_out) == plain_film(rig)));

    const Film film = play(rig, {}, [](Frame& shot, int frame) {
        shot.values.exposure_scale = frame < 9 ? 1.0F : frame < 13 ? 3.0F : 0.5F;
    });
    for (int frame = 9; frame < clip_length; ++frame) {
        CAPTURE(frame);
        const Image truth = BallScene{}.truth(frame);
        CHECK(likeness(film[frame], truth) >= likeness(plain_film(rig)[frame], truth) - 1);
    }
}

constexpr int bad_frame = 3;
/// In dB from an undisturbed run: far above the pictures' own distance from the truth.
constexpr double undamaged = 40;

bool is_sound(const Film& film) {
    return std::ranges::all_of(film, [](const Image& image) {
        return std::ranges::all_of(image.values(), [](float value) { return std::isfinite(value) && value >= 0; });
    });
}

TEST_CASE_METHOD(Row, "Bad texels do local damage that fades", "[row19][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const auto [name, image, flags] = GENERATE(table<std::string_view, Image Frame::*, uint32_t>({
        {"colour", &Frame::colour, plain_flags},
        {"metered colour", &Frame::colour, plain_flags | flag::auto_exposure | flag::upscale_alpha},
        {"colour from 0 to 1", &Frame::colour, plain_flags ^ flag::hdr},
        {"motion", &Frame::motion, plain_flags},
        {"depth", &Frame::depth, plain_flags},
        {"mask", &Frame::mask, plain_flags},
    }));
    CAPTURE(name);
    const Habits habits{.flags = flags, .mask = {image == &Frame::mask ? formats::r32f : Format{}}};
    const Film expected = flags == plain_flags && image != &Frame::mask ? plain_film(rig) : play(rig, habits);
    const Film film = play(rig, habits, [&](Frame& shot, int frame) {
        if (frame != bad_frame) return;
        Image& spoilt = shot.*image;
        uint32_t y = 2;
        for (const float bad : {not_a_number, infinity, -infinity, -5.0F, 3e38F}) {
            std::fill_n(&spoilt.at(2, y, 0), 2 * spoilt.channels(), bad);
            y += 2;
        }
    });
    CHECK(is_sound(film));
    const auto far_half = [](const Image& picture) { return picture.cropped({24, 0}, {24, 32}); };
    for (int frame = bad_frame; frame < clip_length; ++frame) {
        CAPTURE(frame);
        CHECK(likeness(far_half(film[frame]), far_half(expected[frame])) >= undamaged);
    }
    CHECK(likeness(film.back(), expected.back()) >= undamaged);
    CHECK(quality(film) >= quality(expected) - 1);
}

TEST_CASE_METHOD(Row, "A wholly bad frame is soon forgotten", "[row19][vulkan][d3d11][d3d12][ffx][d4r]") {
    const auto [bad, only_exposure] = GENERATE(table<float, bool>(
        {{not_a_number, false}, {infinity, false}, {-1, false}, {not_a_number, true}, {1e-44F, true}}));
    CAPTURE(bad, only_exposure);
    const Film film = play(rig, {}, [&](Frame& shot, int frame) {
        shot.values.pre_exposure = frame == bad_frame ? bad : 1;
        shot.values.exposure_scale = frame == bad_frame ? bad : 1;
        if (frame != bad_frame) return;
        std::ranges::fill(shot.exposure.values(), bad);
        if (only_exposure) return;
        for (Image* image : {&shot.colour, &shot.depth, &shot.motion}) std::ranges::fill(image->values(), bad);
        shot.values.jitter = {bad, bad};
        shot.values.motion_scale[0] = bad;
    });
    CHECK(is_sound(film));
    if (only_exposure) {
        CHECK(quality(film) >= quality(plain_film(rig)) - 1);
        CHECK(likeness(film, plain_film(rig)) >= undamaged);
        return;
    }
    // It costs what a cut does, and ten frames later that is under 1 dB.
    const Film cut = play(rig, {}, [](Frame& shot, int frame) { shot.values.reset |= frame == bad_frame + 1; });
    for (int frame = bad_frame + 1; frame < clip_length; ++frame) {
        CAPTURE(frame);
        CHECK(likeness(film[frame], cut[frame]) >= same_picture);
        const Image truth = BallScene().truth(frame);
        if (frame >= bad_frame + 10) CHECK(likeness(film[frame], truth) >= likeness(plain_film(rig)[frame], truth) - 1);
    }
}

}  // namespace
}  // namespace d4r::games
