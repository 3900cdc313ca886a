// Sizes and origins come from the parameters. Every read of an output also checks that the rest of it kept its bits.
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/player.hpp"

namespace d4r::games {
namespace {

Size read_size(const ngx::Parameters& parameters, key::Pair keys) {
    return {parameters.get<uint32_t>(keys.x).value(), parameters.get<uint32_t>(keys.y).value()};
}

struct Range {
    Size least, best, most;
};

Range optimal_settings(const Rig& rig, Size output, ngx::Quality mode) {
    const OwnedParameters parameters = rig.ngx().capabilities();
    set_pair(*parameters, key::size, output.width, output.height);
    parameters->set(key::quality, mode);
    const auto callback = parameters->get_pointer<ngx::ParameterCallback>(key::optimal_settings_callback);
    REQUIRE(callback(parameters.get()) == Result::success);
    return {read_size(*parameters, key::min_render_size), read_size(*parameters, key::out_size),
            read_size(*parameters, key::max_render_size)};
}

/// With textures that hold any render size.
Habits roomy(Size render) {
    Habits habits{.render = render};
    habits.colour.size = habits.depth.size = habits.motion.size = habits.scene.output;
    return habits;
}

TEST_CASE_METHOD(Row, "Padded textures give the picture of tight ones, at odd sizes",
                 "[row4][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    Habits habits{.scene = {.output = {49, 33}}, .render = {29, 19}, .mask = {formats::r8}};
    const Film tight = play(rig, habits);
    CHECK(quality(tight, habits.scene) >= quality(plain_film(rig)) - 1);

    habits.colour.size = {29, 22};
    habits.depth.size = {32, 19};
    habits.motion.size = habits.mask.size = {64, 64};
    habits.exposure.size = {4, 4};
    habits.output.size = {52, 36};
    CHECK((play(rig, habits) == tight));
}

TEST_CASE_METHOD(Row, "Other mip levels and array layers change nothing", "[row4][vulkan][d3d11][d3d12][xess][d4r]") {
    Habits habits{.depth = {rig.device().has(formats::d32s8) ? formats::d32s8 : formats::d32s8_typeless}};
    for (Slot* slot : {&habits.colour, &habits.depth, &habits.motion, &habits.exposure, &habits.output}) {
        slot->usage.has_siblings = true;
    }
    CHECK((play(rig, habits) == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "Two views share one set of textures", "[row5][vulkan][d3d11][d3d12][xess][d4r]") {
    const uint32_t flags = Habits{}.flags ^ GENERATE(0U, flag::motion_at_render_size);
    Habits left{.flags = flags, .mask = {formats::r32f}};
    Habits right{.scene = {.speed = -1}, .flags = flags, .mask = {formats::r32f}};
    const Film left_alone = play(rig, left);
    const Film right_alone = play(rig, right);

    const auto share = [&](Slot Habits::* slot, Origin first, Origin second) {
        const TextureDesc desc{{104, 40}, (left.*slot).format, slot == &Habits::output ? output_usage : Usage{}};
        const auto canvas = std::make_shared<Canvas>(rig.device(), desc);
        left.*slot = {.origin = first, .shared = canvas};
        right.*slot = {.origin = second, .shared = canvas};
    };
    share(&Habits::colour, {3, 1}, {27, 1});
    share(&Habits::depth, {50, 4}, {0, 7});
    share(&Habits::motion, {6, 0}, {55, 5});
    share(&Habits::mask, {2, 19}, {1, 2});
    share(&Habits::output, {1, 3}, {49, 3});
    Player first(rig, left);
    Player second(rig, right);
    for (int frame = 0; frame < clip_length; ++frame) {
        CAPTURE(frame);
        second.draw(frame);
        CHECK((first.show(frame) == left_alone[frame]));
        CHECK((second.show(frame) == right_alone[frame]));
    }
}

TEST_CASE_METHOD(Row, "The output's origin counts without its flag, as Streamline gives it",
                 "[row5][vulkan][d3d11][d3d12]") {
    Player player(rig, {.output = {.format = formats::rgba32f, .origin = {7, 5}}, .by_hand = true});
    player.parameters().set(key::enable_output_subrects, 0);
    REQUIRE(player.create() == Result::success);
    CHECK((player.play() == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "The render size changes freely, and the history stays",
                 "[row11][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const bool is_ngx = rig.front() == Front::ngx;
    const Range range = is_ngx ? optimal_settings(rig, BallScene{}.output, ngx::Quality::performance)
                               : Range{.least = Habits{}.render, .most = BallScene{}.output};
    Habits habits = roomy(range.least);
    if (!is_ngx) habits.preset = ngx::Preset::e;  // or each reset would choose one anew
    const std::array sizes{range.most,  Size{25, 17}, Size{31, 16}, Size{47, 31},
                           range.least, Size{27, 20}, range.least};
    bool reset = false;
    const auto resize = [&](Frame& shot, int frame) {
        shot = habits.shoot(frame, sizes[frame % sizes.size()]);
        shot.values.reset = reset;
    };
    Player player(rig, habits);
    std::ignore = player.show(0);
    const uint64_t memory = rig.memory_bytes();
    const std::optional<Costs> before = costs();

    reset = true;
    const double without_history = quality(player.play(resize));
    const Film film = player.play([&](Frame& shot, int frame) {
        reset = frame == 0;
        resize(shot, frame);
    });
    CHECK(quality(film) > without_history + 1);
    CHECK(quality(film) > quality(plain_film(rig)));
    CHECK(rig.memory_bytes() <= memory);
    CHECK(costs() == before);
}

TEST_CASE_METHOD(Row, "Each upscaling mode has a range around its optimum", "[row12][vulkan][d3d11][d3d12]") {
    using enum ngx::Quality;
    for (const Size output : {Size{32, 32}, Size{1280, 800}, Size{3441, 1441}, Size{8192, 8192}}) {
        for (const ngx::Quality mode : {performance, balanced, quality, ultra_performance, ultra_quality}) {
            CAPTURE(output.width, mode);
            const Range range = optimal_settings(rig, output, mode);
            for (uint32_t Size::* side : {&Size::width, &Size::height}) {
                CHECK(range.least.*side <= range.best.*side);
                CHECK(range.best.*side < range.most.*side);
                CHECK(range.most.*side <= output.*side);
            }
        }
    }
}

TEST_CASE_METHOD(Row, "Native size works, and can be reported a pixel smaller", "[row12][vulkan][d3d11][d3d12]") {
    const uint32_t less = GENERATE(0U, 1U);
    const Variable setting("D4R_NATIVE_MINUS_ONE", less != 0 ? "on" : "off");
    repeat_log();
    const Size output = BallScene{}.output;
    const Range range = optimal_settings(rig, output, ngx::Quality::dlaa);
    CHECK(range.best == Size{output.width - less, output.height - less});
    CHECK(range.least.width <= range.best.width);
    CHECK(range.best.width <= range.most.width);
    CHECK(quality(play(rig, {.render = range.best})) > quality(plain_film(rig)) + 1);
}

}  // namespace
}  // namespace d4r::games
