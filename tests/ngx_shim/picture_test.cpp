// What the keys mean for the picture. The habits of real games are in tests/games.
#include <algorithm>
#include <cmath>

#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

constexpr double rounding = 0.002;
const uint32_t plain_flags = Habits{}.flags;

}  // namespace

TEST_CASE("preset M shows the scene, with its alpha", "[picture]") {
    const auto ramp = [](float x, Size size) { return 0.25F + 0.5F * (x + 0.5F) / static_cast<float>(size.width); };
    const auto with_ramp = [&](Frame& shot, int) {
        const Image colour = shot.colour;
        shot.colour = paint(colour.size(), 4, [&](uint32_t x, uint32_t y) {
            const float alpha = ramp(x - shot.values.jitter[0], colour.size());
            return Texel{colour.at(x, y, 0), colour.at(x, y, 1), colour.at(x, y, 2), alpha};
        });
    };
    const Rig rig;
    Habits habits{.scene = smooth_scene, .flags = plain_flags | flag::upscale_alpha};
    const Image other = Player(rig, habits).advance(8, with_ramp);
    habits.preset = Preset::m;
    Player player(rig, habits);
    const Image picture = player.advance(8, with_ramp);
    CHECK(difference(picture, player.truth()) < faithful);
    CHECK(difference(picture, other) > 0);
    const Image alpha = paint(picture.size(), 1, [&](uint32_t x, uint32_t) { return Texel{ramp(x, picture.size())}; });
    CHECK(std::ranges::equal(picture.slice(3, 1).values(), alpha.values(),
                             [](float a, float b) { return std::abs(a - b) < 0.02; }));
}

TEST_CASE("exposure cancels the scene's brightness", "[picture]") {
    const Rig rig;
    const auto lit = [&](const Habits& habits, const char* key, float value, float exposure = 1) {
        Player player(rig, habits);
        player.parameters().set(key, value);
        const auto brighten = [&](Frame& shot, int) {
            shot.colour = shot.colour.scaled(64);
            shot.exposure = shot.exposure.scaled(exposure);
        };
        return player.advance(clip_length, brighten).scaled(1.0F / 64);
    };
    const Image plain = play(rig, {}).back();
    CHECK(difference(lit({}, "DLSS.Pre.Exposure", 1, 1.0F / 64), plain) < rounding);
    CHECK(difference(lit({}, "DLSS.Pre.Exposure", 64), plain) < rounding);
    CHECK(difference(lit({}, "DLSS.Exposure.Scale", 1.0F / 64), plain) < rounding);

    const Habits metered{.flags = plain_flags | flag::auto_exposure};
    CHECK(difference(lit(metered, "DLSS.Pre.Exposure", 1), play(rig, metered).back()) < rounding);
}

TEST_CASE("values left at zero mean their defaults, and scaled motion is scaled back", "[picture]") {
    const Rig rig;
    const Image plain = Player(rig).advance(4);

    Player player(rig);
    for (int frame = 0; frame < 4; ++frame) {
        player.draw(frame);
        for (const char* key : {"MV.Scale.X", "MV.Scale.Y", "DLSS.Pre.Exposure", "DLSS.Exposure.Scale"}) {
            player.parameters().set(key, 0.0F);
        }
        player.parameters().set("DLSS.Render.Subrect.Dimensions.Width", 0);
        player.parameters().set("DLSS.Render.Subrect.Dimensions.Height", 0);
        REQUIRE(player.evaluate() == Result::success);
    }
    CHECK(difference(player.picture(), plain) == 0);

    CHECK(difference(Player(rig, {.motion_scale = {32, -16}}).advance(4), plain) == 0);
}

TEST_CASE("Reset forgets the history", "[picture]") {
    const Rig rig;
    Player player(rig);
    player.advance(4);
    player.draw(4);
    player.parameters().set("Reset", 1);
    REQUIRE(player.evaluate() == Result::success);
    CHECK(difference(player.picture(), Player(rig).show(4)) == 0);
}

TEST_CASE("timestamps bracket the named stages", "[picture]") {
    const Rig rig;
    Player player(rig, {.by_hand = true});
    REQUIRE(player.create() == Result::success);
    const uint32_t stages = player.parameters().get<uint32_t>("D4R.Stages.Count").value();
    const auto* names = player.parameters().get_pointer<const char* const*>("D4R.Stages.Names");
    CHECK(std::ranges::count(names, names + stages, std::string_view("trunk")) == 1);

    constexpr uint32_t first = 3;
    const VulkanDevice& device = rig.vulkan();
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = first + stages + 1};
    const auto pool =
        device.create(device.vk().vkCreateQueryPool, device.vk().vkDestroyQueryPool, info, "create a pool");
    player.draw(0);
    player.parameters().set("D4R.Timestamps.Pool", pool.get());
    player.parameters().set("D4R.Timestamps.First", first);
    REQUIRE(player.evaluate() == Result::success);

    std::vector<uint64_t> ticks(stages + 1);
    REQUIRE(device.vk().vkGetQueryPoolResults(device.handle(), pool.get(), first, stages + 1,
                                              ticks.size() * sizeof(uint64_t), ticks.data(), sizeof(uint64_t),
                                              VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
    CHECK(std::ranges::is_sorted(ticks));
    CHECK(ticks.front() < ticks.back());
}

}  // namespace d4r::ngx
