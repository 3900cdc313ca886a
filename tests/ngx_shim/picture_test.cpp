// What the keys mean for the picture. The habits of real games are in tests/games.
#include <algorithm>
#include <cmath>

#include "tests/ngx_shim/game.hpp"

namespace d4r::ngx {
namespace {

constexpr double rounding = 0.002;
constexpr uint32_t plain_flags = Habits{}.flags;

}  // namespace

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
