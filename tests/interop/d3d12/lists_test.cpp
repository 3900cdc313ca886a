// Devices, command lists, and how long things live. Validation reports any view that is freed early or never.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <deque>

#include "player.hpp"

namespace d4r::test {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Answers only queries, which is all that the library may ask of an object that it does not know.
class Stranger final : public IUnknown {
public:
    using Query = std::function<HRESULT(REFIID, void**)>;
    explicit Stranger(Query query) : query_(std::move(query)) {}

    HRESULT QueryInterface(REFIID id, void** found) override { return query_(id, found); }
    ULONG AddRef() override { return 1; }
    ULONG Release() override { return 1; }

    template <typename Interface>
    [[nodiscard]] Interface* as() {
        return reinterpret_cast<Interface*>(this);
    }

private:
    Query query_;
};

HRESULT no_interface(REFIID, void** found) {
    *found = nullptr;
    return E_NOINTERFACE;
}

/// As an overlay wraps an object: it keeps the interface that it knows, and passes on the others.
template <typename Interface>
Stranger wrap(Interface& real) {
    return Stranger([&real](REFIID id, void** found) {
        return id == __uuidof(Interface) ? no_interface(id, found) : real.QueryInterface(id, found);
    });
}

TEST_CASE("Without the interop interfaces, Init says that it is not supported, and why") {
    D3D12Host host({.initialise_ngx = false});
    const auto reason_for = [&](Stranger device) {
        const ngx::CommonInfo info = client::capture_log(false);
        const ngx::Result result = host.exports().Init_Ext(0, L".", device.as<ID3D12Device>(), ngx::api_version, &info);
        CHECK(result == ngx::Result::feature_not_supported);
        return logged_reason(result);
    };
    CHECK_THAT(reason_for(Stranger(no_interface)), ContainsSubstring("not vkd3d-proton's"));

    constexpr unsigned long second_interop_id_start = 0x902d8115;
    CHECK_THAT(reason_for(Stranger([&](REFIID id, void** found) {
                   return id.Data1 == second_interop_id_start ? no_interface(id, found)
                                                              : host.device().handle()->QueryInterface(id, found);
               })),
               ContainsSubstring("2.14"));

    ngx::Parameters* parameters = nullptr;
    CHECK(host.exports().GetCapabilityParameters(&parameters) == ngx::Result::not_initialized);
}

TEST_CASE("An overlay's wrappers around the device and the list are seen through") {
    D3D12Host host({.initialise_ngx = false});
    Stranger device = wrap(*host.device().handle());
    REQUIRE(host.exports().Init(0, L".", device.as<ID3D12Device>(), ngx::api_version) == ngx::Result::success);
    {
        Player player(host);
        for (const client::Frame& frame : clip()) {
            player.prepare(frame);
            host.device().run([&](ID3D12GraphicsCommandList& list) {
                REQUIRE(player.evaluate(*wrap(list).as<ID3D12GraphicsCommandList>()) == ngx::Result::success);
            });
        }
        CHECK(player.picture() == plain_picture(host));
    }
    CHECK(host.exports().Shutdown1(host.device().handle()) == ngx::Result::success);
}

TEST_CASE("A list that cannot dispatch is refused") {
    D3D12Host host({});
    Player player(host);
    player.prepare(clip().front());
    CHECK(player.evaluate(*Stranger(no_interface).as<ID3D12GraphicsCommandList>()) == ngx::Result::invalid_parameter);
    const client::D3D12Commands copy = host.device().create_commands(D3D12_COMMAND_LIST_TYPE_COPY);
    CHECK(player.evaluate(*copy.list.Get()) == ngx::Result::invalid_parameter);
    CHECK(SUCCEEDED(copy.list->Close()));
}

TEST_CASE("A compute queue gives the same picture") {
    D3D12Host host({});
    ID3D12Device& device = *host.device().handle();
    const D3D12_COMMAND_QUEUE_DESC desc{.Type = D3D12_COMMAND_LIST_TYPE_COMPUTE};
    client::ComPtr<ID3D12CommandQueue> queue;
    client::ComPtr<ID3D12Fence> fence;
    REQUIRE(SUCCEEDED(device.CreateCommandQueue(&desc, IID_PPV_ARGS(queue.GetAddressOf()))));
    REQUIRE(SUCCEEDED(device.CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(fence.GetAddressOf()))));

    Player player(host);
    UINT64 submissions = 0;
    for (const client::Frame& frame : clip()) {
        player.prepare(frame);
        const client::D3D12Commands commands = host.device().create_commands(desc.Type);
        REQUIRE(player.evaluate(*commands.list.Get()) == ngx::Result::success);
        REQUIRE(SUCCEEDED(commands.list->Close()));
        ID3D12CommandList* const list = commands.list.Get();
        queue->ExecuteCommandLists(1, &list);
        REQUIRE(SUCCEEDED(queue->Signal(fence.Get(), ++submissions)));
        REQUIRE(SUCCEEDED(fence->SetEventOnCompletion(submissions, nullptr)));
    }
    CHECK(player.picture() == plain_picture(host));
}

TEST_CASE("Frames may all be recorded, and their feature released, before any is submitted", "[row13][d3d12]") {
    D3D12Host host({});
    std::deque<Inputs> inputs;
    for (const client::Frame& frame : clip()) inputs.emplace_back(host, Setup{}).upload(frame);

    Player player(host);
    for (size_t index = 0; index < clip().size(); ++index) {
        player.bind(inputs[index], clip()[index]);
        host.device().record(
            [&](ID3D12GraphicsCommandList& list) { REQUIRE(player.evaluate(list) == ngx::Result::success); });
    }
    player.release_feature();
    host.device().finish();
    CHECK(player.picture() == plain_picture(host));
}

TEST_CASE("A texture may be replaced after every frame, and we keep no reference to it") {
    D3D12Host host({});
    Player player(host);
    for (const client::Frame& frame : clip()) {
        Inputs inputs(host, {});
        inputs.upload(frame);
        player.bind(inputs, frame);
        REQUIRE(player.evaluate() == ngx::Result::success);
        auto* const colour = static_cast<ID3D12Resource*>(inputs.colour.resource());
        colour->AddRef();
        REQUIRE(colour->Release() == 1);
    }
    CHECK(player.picture() == plain_picture(host));
}

TEST_CASE("Textures may outlive Shutdown, and serve again after the next Init") {
    D3D12Host host({.initialise_ngx = false});
    Inputs inputs(host, {});
    for (int session = 0; session < 2; ++session) {
        REQUIRE(host.exports().Init(0, L".", host.device().handle(), ngx::api_version) == ngx::Result::success);
        {
            Player player(host);
            for (const client::Frame& frame : clip()) {
                inputs.upload(frame);
                player.bind(inputs, frame);
                REQUIRE(player.evaluate() == ngx::Result::success);
            }
            CHECK(player.picture() == plain_picture(host));
        }
        REQUIRE(host.exports().Shutdown() == ngx::Result::success);
    }
}

}  // namespace
}  // namespace d4r::test
