// What FidelityFX, XeSS and d4r's own API can ask for and NGX cannot, and what all of them must share with it.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cmath>

#include "tests/support/player.hpp"
#include "tools/client/score.hpp"

namespace d4r::games {
namespace {

const uint32_t large_motion = Habits{}.flags ^ flag::motion_at_render_size;

void reset_always(Frame& shot, int /*frame*/) {
    shot.values.reset = true;
}

TEST_CASE_METHOD(Row, "Dilated motion does without depth", "[fronts][xess][d4r][vulkan][d3d11][d3d12]") {
    const auto dilate = [](Frame& shot, int frame) {
        shot.motion = without_depth(Habits{}.shoot(frame), BallScene{}.output, true).motion;
    };
    const Film with_depth = play(rig, {.flags = large_motion}, dilate);
    const Film film = play(rig, {.flags = large_motion}, [&](Frame& shot, int frame) {
        dilate(shot, frame);
        shot.depth = {};
    });
    CHECK(likeness(film, with_depth) < same_picture);
    CHECK(quality(film) >= quality(with_depth) - 0.3);
}

TEST_CASE_METHOD(Row, "An exposure may be a number", "[fronts][xess][d4r][vulkan][d3d11][d3d12]") {
    const Film by_texel = play(rig, {}, [](Frame& shot, int) { shot.exposure = shot.exposure.scaled(4); });
    CHECK(likeness(by_texel, plain_film(rig)) < 100);
    CHECK((play(rig, {.exposure = {}}, [](Frame& shot, int) { shot.values.fixed_exposure = 4; }) == by_texel));
    CHECK((play(rig, {}, [](Frame& shot, int) { shot.values.fixed_exposure = 4; }) == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "Each image is taken in its stated state, and left in it", "[fronts][ffx][d4r][vulkan][d3d12]") {
    const auto state = GENERATE(Usage::State::render_target, Usage::State::storage, Usage::State::sampled);
    Habits habits{
        .depth = {.format = formats::d32s8, .usage = {.state = Usage::State::render_target, .is_target = true}}};
    for (Slot* slot : {&habits.colour, &habits.motion, &habits.exposure, &habits.output})
        slot->usage = {.state = state, .is_target = true};
    CHECK((play(rig, habits) == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "The output size changes in every frame, with no stall and no loss of history",
                 "[fronts][ffx][d4r][vulkan][d3d12]") {
    const Habits habits{.scene = {.speed = 0}, .preset = ngx::Preset::e};
    const auto size_at = [](int frame) {
        const auto less = static_cast<uint32_t>(clip_length / 2 - std::abs(frame - clip_length / 2));  // there and back
        return Size{48 - less, 32 - less / 2};
    };
    const auto last_picture = [&](const Change& change) {
        Player player(rig, habits);
        const std::optional<Costs> before = costs();
        for (int frame = 0; frame <= clip_length; ++frame) {
            player.targets().output().write(Image(habits.scene.output, 4, 9));
            player.draw(frame, change);
            player.rebind([&](FrameDesc& desc) { desc.output_size = size_at(frame); });
            REQUIRE(player.evaluate() == Result::success);
            const Image region = player.targets().output().read({}, size_at(frame));  // throws for a texel beyond it
            CHECK(std::ranges::max(region.values()) < 2);
        }
        CHECK(costs() == before);
        return likeness(player.picture(), player.truth());
    };
    CHECK(last_picture({}) > last_picture(reset_always) + 1);
}

TEST_CASE_METHOD(Row, "The game's sharpness counts from frame to frame, unless the player has one",
                 "[fronts][ffx][d4r][vulkan][d3d12]") {
    const auto sharpen_odd = [](float strength) {
        return [=](Frame& shot, int frame) {
            if (frame % 2 != 0) shot.values.sharpness = strength;
        };
    };
    const Film film = play(rig, {}, sharpen_odd(0.5F));
    CHECK(likeness(film[14], plain_film(rig)[14]) >= same_picture);
    CHECK(likeness(film[15], plain_film(rig)[15]) < same_picture);
    const Variable setting("D4R_SHARPNESS", "0.5");
    CHECK((play(rig, {}, sharpen_odd(1)).back() == film.back()));
}

TEST_CASE_METHOD(Row, "PQ and sRGB colour comes out in its own encoding", "[fronts][ffx][xess][d4r][vulkan]") {
    const bool is_pq = GENERATE(false, true);
    const auto encoded = [&](Image image) {
        if (!is_pq) return srgb_encoded(image);
        for (float& value : image.values()) {
            const float power = std::pow(value / 10, 0.1593F);  // 1 is 1,000 nits
            value = std::pow((0.8359F + 18.8516F * power) / (1 + 18.6875F * power), 78.8438F);
        }
        return image;
    };
    const Habits habits{
        .flags = Habits{}.flags ^ flag::hdr, .colour = {formats::rgb10a2}, .output = {formats::rgb10a2}};
    const auto score = [&](bool resets) {
        const Film film = play(rig, habits, [&](Frame& shot, int) {
            shot.colour = encoded(shot.colour.slice(0, 3));
            shot.values.reset = resets;
        });
        return likeness(film.back(), encoded(habits.scene.truth(clip_length - 1).slice(0, 3)));
    };
    CHECK(score(false) > score(true) + 2);
}

TEST_CASE_METHOD(Row, "Ratios of 1.3 and 2.3 work", "[fronts][ffx][xess][d4r][vulkan]") {
    const Habits habits{.render = GENERATE(Size{37, 25}, Size{21, 14})};
    CHECK(quality(play(rig, habits)) > quality(play(rig, habits, reset_always)) + 1);
}

TEST_CASE_METHOD(Row, "The player's preset and indicator apply", "[fronts][ffx][xess][d4r][vulkan][d3d11][d3d12]") {
    const Variable preset("D4R_PRESET", "lite");
    const Habits habits{.scene = {.output = {200, 64}}, .render = {100, 32}};
    const Image plain = Player(rig, habits).show(0);
    const Variable indicator("D4R_INDICATOR", "on");
    Player player(rig, habits);
    const Image marked = player.show(0);
    CHECK(player.feature<Feature>().preset() == ngx::Preset::lite);
    CHECK(likeness(marked.cropped({}, {100, 24}), plain.cropped({}, {100, 24})) < 20);
    CHECK(likeness(marked.cropped({0, 48}, {200, 16}), plain.cropped({0, 48}, {200, 16})) >= same_picture);
}

TEST_CASE_METHOD(Row, "A frame that lacks an image, or outgrows one, is refused with one line",
                 "[fronts][ffx][xess][d4r][vulkan][d3d11][d3d12]") {
    const int fault = GENERATE(range(0, 5));
    CAPTURE(fault);
    Player player(rig);
    player.draw(0);
    player.rebind([&](FrameDesc& desc) {
        if (fault == 0) desc.colour = {};
        if (fault == 1) desc.motion = {};
        if (fault == 2) desc.output = {};
        if (fault == 3) desc.render = {25, 16};
        if (fault == 4) desc.render = {UINT32_MAX, UINT32_MAX};
    });
    for (int again = 0; again < 2; ++again) CHECK(player.evaluate() != Result::success);
    CHECK(complained_once("d4r error"));
    std::ignore = player.targets().output().read({}, {});
    CHECK((player.play() == plain_film(rig)));
}

// Validation names any object that is left when the rig's device goes.
TEST_CASE_METHOD(Row, "The last destroy frees everything", "[fronts][ffx][xess][d4r][vulkan]") {
    const Rig other({.features = 0}, Rig::Start::initialised, rig.front());
    const Film& expected = plain_film(rig);
    const uint64_t without = rig.memory_bytes();
    {
        Player one(other);
        Player another(other);
        CHECK((one.show(0) == expected[0]));
        CHECK((another.show(0) == expected[0]));
        CHECK(rig.memory_bytes() > without);
    }
    other.abi().stop();
    CHECK(rig.memory_bytes() <= without);
}

}  // namespace
}  // namespace d4r::games
