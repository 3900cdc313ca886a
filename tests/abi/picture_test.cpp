// Each flag and key, told truthfully, must give the picture of a plain run, and must matter.
#include <algorithm>
#include <cmath>

#include "tests/abi/game.hpp"

namespace d4r::ngx {
namespace {

constexpr double rounding = 0.002;
constexpr uint32_t plain_flags = Habits{}.flags;

/// The game draws as `habits` say, and creates its feature with `told`.
Picture play_telling(const Host& host, const Habits& habits, uint32_t told) {
    Game game(host, habits);
    game.parameters().set(key::create_flags, told);
    return game.play();
}

}  // namespace

TEST_CASE("create flags describe the inputs", "[picture]") {
    const Host host;
    Game game(host);
    const Picture plain = game.play();
    const Picture truth = game.truth();
    CHECK(difference(plain, truth) < faithful);

    for (const uint32_t flag : {create_flag::depth_inverted, create_flag::motion_jittered}) {
        CAPTURE(flag);
        const Habits habits{.flags = plain_flags | flag};
        const double told = difference(Game(host, habits).play(), plain);
        CHECK(told < 2 * rounding);
        CHECK(difference(play_telling(host, habits, plain_flags), plain) > told);
    }

    const Habits large_motion{.flags = create_flag::hdr};
    const double told = difference(Game(host, large_motion).play(), truth);
    CHECK(told < faithful);
    CHECK(difference(play_telling(host, large_motion, plain_flags), truth) > told);

    const Picture ldr = Game(host, {.flags = create_flag::motion_at_render_size}).play();
    CHECK(difference(ldr, truth) < faithful);
    CHECK(difference(ldr, plain) > 0);

    CHECK(difference(Game(host, {.flags = plain_flags | create_flag::sharpening}).play(), plain) == 0);

    const Picture with_alpha = Game(host, {.flags = plain_flags | create_flag::upscale_alpha}).play();
    CHECK(std::ranges::equal(with_alpha, truth, [](Texel a, Texel b) { return std::abs(a[3] - b[3]) < 0.02; }));
}

TEST_CASE("preset M shows the scene, with its alpha", "[picture]") {
    const Host host;
    const Habits habits{.flags = plain_flags | create_flag::upscale_alpha};
    Game game(host, habits);
    game.parameters().set(key::preset, Preset::m);
    const Picture picture = game.play(8);
    CHECK(difference(picture, game.truth()) < faithful);
    CHECK(difference(picture, Game(host, habits).play(8)) > 0);
    CHECK(std::ranges::equal(picture, game.truth(), [](Texel a, Texel b) { return std::abs(a[3] - b[3]) < 0.02; }));
}

TEST_CASE("exposure cancels the scene's brightness", "[picture]") {
    const Host host;
    const Picture plain = Game(host).play();
    CHECK(difference(Game(host, {.brightness = 64, .exposure = 1.0F / 64}).play(), plain, 64) < rounding);

    Game pre_exposed(host, {.brightness = 64});
    pre_exposed.parameters().set("DLSS.Pre.Exposure", 64.0F);
    CHECK(difference(pre_exposed.play(), plain, 64) < rounding);

    Game scaled(host, {.brightness = 64});
    scaled.parameters().set("DLSS.Exposure.Scale", 1.0F / 64);
    CHECK(difference(scaled.play(), plain, 64) < rounding);

    constexpr uint32_t metered = plain_flags | create_flag::auto_exposure;
    CHECK(difference(Game(host, {.flags = metered, .brightness = 64}).play(), Game(host, {.flags = metered}).play(),
                     64) < rounding);
}

TEST_CASE("values left at zero mean their defaults, and scaled motion is scaled back", "[picture]") {
    const Host host;
    const Picture plain = Game(host).play(4);

    Game game(host);
    for (const char* key : {"MV.Scale.X", "MV.Scale.Y", "DLSS.Pre.Exposure", "DLSS.Exposure.Scale"}) {
        game.parameters().set(key, 0.0F);
    }
    game.play(3);
    game.draw();
    game.parameters().set("DLSS.Render.Subrect.Dimensions.Width", 0);
    game.parameters().set("DLSS.Render.Subrect.Dimensions.Height", 0);
    REQUIRE(game.evaluate() == Result::success);
    CHECK(difference(game.output.read(), plain) == 0);

    CHECK(difference(Game(host, {.motion_scale = {32, -16}}).play(4), plain) == 0);
}

TEST_CASE("each image honours its own subrect", "[picture]") {
    const Host host;
    const Picture plain = Game(host).play();
    Game game(host,
              {.colour_origin = {3, 9}, .depth_origin = {8, 1}, .motion_origin = {2, 5}, .output_origin = {7, 4}});
    CHECK(difference(game.play(), plain) < rounding);
    Picture outside;
    std::ignore = game.output.read(&outside);
    CHECK(std::ranges::count(outside, Texture::padding) == 94 * 56 - 80 * 48);

    Game not_enabled(host);
    not_enabled.parameters().set("DLSS.Enable.Output.Subrects", 0);
    not_enabled.parameters().set("DLSS.Output.Subrect.Base.X", 7);
    CHECK(difference(not_enabled.play(), plain) == 0);
}

TEST_CASE("the render size may change on every frame, above the creation size too", "[picture]") {
    const Host host;
    Game game(host, {.output = {81, 47}});
    game.play(4);
    for (const VkExtent2D render : {VkExtent2D{54, 31}, {81, 47}, {27, 16}, {63, 40}, {41, 23}}) {
        CAPTURE(render.width);
        game.draw(render);
        REQUIRE(game.evaluate() == Result::success);
        CHECK(difference(game.output.read(), game.truth()) < faithful);
    }
}

TEST_CASE("Reset forgets the history", "[picture]") {
    const Host host;
    Game fresh(host);
    for (int frame = 0; frame < 4; ++frame) fresh.draw();
    Game game(host);
    game.play(4);
    game.parameters().set("Reset", 1);
    CHECK(difference(game.play(1), fresh.play(1)) == 0);
}

TEST_CASE("timestamps bracket the named stages", "[picture]") {
    const Host host;
    Game game(host);
    REQUIRE(game.create() == Result::success);
    const uint32_t stages = game.parameters().get<uint32_t>("D4R.Stages.Count").value();
    const auto* names = game.parameters().get_pointer<const char* const*>("D4R.Stages.Names");
    CHECK(std::ranges::count(names, names + stages, std::string_view("trunk")) == 1);

    constexpr uint32_t first = 3;
    const auto& context = host.gpu().context();
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = first + stages + 1};
    const auto pool = engine::vk::create<engine::vk::Owned<VkQueryPool, &VolkDeviceTable::vkDestroyQueryPool>>(
        context, &VolkDeviceTable::vkCreateQueryPool, info, "create a query pool");
    game.parameters().set("D4R.Timestamps.Pool", pool.get());
    game.parameters().set("D4R.Timestamps.First", first);
    game.play(1);

    std::vector<uint64_t> ticks(stages + 1);
    REQUIRE(context.api().vkGetQueryPoolResults(host.device(), pool.get(), first, stages + 1,
                                                ticks.size() * sizeof(uint64_t), ticks.data(), sizeof(uint64_t),
                                                VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
    CHECK(std::ranges::is_sorted(ticks));
    CHECK(ticks.front() < ticks.back());
}

}  // namespace d4r::ngx
