// The textures that games hand over: their formats, their states, and those that cannot be used.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>

#include "tools/client/scene.hpp"
#include "tools/client/score.hpp"
#include "ngx/keys.hpp"
#include "player.hpp"

namespace d4r::test {
namespace {

using Catch::Matchers::ContainsSubstring;

double likeness(const client::Image& picture, const client::Image& reference) {
    return client::psnr(client::displayed(picture), client::displayed(reference));
}

TEST_CASE("A plain run beats a bicubic upscale, on the features that vkd3d-proton reports") {
    D3D12Host host({});
    const client::Image truth = client::render_scene_reference({render_size, output_size}, clip().size() - 1, 8);
    const client::Frame& last = clip().back();
    CHECK(likeness(plain_picture(host), truth) >
          likeness(client::bicubic(last.colour, output_size, last.jitter), truth));
    CHECK(Player(host).game().backend() >= ngx::Backend::fp16);
}

TEST_CASE("Textures for simultaneous access, which keep one layout, give the same picture") {
    D3D12Host host({});
    Setup setup;
    for (D3D12TextureDesc* texture : {&setup.colour, &setup.motion, &setup.output}) {
        texture->flags |= D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS;
    }
    CHECK(Player(host, setup).play() == plain_picture(host));
}

// Each upload begins with a barrier from the resting state, so validation also checks the state after a frame.
TEST_CASE("Input states follow the engine that Init names, or the player's setting", "[row16][d3d12]") {
    constexpr int32_t unreal = 1;
    constexpr int32_t unity = 2;
    const auto [engine, setting, is_unreal] = GENERATE_COPY(table<int32_t, const char*, bool>(
        {{unity, "", false}, {unreal, "", true}, {unity, "unreal", true}, {unreal, "documented", false}}));
    CAPTURE(engine, setting);
    D3D12Host host({.initialise_ngx = false});
    const ngx::CommonInfo info = client::capture_log(false);
    _putenv_s("D4R_RESOURCE_STATES", setting);
    const ngx::Result result =
        host.exports().Init_ProjectID("test", engine, "5.3", L".", host.device().handle(), ngx::api_version, &info);
    _putenv_s("D4R_RESOURCE_STATES", "");
    REQUIRE(result == ngx::Result::success);
    Setup setup;
    CHECK(Player(host, setup).play() == plain_picture(host));

    setup.colour.flags = setup.motion.flags =
        D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET | D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    if (is_unreal) {
        setup.colour.state = D3D12_RESOURCE_STATE_RENDER_TARGET;
        setup.motion.state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    }
    {
        Player player(host, setup);
        player.prepare(clip().front());
        player.game().parameters().set(ngx::key::colour_base.x, render_size.width);
        CHECK(player.evaluate() == ngx::Result::invalid_parameter);
        player.game().parameters().set(ngx::key::colour_base.x, 0U);
        CHECK(player.play() == plain_picture(host));
    }
    CHECK(host.exports().Shutdown1(host.device().handle()) == ngx::Result::success);
}

TEST_CASE("A resource that cannot serve is refused with its reason, and costs no history") {
    D3D12Host host({});
    client::D3D12Device& device = host.device();
    Player player(host);
    const auto refuses = [&](const char* key, void* resource, ngx::Result expected, const char* reason) {
        CAPTURE(key, reason);
        player.bind(player.inputs(), clip().back());
        player.game().parameters().set(key, resource);
        const ngx::Result result = player.evaluate();
        CHECK(result == expected);
        CHECK_THAT(logged_reason(result), ContainsSubstring(reason));
    };
    for (const client::Frame& frame : std::span(clip()).first(clip().size() - 1)) {
        player.prepare(frame);
        REQUIRE(player.evaluate() == ngx::Result::success);
    }

    const auto buffer = device.create_buffer(1 << 16, D3D12_HEAP_TYPE_DEFAULT);
    refuses(ngx::key::motion, buffer.Get(), ngx::Result::invalid_parameter, "not a 2D texture");

    D3D12Texture hidden(device, {render_size, DXGI_FORMAT_D32_FLOAT, sizeof(float),
                                 D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL | D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE,
                                 D3D12_RESOURCE_STATE_DEPTH_WRITE});
    refuses(ngx::key::depth, hidden.resource(), ngx::Result::invalid_parameter, "shader resource");

    D3D12_RESOURCE_DESC desc = static_cast<ID3D12Resource*>(player.inputs().colour.resource())->GetDesc();
    desc.Alignment = 0;
    desc.SampleDesc.Count = 4;
    desc.Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    const auto multisampled = device.create_resource(desc, D3D12_HEAP_TYPE_DEFAULT, Setup().colour.state);
    refuses(ngx::key::colour, multisampled.Get(), ngx::Result::invalid_parameter, "multisampled");

    player.prepare(clip().back());
    REQUIRE(player.evaluate() == ngx::Result::success);
    CHECK(player.picture() == plain_picture(host));
}

}  // namespace
}  // namespace d4r::test
