// Devices, command lists, and how long things live. Validation reports any view that is freed early or never.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <deque>

#include "tests/interop/d3d12/rig.hpp"
#include "tests/support/stranger.hpp"

namespace d4r::games {
namespace {

using Catch::Matchers::ContainsSubstring;

/// As an overlay wraps an object: it keeps the interface that it knows, and passes on the others.
template <typename Interface>
Stranger wrap(Interface& real) {
    return Stranger([&real](REFIID id, void** found) {
        return id == __uuidof(Interface) ? no_interface(id, found) : real.QueryInterface(id, found);
    });
}

TEST_CASE_METHOD(BareD3D12Rig, "Without the interop interfaces, Init says that it is not supported, and why") {
    std::ignore = take_log();
    const auto reason_for = [&](Stranger stranger) {
        const Result result = exports.Init_Ext(0, L".", stranger.as<ID3D12Device>(), ngx::api_version, &logging_info());
        CHECK(result == Result::feature_not_supported);
        return take_complaints().at(0);
    };
    CHECK_THAT(reason_for(Stranger()), ContainsSubstring("not vkd3d-proton's"));

    constexpr unsigned long second_interop_id_start = 0x902d8115;
    CHECK_THAT(reason_for(Stranger([&](REFIID id, void** found) {
                   return id.Data1 == second_interop_id_start ? no_interface(id, found)
                                                              : device.handle()->QueryInterface(id, found);
               })),
               ContainsSubstring("2.14"));

    ngx::Parameters* parameters = nullptr;
    CHECK(exports.GetCapabilityParameters(&parameters) == Result::not_initialized);
}

TEST_CASE_METHOD(BareD3D12Rig, "An overlay's wrappers around the device and the list are seen through") {
    Stranger wrapped = wrap(*device.handle());
    REQUIRE(exports.Init(0, L".", wrapped.as<ID3D12Device>(), ngx::api_version) == Result::success);
    {
        Player player(rig);
        for (int frame = 0; frame < clip_length; ++frame) {
            player.draw(frame);
            device.run([&](void* list) {
                REQUIRE(player.record(wrap(*static_cast<ID3D12GraphicsCommandList*>(list)).as<void>()) ==
                        Result::success);
            });
        }
        CHECK(player.picture() == plain_film(rig).back());
    }
    CHECK(exports.Shutdown1(device.handle()) == Result::success);
}

TEST_CASE_METHOD(D3D12Rig, "A list that cannot dispatch is refused") {
    Player player(rig);
    player.draw(0);
    CHECK(player.record(Stranger().as<ID3D12GraphicsCommandList>()) == Result::invalid_parameter);
    const D3D12Commands copy = device.create_commands(D3D12_COMMAND_LIST_TYPE_COPY);
    CHECK(player.record(copy.list.Get()) == Result::invalid_parameter);
    CHECK(SUCCEEDED(copy.list->Close()));
}

TEST_CASE_METHOD(D3D12Rig, "A compute queue gives the same picture") {
    const D3D12_COMMAND_QUEUE_DESC desc{.Type = D3D12_COMMAND_LIST_TYPE_COMPUTE};
    ComPtr<ID3D12CommandQueue> queue;
    ComPtr<ID3D12Fence> fence;
    REQUIRE(SUCCEEDED(device.handle()->CreateCommandQueue(&desc, IID_PPV_ARGS(queue.GetAddressOf()))));
    REQUIRE(SUCCEEDED(device.handle()->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(fence.GetAddressOf()))));

    Player player(rig);
    UINT64 submissions = 0;
    for (int frame = 0; frame < clip_length; ++frame) {
        player.draw(frame);
        const D3D12Commands commands = device.create_commands(desc.Type);
        REQUIRE(player.record(commands.list.Get()) == Result::success);
        REQUIRE(SUCCEEDED(commands.list->Close()));
        ID3D12CommandList* const list = commands.list.Get();
        queue->ExecuteCommandLists(1, &list);
        REQUIRE(SUCCEEDED(queue->Signal(fence.Get(), ++submissions)));
        REQUIRE(SUCCEEDED(fence->SetEventOnCompletion(submissions, nullptr)));
    }
    CHECK(player.picture() == plain_film(rig).back());
}

TEST_CASE_METHOD(D3D12Rig, "Frames may all be recorded, and their feature released, before any is submitted",
                 "[row13][d3d12]") {
    const Habits habits;
    std::deque<Targets> targets;
    while (targets.size() < clip_length) {
        const Frame frame = habits.shoot(static_cast<int>(targets.size()));
        targets.emplace_back(device, habits.scene.output, habits.layout()).draw(frame);
    }

    Player player(rig);
    for (const Targets& drawn : targets) {
        player.feature().bind(drawn.frame());
        REQUIRE(player.record() == Result::success);
    }
    player.release();
    device.finish();
    CHECK(targets.back().read_output() == plain_film(rig).back());
}

TEST_CASE_METHOD(D3D12Rig, "A texture may be replaced after every frame, and we keep no reference to it") {
    const Habits habits;
    Player player(rig);
    for (int frame = 0; frame < clip_length; ++frame) {
        Targets fleeting(device, habits.scene.output, habits.layout());
        player.feature().bind(fleeting.draw(habits.shoot(frame)));
        REQUIRE(player.evaluate() == Result::success);
        REQUIRE(references(fleeting.frame().colour.texture->native()) == 1);
        CHECK(fleeting.read_output() == plain_film(rig)[frame]);
    }
}

TEST_CASE_METHOD(BareD3D12Rig, "Textures may outlive Shutdown, and serve again after the next Init") {
    const Habits habits;
    Targets lasting(device, habits.scene.output, habits.layout());
    for (int session = 0; session < 2; ++session) {
        REQUIRE(exports.Init(0, L".", device.handle(), ngx::api_version) == Result::success);
        {
            Player player(rig);
            for (int frame = 0; frame < clip_length; ++frame) {
                player.feature().bind(lasting.draw(habits.shoot(frame)));
                REQUIRE(player.evaluate() == Result::success);
            }
            CHECK(lasting.read_output() == plain_film(rig).back());
        }
        REQUIRE(exports.Shutdown() == Result::success);
    }
}

}  // namespace
}  // namespace d4r::games
