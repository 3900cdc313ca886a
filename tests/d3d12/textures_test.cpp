// The textures that games hand over: their formats, their states, and those that cannot be used.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numeric>

#include "client/scene.hpp"
#include "client/score.hpp"
#include "ngx/keys.hpp"
#include "player.hpp"

namespace d4r::test {
namespace {

using Catch::Matchers::ContainsSubstring;

double likeness(const client::Image& picture, const client::Image& reference) {
    return client::psnr(client::displayed(picture), client::displayed(reference));
}

void scribble_on_stencil(client::D3D12Device& device, D3D12Texture& depth) {
    constexpr UINT pitch = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
    constexpr size_t bytes = pitch * render_size.height;
    const auto buffer = device.create_buffer(bytes, D3D12_HEAP_TYPE_UPLOAD);
    void* values = nullptr;
    REQUIRE(SUCCEEDED(buffer->Map(0, nullptr, &values)));
    std::iota(static_cast<uint8_t*>(values), static_cast<uint8_t*>(values) + bytes, uint8_t{200});

    auto& texture = *static_cast<ID3D12Resource*>(depth.resource());
    D3D12_TEXTURE_COPY_LOCATION stencil{.pResource = &texture, .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
    stencil.SubresourceIndex = 1;
    D3D12_TEXTURE_COPY_LOCATION rows{.pResource = buffer.Get(), .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    rows.PlacedFootprint.Footprint = {DXGI_FORMAT_R8_TYPELESS, render_size.width, render_size.height, 1, pitch};
    device.run([&](ID3D12GraphicsCommandList& list) {
        client::transition(list, texture, Setup().depth.state, D3D12_RESOURCE_STATE_COPY_DEST);
        list.CopyTextureRegion(&stencil, 0, 0, 0, &rows, nullptr);
        client::transition(list, texture, D3D12_RESOURCE_STATE_COPY_DEST, Setup().depth.state);
    });
}

TEST_CASE("A plain run beats a bicubic upscale, on the features that vkd3d-proton reports") {
    D3D12Host host({});
    const client::Image truth = client::render_scene_reference({render_size, output_size}, clip().size() - 1, 8);
    const client::Frame& last = clip().back();
    CHECK(likeness(plain_picture(host), truth) >
          likeness(client::bicubic(last.colour, output_size, last.jitter), truth));
    CHECK(Player(host).game().backend() >= ngx::Backend::fp16);
}

TEST_CASE("Typeless textures, with spare channels too, give the same picture") {
    D3D12Host host({});
    Setup setup;
    setup.colour.format = setup.output.format = DXGI_FORMAT_R16G16B16A16_TYPELESS;
    setup.depth.format = DXGI_FORMAT_R32_TYPELESS;
    setup.motion.format = DXGI_FORMAT_R16G16_TYPELESS;
    CHECK(Player(host, setup).play() == plain_picture(host));
    setup.motion = setup.colour;
    CHECK(Player(host, setup).play() == plain_picture(host));
}

TEST_CASE("Only depth is read from a depth buffer") {
    D3D12Host host({});
    Setup setup;
    setup.depth.flags = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
    for (const DXGI_FORMAT format : {DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_R32_TYPELESS}) {
        CAPTURE(format);
        setup.depth.format = format;
        CHECK(Player(host, setup).play() == plain_picture(host));
    }
    for (const DXGI_FORMAT format : {DXGI_FORMAT_D32_FLOAT_S8X24_UINT, DXGI_FORMAT_R32G8X24_TYPELESS,
                                     DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_R24G8_TYPELESS}) {
        CAPTURE(format);
        setup.depth.format = format;
        Player player(host, setup);
        scribble_on_stencil(host.device(), player.inputs().depth);
        CHECK(likeness(player.play(), plain_picture(host)) >= 50);
    }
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
TEST_CASE("Input states follow the engine that Init names") {
    const bool is_unreal = GENERATE(false, true);
    CAPTURE(is_unreal);
    D3D12Host host({.initialise_ngx = false});
    const ngx::CommonInfo info = client::capture_log(false);
    REQUIRE(host.exports().Init_ProjectID("test", is_unreal ? 1 : 2, "5.3", L".", host.device().handle(),
                                          ngx::api_version, &info) == ngx::Result::success);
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

    D3D12Texture unwritable(device, client::to_d3d12({output_size}));
    refuses(ngx::key::output, unwritable.resource(), ngx::Result::rw_flag_missing, "unordered access");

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

    void* const output = player.game().parameters().get_pointer<void*>(ngx::key::output);
    refuses(ngx::key::colour, output, ngx::Result::invalid_parameter, "same texture");

    player.prepare(clip().back());
    REQUIRE(player.evaluate() == ngx::Result::success);
    CHECK(player.picture() == plain_picture(host));
}

}  // namespace
}  // namespace d4r::test
