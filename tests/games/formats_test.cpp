// Whatever formats and usages a game's textures have, the picture is the same or the refusal is clean.
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/player.hpp"

namespace d4r::games {
namespace {

using namespace formats;

/// A GPU may round a stored value either way.
constexpr double one_step = 1.001;
constexpr uint32_t ldr_flags = flag::motion_at_render_size | flag::depth_inverted;

struct Formats {
    Format colour, depth, motion, exposure, mask, output = rgba32f;
};

constexpr Usage unwritable{.state = Usage::State::storage, .storage = Usage::Storage::none};
constexpr Usage claimed{.state = Usage::State::storage, .storage = Usage::Storage::claimed};

/// The values that a texture would hold.
Image rounded(const Image& image, const Format& format) {
    return unpack(pack(image, format), image.size(), format).slice(0, std::min(image.channels(), format.channels()));
}

/// Plays in these formats, and compares with the same values in 32-bit floats.
void check_formats(const Rig& rig, Formats chosen) {
    for (Format* format : {&chosen.colour, &chosen.depth, &chosen.motion, &chosen.exposure, &chosen.mask}) {
        if (rig.front() == Front::ffx && !rig.has(*format)) *format = rgba32f;
    }
    CAPTURE(chosen.colour.name, chosen.depth.name, chosen.motion.name, chosen.exposure.name, chosen.mask.name,
            chosen.output.name);
    Habits exact{.mask = {r32f}, .motion_scale = {2, -1}};  // with which the vectors fit a signed normalised format
    const auto round = [&](Frame& shot, int) {
        shot.colour = rounded(shot.colour, chosen.colour);
        shot.depth = rounded(shot.depth, chosen.depth);
        shot.motion = rounded(shot.motion, chosen.motion);
        shot.mask = rounded(shot.mask, chosen.mask);
        shot.exposure = rounded(Image({1, 1}, 1, 0.7F), chosen.exposure);
    };
    Habits habits = exact;
    habits.colour = {chosen.colour};
    habits.depth = {chosen.depth};
    habits.motion = {chosen.motion};
    habits.exposure = {chosen.exposure};
    habits.mask = {chosen.mask};
    habits.output = {chosen.output};

    const Film expected = play(rig, exact, round);
    const Film film = play(rig, habits, round);
    // An output of 8 bits is itself only about 59 dB from the exact picture.
    CHECK(likeness(film, expected) >= same_picture);
}

/// A frame for this output is refused with one line, and changes neither the output nor the history.
void check_refusal(const Rig& rig, Canvas& canvas, Result expected, std::string_view words) {
    Player player(rig);
    Film film;
    for (int frame = 0; frame < clip_length; ++frame) {
        if (frame >= clip_length / 2) {
            player.rebind([&](FrameDesc& desc) { desc.output.texture = canvas.texture(); });
            CHECK(player.evaluate() == rig.refusal(expected));
        }
        film.push_back(player.show(frame));
    }
    std::ignore = canvas.read({}, {});
    CHECK(complained_once(words));
    CHECK((film == plain_film(rig)));
}

Canvas output_canvas(const Rig& rig, const Format& format, const Usage& usage = output_usage) {
    return {rig.device(), {BallScene{}.output, format, usage}};
}

TEST_CASE_METHOD(Row, "Typeless textures get a fitting view, and spare channels are ignored",
                 "[row1][d3d11][d3d12][ffx][xess]") {
    check_formats(rig,
                  GENERATE(values<Formats>({
                      {rgba16_typeless, r32_typeless, rgba16_typeless, r32_typeless, r8_typeless, rgba16_typeless},
                      {rgba32_typeless, r16_typeless, rg16_typeless, r16f_typeless, rgba8_typeless, rgb10a2_typeless},
                      {rgb10a2_typeless, rg32_typeless, rg32_typeless, rgba16_typeless, r16f_typeless, rgba8_typeless},
                      {rgba8_typeless, r32_typeless, rgba32_typeless, rg32_typeless, r32_typeless, bgra8_typeless},
                      {bgra8_typeless, rgba32_typeless, rg8_typeless, rgba32_typeless, r8_typeless, rgba32_typeless},
                      {bgrx8_typeless, r32f, rg16_typeless, rg16_typeless, bgrx8},
                  })));
}

TEST_CASE_METHOD(Row, "Every typed input format gives the picture of its values",
                 "[row1][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    check_formats(rig, GENERATE(values<Formats>({
                           {rgba16f, r16f, rg16f, r16f, r8},
                           {rg11b10f, r16, rgba16f, rgba16f, rgba8},
                           {rgb9e5, rg32f, rg16_snorm, rgba32f, r16f},
                           {rgb10a2, rgba32f, rgba32f, rg32f, r16},
                           {rgba16, r32f, rgba16_snorm, rg11b10f, bgra8},
                           {bgra8, rg16f, rg8_snorm, r8, rg16f},
                           {b5g6r5, r32f, rg32f, rg16f, rgba16f},
                       })));
}

TEST_CASE_METHOD(Row, "Only depth is read from a depth buffer, whichever end is near",
                 "[row2][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    Habits habits;
    for (const Format& format :
         {d16, d24, d32, d24s8, d32s8, d16_typeless, d32_typeless, d24s8_typeless, d32s8_typeless}) {
        if (!rig.has(format)) continue;
        habits.depth = {format};
        habits.flags ^= flag::depth_inverted;
        CAPTURE(format.name, habits.flags);
        CHECK(likeness(play(rig, habits), plain_film(rig)) >= same_picture);
    }
    habits.wrong_flags = flag::depth_inverted;
    CHECK(likeness(play(rig, habits), plain_film(rig)) < same_picture);
}

TEST_CASE_METHOD(Row, "A view of depth and stencil together is read as depth", "[row2][vulkan][xess][d4r]") {
    for (const Slot& slot : {Slot{.format = d24s8, .usage = {.views_stencil = true}},
                             Slot{.format = d32s8, .usage = {.has_siblings = true, .views_stencil = true}}}) {
        CHECK(likeness(play(rig, {.depth = slot}), plain_film(rig)) >= same_picture);
    }
}

TEST_CASE_METHOD(Row, "Every output format holds the same picture, rounded once",
                 "[row3][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    for (const Format& format : {rgba16f, rg11b10f, rgba16, rgb10a2, rgba8, bgra8}) {
        if (!rig.has(format)) continue;
        CAPTURE(format.name);
        CHECK(rounding_error(play(rig, {.output = {format}}), plain_film(rig), format) <= one_step);
    }
}

TEST_CASE_METHOD(Row, "The game may draw over the output, or give another each frame",
                 "[row3][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    Player player(rig);
    Canvas coarse = output_canvas(rig, rgba8);
    for (int frame = 0; frame < clip_length; frame += 2) {
        player.draw(frame);
        player.rebind([&](FrameDesc& desc) { desc.output.texture = coarse.texture(); });
        REQUIRE(player.evaluate() == Result::success);
        player.targets().output().write(Image(BallScene{}.output, 4, 9));
        CHECK((player.show(frame + 1) == plain_film(rig)[frame + 1]));
    }
}

TEST_CASE_METHOD(Row, "An output that shaders cannot write is refused", "[row20][vulkan][d3d12][ffx]") {
    Canvas output = output_canvas(rig, rgba16f, unwritable);
    check_refusal(rig, output, Result::rw_flag_missing, rig.front() == Front::ngx ? "Output" : "output");
}

TEST_CASE_METHOD(Row, "An output format that only some GPUs store is written or refused", "[row20][vulkan]") {
    const Format format = GENERATE(bgr10a2, b5g6r5, rgba16_snorm);
    CAPTURE(format.name);
    const Habits habits{.output = {.format = format, .usage = claimed}};
    Player probe(rig, habits);
    probe.draw(0);
    const Result result = probe.evaluate();
    if (result == Result::success) {
        CHECK(rounding_error(play(rig, habits), plain_film(rig), format) <= one_step);
    } else {
        CHECK(result == Result::unsupported_format);
        CHECK(complained_once("cannot write"));
        std::ignore = probe.targets().output().read({}, {});
    }
}

TEST_CASE_METHOD(Row, "An output that shaders cannot write is copied to", "[row20][d3d11][xess]") {
    CHECK((play(rig, {.output = {.format = rgba32f, .usage = unwritable}}) == plain_film(rig)));
    const Slot part{.format = rgb10a2,
                    .origin = {5, 3},
                    .size = {60, 40},
                    .usage = {.storage = Usage::Storage::none, .has_siblings = true}};
    CHECK(rounding_error(play(rig, {.output = part}), plain_film(rig), part.format) <= one_step);

    Canvas small(rig.device(), {{47, 32}, rgba16f, unwritable});
    check_refusal(rig, small, Result::invalid_parameter, "does not hold 48x32");
}

TEST_CASE_METHOD(Row, "An sRGB colour is read as its stored values", "[row21][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const Film expected = play(rig, {.flags = ldr_flags, .colour = {rgba8}});
    for (const Format& format : {rgba8_srgb, bgra8_srgb}) {
        CAPTURE(format.name);
        CHECK(likeness(play(rig, {.flags = ldr_flags, .colour = {format}}), expected) >= same_picture);
    }
}

TEST_CASE_METHOD(Row, "An sRGB output holds the values that a UNORM one does", "[row21][d3d11][xess]") {
    const Film expected = play(rig, {.flags = ldr_flags, .output = {rgba8}});
    for (const Format& format : {rgba8_srgb, bgra8_srgb}) {
        CAPTURE(format.name);
        CHECK((play(rig, {.flags = ldr_flags, .output = {.format = format, .usage = unwritable}}) == expected));
    }
}

TEST_CASE_METHOD(Row, "An sRGB output is refused as unwritable", "[row21][vulkan][d3d12][xess][d4r]") {
    // Direct3D 12 will not create one with unordered access, but a Vulkan host can say what it likes.
    Canvas output = output_canvas(rig, bgra8_srgb, rig.device().api() == Api::vulkan ? claimed : unwritable);
    check_refusal(rig, output, Result::rw_flag_missing, rig.front() == Front::ngx ? "Output" : "output");
}

TEST_CASE_METHOD(Row, "One texture for colour and output is refused", "[row22][vulkan][d3d12][ffx][xess][d4r]") {
    const auto both = std::make_shared<Canvas>(output_canvas(rig, rgba32f));
    Region FrameDesc::* const input = GENERATE(&FrameDesc::colour, &FrameDesc::mask);
    Player player(rig, {.output = {.shared = both}});
    player.draw(0);
    player.rebind([&](FrameDesc& desc) { (desc.*input).texture = both->texture(); });
    CHECK(player.evaluate() == rig.refusal(Result::invalid_parameter));
    std::ignore = both->read({}, {});
    CHECK(complained_once("are the same"));
}

TEST_CASE_METHOD(Row, "One texture for colour and output gives the same picture", "[row22][d3d11][xess]") {
    const auto both = std::make_shared<Canvas>(output_canvas(rig, rgba32f, GENERATE(output_usage, unwritable)));
    CHECK((play(rig, {.colour = {.shared = both}, .output = {.shared = both}}) == plain_film(rig)));
}

}  // namespace
}  // namespace d4r::games
