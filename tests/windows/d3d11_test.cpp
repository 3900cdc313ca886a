// The D3D11 front on the real DXVK.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tools/client/d3d11_host.hpp"
#include "tools/client/score.hpp"
#include "clip.hpp"
#include "ngx/keys.hpp"

using namespace d4r;
using namespace d4r::client;
using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;
namespace key = ngx::key;

namespace {

constexpr UINT readable = D3D11_BIND_SHADER_RESOURCE;
constexpr UINT writable = D3D11_BIND_UNORDERED_ACCESS;

D3D11_TEXTURE2D_DESC describe(Size size, DXGI_FORMAT format, UINT bind) {
    return {.Width = size.width,
            .Height = size.height,
            .MipLevels = 1,
            .ArraySize = 1,
            .Format = format,
            .SampleDesc = {.Count = 1},
            .BindFlags = bind};
}

/// One for all tests, since a device's first feature compiles the pipelines.
D3D11Host& shared_host() {
    static auto* const host = new D3D11Host(host_options(Api::d3d11));
    return *host;
}

/// A game whose keys a test can point elsewhere.
struct Player {
    void play(const Frame& frame, const std::function<void()>& change = [] {}) {
        targets.upload(frame);
        game.bind(targets, frame.jitter, frame.reset);
        change();
        host.evaluate(game.feature(), parameters);
    }

    D3D11Host& host = shared_host();
    Game game{host, plain_game};
    RenderTargets targets{host, render_size};
    ngx::Parameters& parameters = game.parameters();
};

ULONG references(void* resource) {
    static_cast<IUnknown*>(resource)->AddRef();
    return static_cast<IUnknown*>(resource)->Release();
}

/// A COM object with no interface to offer: a device or an adapter of another implementation of Direct3D.
struct Stranger : IUnknown {
    HRESULT QueryInterface(REFIID /*id*/, void** object) override {
        *object = nullptr;
        return E_NOINTERFACE;
    }
    ULONG AddRef() override { return 1; }
    ULONG Release() override { return 1; }
};

}  // namespace

TEST_CASE("The context's state is as the game left it", "[row15][d3d11]") {
    D3D11Host& host = shared_host();
    ID3D11DeviceContext& context = host.context();
    const Textures textures(host);
    const auto native = [](Texture& texture) { return static_cast<ID3D11Resource*>(texture.resource()); };
    ComPtr<ID3D11RenderTargetView> target;
    ComPtr<ID3D11ShaderResourceView> source;
    ComPtr<ID3D11UnorderedAccessView> storage;
    REQUIRE(host.device().CreateRenderTargetView(native(*textures.inputs.colour), nullptr, &target) == S_OK);
    REQUIRE(host.device().CreateShaderResourceView(native(*textures.inputs.motion), nullptr, &source) == S_OK);
    REQUIRE(host.device().CreateUnorderedAccessView(native(*textures.output), nullptr, &storage) == S_OK);
    context.OMSetRenderTargets(1, target.GetAddressOf(), nullptr);
    context.CSSetShaderResources(0, 1, source.GetAddressOf());
    context.CSSetUnorderedAccessViews(0, 1, storage.GetAddressOf(), nullptr);

    // DXVK puts off a clear for as long as it can: the first must land before our frame, and the second after.
    const float grey[] = {0.5F, 0.5F, 0.5F, 1};
    const float black[] = {0, 0, 0, 1};
    Game game(host, plain_game);
    game.bind(textures.inputs, {}, true);
    game.parameters().set(key::output, textures.output->resource());
    context.ClearRenderTargetView(target.Get(), grey);
    host.evaluate(game.feature(), game.parameters());
    context.ClearRenderTargetView(target.Get(), black);
    CHECK(psnr(textures.read_output(), Image(output_size, 3, grey[0])) >= matching_db);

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

TEST_CASE("Textures may be released at once, and none is held for long", "[row13][d3d11]") {
    auto player = std::make_unique<Player>();
    for (const Frame& frame : clip()) {
        const RenderTargets fleeting(player->host, render_size);
        fleeting.upload(frame);
        player->play(frame, [&] { player->game.bind(fleeting, frame.jitter, frame.reset); });
    }
    CHECK(match_db(player->game.read_output()) >= matching_db);

    const RenderTargets kept(player->host, render_size);
    const ULONG before = references(kept.colour->resource());
    player->play(clip().front(), [&] { player->game.bind(kept, {}, true); });
    std::ignore = player->game.read_output();
    player.reset();
    CHECK(references(kept.colour->resource()) == before);
}

TEST_CASE("One texture can serve as two inputs", "[d3d11]") {
    Player player;
    D3D11Texture zeros(player.host.device(), describe(render_size, DXGI_FORMAT_R16G16_FLOAT, readable | writable), 4);
    zeros.upload(Texels(render_size.pixels() * 4));
    Player plain;
    Frame frame = clip().front();
    frame.motion = Image(render_size, 2);
    plain.play(frame);
    player.play(frame, [&] {
        player.parameters.set(key::motion, zeros.resource());
        player.parameters.set(key::bias_current, zeros.resource());
    });
    CHECK(player.game.read_output() == plain.game.read_output());
}

TEST_CASE("A frame that cannot be run is refused with its reason, and the clip goes on", "[d3d11]") {
    Player player;
    ID3D11Device& device = player.host.device();
    const std::span<const Frame> frames = clip();
    for (const Frame& frame : frames.first(8)) player.play(frame);

    const auto refuses = [&](const char* role, void* resource, const char* words) {
        void* const before = player.parameters.get_pointer<void*>(role);
        player.parameters.set(role, resource);
        CHECK_THROWS_WITH(player.host.evaluate(player.game.feature(), player.parameters), ContainsSubstring(words));
        player.parameters.set(role, before);
    };
    const auto refuses_texture = [&](const char* role, const D3D11_TEXTURE2D_DESC& desc, const char* words) {
        refuses(role, D3D11Texture(device, desc, 8).resource(), words);
    };
    constexpr DXGI_FORMAT rgba = DXGI_FORMAT_R16G16B16A16_FLOAT;
    refuses_texture(key::output, describe(render_size, rgba, writable), "does not hold 72x40");
    refuses_texture(key::depth, describe(render_size, DXGI_FORMAT_D32_FLOAT, D3D11_BIND_DEPTH_STENCIL),
                    "Depth was not created as a shader resource");
    refuses_texture(key::motion, describe(render_size, DXGI_FORMAT_R16G16_UINT, readable), "UnsupportedInputFormat");
    D3D11_TEXTURE2D_DESC staging = describe(render_size, rgba, 0);
    staging.Usage = D3D11_USAGE_STAGING;
    staging.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    refuses_texture(key::colour, staging, "without bind flags");
    D3D11_TEXTURE2D_DESC multisampled = describe(render_size, rgba, readable | D3D11_BIND_RENDER_TARGET);
    multisampled.SampleDesc.Count = 4;
    refuses_texture(key::colour, multisampled, "multisampled");
    refuses(key::depth, nullptr, "MissingInput");

    ComPtr<ID3D11Buffer> buffer;
    const D3D11_BUFFER_DESC buffer_desc{.ByteWidth = 16, .BindFlags = readable};
    REQUIRE(device.CreateBuffer(&buffer_desc, nullptr, &buffer) == S_OK);
    refuses(key::motion, buffer.Get(), "not a 2D texture");
    D3D11Host other(host_options(Api::d3d11, false));
    refuses(key::colour, other.create_texture({.size = render_size})->resource(), "another device");

    ComPtr<ID3D11DeviceContext> deferred;
    REQUIRE(device.CreateDeferredContext(0, &deferred) == S_OK);
    const auto evaluate_on = [&](ID3D11DeviceContext* context) {
        check(player.host.exports().EvaluateFeature(context, &player.game.feature(), &player.parameters, nullptr), "");
    };
    CHECK_THROWS_WITH(evaluate_on(deferred.Get()), ContainsSubstring("deferred"));
    CHECK_THROWS_WITH(evaluate_on(nullptr), ContainsSubstring("the context is null"));

    for (const Frame& frame : frames.subspan(8)) player.play(frame);
    CHECK(match_db(player.game.read_output()) >= matching_db);
}

TEST_CASE("Without DXVK the answer is 'not supported', and the log says why", "[d3d11]") {
    const auto& exports = shared_host().exports();
    Stranger stranger;
    const ngx::CommonInfo info = capture_log(false);
    const ngx::Result result =
        exports.Init_Ext(0, L".", reinterpret_cast<ID3D11Device*>(&stranger), ngx::api_version, &info);
    CHECK(result == ngx::Result::feature_not_supported);
    CHECK_THROWS_WITH(check(result, ""), ContainsSubstring("not DXVK's"));

    const ngx::Discovery discovery;
    ngx::Requirement requirement;
    CHECK(exports.GetFeatureRequirements(reinterpret_cast<IDXGIAdapter*>(&stranger), &discovery, &requirement) ==
          ngx::Result::success);
    CHECK(requirement.unsupported == ngx::unsupported::adapter);
}
