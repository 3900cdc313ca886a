// The D3D11 front on the real DXVK.
#include <catch2/catch_test_macros.hpp>

#include "ngx/d3d.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/stranger.hpp"
#include "tools/client/d3d11_device.hpp"
#include "tools/client/library.hpp"

using namespace d4r;
using namespace d4r::games;

namespace {

struct D3D11Row : Row {
    D3D11Device& device = dynamic_cast<D3D11Device&>(rig.device());
};

}  // namespace

TEST_CASE_METHOD(D3D11Row, "The context's state is as the game left it", "[row15][d3d11]") {
    ID3D11DeviceContext& context = device.context();
    Habits habits = usual;
    habits.colour.usage.is_target = true;
    Player player(rig, habits);
    player.draw(0);
    const FrameDesc& frame = player.targets().frame();
    const auto native = [](const Region& region) { return static_cast<ID3D11Resource*>(region.texture->native()); };
    ComPtr<ID3D11RenderTargetView> target;
    ComPtr<ID3D11ShaderResourceView> source;
    ComPtr<ID3D11UnorderedAccessView> storage;
    REQUIRE(device.handle()->CreateRenderTargetView(native(frame.colour), nullptr, &target) == S_OK);
    REQUIRE(device.handle()->CreateShaderResourceView(native(frame.motion), nullptr, &source) == S_OK);
    REQUIRE(device.handle()->CreateUnorderedAccessView(native(frame.output), nullptr, &storage) == S_OK);
    context.OMSetRenderTargets(1, target.GetAddressOf(), nullptr);
    context.CSSetShaderResources(0, 1, source.GetAddressOf());
    context.CSSetUnorderedAccessViews(0, 1, storage.GetAddressOf(), nullptr);

    // DXVK puts off a clear for as long as it can: the first must land before our frame, and the second after.
    const float grey[] = {0.5F, 0.5F, 0.5F, 1};
    const float black[] = {0, 0, 0, 1};
    context.ClearRenderTargetView(target.Get(), grey);
    REQUIRE(player.record() == Result::success);
    context.ClearRenderTargetView(target.Get(), black);
    CHECK(likeness(player.picture(), Image(usual.scene.output, 3, grey[0])) >= same_picture);

    ComPtr<ID3D11RenderTargetView> target_after;
    ComPtr<ID3D11ShaderResourceView> source_after;
    ComPtr<ID3D11UnorderedAccessView> storage_after;
    context.OMGetRenderTargets(1, &target_after, nullptr);
    context.CSGetShaderResources(0, 1, &source_after);
    context.CSGetUnorderedAccessViews(0, 1, &storage_after);
    CHECK(target_after.Get() == target.Get());
    CHECK(source_after.Get() == source.Get());
    CHECK(storage_after.Get() == storage.Get());
    context.ClearState();
}

TEST_CASE_METHOD(D3D11Row, "Textures may be released at once, and none is held for long", "[row13][d3d11]") {
    Player player(rig, usual);
    const auto record_from = [&](Targets& targets, int index) {
        FrameDesc frame = targets.draw(usual.shoot(index));
        frame.output = player.targets().frame().output;
        player.feature().bind(frame);
        REQUIRE(player.record() == Result::success);
    };
    for (int frame = 0; frame < clip_length; ++frame) {
        Targets fleeting(device, usual.scene.output, usual.layout());
        record_from(fleeting, frame);
    }
    CHECK(match_db(player.picture()) >= same_picture);

    Targets kept(device, usual.scene.output, usual.layout());
    void* const colour = kept.draw(usual.shoot(0)).colour.texture->native();
    const ULONG before = references(colour);
    record_from(kept, 0);
    std::ignore = player.picture();
    player.release();
    CHECK(references(colour) == before);
}

TEST_CASE_METHOD(D3D11Row, "One texture can serve as two inputs", "[d3d11]") {
    Habits habits = usual;
    habits.motion.shared = habits.mask.shared =
        std::make_shared<Canvas>(device, TextureDesc{usual.render, formats::rg16f, {.is_target = true}});
    const auto zeros = [](Frame& shot, int) { shot.motion = shot.mask = Image(usual.render, 2); };
    CHECK(Player(rig, habits).show(0, zeros) == Player(rig, usual).show(0, zeros));
}

TEST_CASE_METHOD(D3D11Row, "A frame that cannot be run is refused with its reason, and the clip goes on", "[d3d11]") {
    Player player(rig, usual);
    player.advance(clip_length / 2);

    const auto refuses_on = [&](void* context, const char* words) {
        CHECK(ngx::failed(player.record(context)));
        CHECK(complained_once(words));
    };
    const auto refuses = [&](const char* role, void* resource, const char* words) {
        player.parameters().set(role, resource);
        refuses_on(&device.context(), words);
        player.feature().bind(player.targets().frame());
    };
    const auto refuses_texture = [&](const char* role, const D3D11_TEXTURE2D_DESC& desc, const char* words) {
        refuses(role, device.create_resource(desc).Get(), words);
    };
    const auto describe = [](DXGI_FORMAT format, UINT bind) {
        D3D11_TEXTURE2D_DESC desc = to_d3d11({usual.render});
        desc.Format = format;
        desc.BindFlags = bind;
        return desc;
    };
    constexpr UINT readable = D3D11_BIND_SHADER_RESOURCE;
    constexpr DXGI_FORMAT rgba = DXGI_FORMAT_R16G16B16A16_FLOAT;
    refuses_texture(key::output, describe(rgba, D3D11_BIND_UNORDERED_ACCESS), "does not hold 72x40");
    refuses_texture(key::depth, describe(DXGI_FORMAT_D32_FLOAT, D3D11_BIND_DEPTH_STENCIL),
                    "Depth was not created as a shader resource");
    refuses_texture(key::motion, describe(DXGI_FORMAT_R16G16_UINT, readable), "UnsupportedInputFormat");
    D3D11_TEXTURE2D_DESC staging = describe(rgba, 0);
    staging.Usage = D3D11_USAGE_STAGING;
    staging.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    refuses_texture(key::colour, staging, "without bind flags");
    D3D11_TEXTURE2D_DESC multisampled = describe(rgba, readable | D3D11_BIND_RENDER_TARGET);
    multisampled.SampleDesc.Count = 4;
    refuses_texture(key::colour, multisampled, "multisampled");
    refuses(key::depth, nullptr, "MissingInput");

    ComPtr<ID3D11Buffer> buffer;
    const D3D11_BUFFER_DESC buffer_desc{.ByteWidth = 16, .BindFlags = readable};
    REQUIRE(device.handle()->CreateBuffer(&buffer_desc, nullptr, &buffer) == S_OK);
    refuses(key::motion, buffer.Get(), "not a 2D texture");
    D3D11Device other({.api = Api::d3d11});
    refuses(key::colour, other.create_texture({usual.render})->native(), "another device");

    ComPtr<ID3D11DeviceContext> deferred;
    REQUIRE(device.handle()->CreateDeferredContext(0, &deferred) == S_OK);
    refuses_on(deferred.Get(), "deferred");
    refuses_on(nullptr, "the context is null");

    CHECK(match_db(player.advance(clip_length / 2)) >= same_picture);
}

TEST_CASE_METHOD(D3D11Row, "Without DXVK the answer is 'not supported', and the log says why", "[d3d11]") {
    const auto exports = rig.library().exports<ngx::D3D11::Exports>();
    Stranger stranger;
    CHECK(exports.Init_Ext(0, L".", stranger.as<ID3D11Device>(), ngx::api_version, &logging_info()) ==
          Result::feature_not_supported);
    CHECK(complained_once("not DXVK's"));

    const ngx::Discovery discovery;
    ngx::Requirement requirement;
    CHECK(exports.GetFeatureRequirements(stranger.as<IDXGIAdapter>(), &discovery, &requirement) == Result::success);
    CHECK(requirement.unsupported == ngx::unsupported::adapter);
    std::ignore = take_log();
}
