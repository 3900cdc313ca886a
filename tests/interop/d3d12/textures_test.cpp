// The textures that games hand over: their formats, their states, and those that cannot be used.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/interop/d3d12/rig.hpp"
#include "tools/client/game.hpp"
#include "tools/client/scene.hpp"
#include "tools/client/score.hpp"

namespace d4r::games {
namespace {

constexpr int32_t unreal = 1;
constexpr int32_t unity = 2;

TEST_CASE_METHOD(D3D12Rig, "A plain run beats a bicubic upscale, on the features that vkd3d-proton reports") {
    const SceneDesc street{.render = {33, 21}, .output = {66, 42}};
    Game game(rig, {.render = street.render, .output = street.output, .auto_exposure = true});
    for (uint32_t frame = 0; frame < clip_length; ++frame) game.evaluate(render_scene(street, frame));
    const Image truth = displayed(render_scene_reference(street, clip_length - 1, 8));
    const Frame last = render_scene(street, clip_length - 1);
    CHECK(psnr(displayed(game.read_output()), truth) >
          psnr(displayed(bicubic(last.colour, street.output, last.values.jitter)), truth));
    CHECK(game.feature().backend() >= ngx::Backend::fp16);
}

TEST_CASE_METHOD(D3D12Rig, "Textures for simultaneous access, which keep one layout, give the same picture") {
    Habits habits;
    for (Slot* slot : {&habits.colour, &habits.motion, &habits.output}) slot->usage.is_simultaneous = true;
    CHECK(play(rig, habits) == plain_film(rig));
}

// Each upload begins with a barrier from the resting state, so validation also checks the state after a frame.
TEST_CASE_METHOD(BareD3D12Rig, "Input states follow the engine that Init names, or the player's setting",
                 "[row16][d3d12]") {
    const auto [engine, setting, is_unreal] = GENERATE(table<int32_t, const char*, bool>(
        {{unity, "", false}, {unreal, "", true}, {unity, "unreal", true}, {unreal, "documented", false}}));
    CAPTURE(engine, setting);
    {
        const Variable states("D4R_RESOURCE_STATES", setting);
        REQUIRE(exports.Init_ProjectID("test", engine, "5.3", L".", device.handle(), ngx::api_version,
                                       &logging_info()) == Result::success);
    }
    Habits habits;
    CHECK(play(rig, habits) == plain_film(rig));

    habits.colour.usage.is_target = habits.motion.usage.is_target = true;
    if (is_unreal) {
        habits.colour.usage.state = Usage::State::render_target;
        habits.motion.usage.state = Usage::State::storage;
    }
    {
        Player player(rig, habits);
        player.draw(0);
        player.parameters().set(key::colour_base.x, habits.render.width);
        CHECK(player.evaluate() == Result::invalid_parameter);
        CHECK(player.play() == plain_film(rig));
    }
    CHECK(exports.Shutdown1(device.handle()) == Result::success);
}

// Streamline names the game's engine too, but makes each input a shader resource. A game may use it and the plugin.
TEST_CASE_METHOD(BareD3D12Rig, "Frames that Streamline sends are not in Unreal's states, unless the player says so",
                 "[row16][d3d12]") {
    const Library plugin(executable_path().replace_filename("sl.common.dll"));
    using Evaluate = bool (*)(ngx::D3D12::EvaluateFeature*, void*, const ngx::Handle*, const ngx::Parameters*);
    const auto evaluate = reinterpret_cast<Evaluate>(
        reinterpret_cast<void* (*)(const char*)>(plugin.symbol("slGetPluginFunction"))("evaluate"));
    const bool is_forced = GENERATE(false, true);
    CAPTURE(is_forced);
    {
        const Variable states("D4R_RESOURCE_STATES", is_forced ? "unreal" : "");
        REQUIRE(exports.Init_ProjectID("test", unreal, "5.3", L".", device.handle(), ngx::api_version,
                                       &logging_info()) == Result::success);
    }
    Habits at_rest;
    at_rest.colour.usage.is_target = at_rest.motion.usage.is_target = true;
    Habits as_unreal = at_rest;
    as_unreal.colour.usage.state = Usage::State::render_target;
    as_unreal.motion.usage.state = Usage::State::storage;
    {
        Player player(rig, is_forced ? as_unreal : at_rest);
        for (int frame = 0; frame < clip_length; ++frame) {
            player.draw(frame);
            device.run([&](void* list) {
                CHECK(evaluate(exports.EvaluateFeature, list, player.handle(), &player.parameters()));
            });
        }
        CHECK(player.picture() == plain_film(rig).back());
    }
    CHECK(play(rig, as_unreal) == plain_film(rig));
    CHECK(exports.Shutdown1(device.handle()) == Result::success);
}

TEST_CASE("Descriptor heaps that nothing can bind again get one warning", "[double]") {
    const bool has_heaps = GENERATE(false, true);
    const Variable config("VKD3D_CONFIG", has_heaps ? "descriptor_heap" : "");
    const Rig rig({.api = Api::d3d12});
    std::ignore = take_log();
    Player(rig).advance(2);
    CHECK((has_heaps ? complained_once("D4R_LAYER=1") : take_complaints().empty()));
}

TEST_CASE_METHOD(D3D12Rig, "A resource that cannot serve is refused with its reason, and costs no history") {
    Player player(rig);
    const auto refuses = [&](const char* key, void* resource, Result expected, const char* reason) {
        CAPTURE(key, reason);
        player.feature().bind(player.targets().frame());
        player.parameters().set(key, resource);
        CHECK(player.evaluate() == expected);
        CHECK(complained_once(reason));
    };
    for (int frame = 0; frame < clip_length - 1; ++frame) {
        player.draw(frame);
        REQUIRE(player.evaluate() == Result::success);
    }

    const auto buffer = device.create_buffer(1 << 16, D3D12_HEAP_TYPE_DEFAULT);
    refuses(key::motion, buffer.Get(), Result::invalid_parameter, "not a 2D texture");

    D3D12_RESOURCE_DESC desc =
        static_cast<ID3D12Resource*>(player.targets().frame().colour.texture->native())->GetDesc();
    desc.Alignment = 0;
    desc.Format = DXGI_FORMAT_D32_FLOAT;
    desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL | D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE;
    const auto hidden = device.create_resource(desc, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_DEPTH_WRITE);
    refuses(key::depth, hidden.Get(), Result::invalid_parameter, "shader resource");

    desc.Format = DXGI_FORMAT_R16G16B16A16_FLOAT;
    desc.SampleDesc.Count = 4;
    desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    const auto multisampled =
        device.create_resource(desc, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
    refuses(key::colour, multisampled.Get(), Result::invalid_parameter, "multisampled");

    player.draw(clip_length - 1);
    REQUIRE(player.evaluate() == Result::success);
    CHECK(player.picture() == plain_film(rig).back());
}

}  // namespace
}  // namespace d4r::games
