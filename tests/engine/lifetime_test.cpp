// Frames in flight, frames thrown away, and features released before their frames have run.
#include "engine/ledger.hpp"
#include "tests/engine/frames.hpp"
#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>

#include <deque>
#include <set>

namespace d4r::test {
namespace {

namespace vk = engine::vk;
using client::VulkanCommands;
using engine::FrameSets;
using engine::Ledger;
using engine::Upscaler;

struct Host {
    /// In place of what the command buffer held.
    void record(VulkanCommands& buffer, Upscaler& upscaler, int first, int count = 1) {
        buffer.record([&](VkCommandBuffer cmd) {
            for (int frame = first; frame < first + count; ++frame) {
                upscaler.evaluate(cmd, frames.emplace_back(gpu, scene.inputs(frame)).frame());
            }
        });
    }

    Image run(VulkanCommands& buffer) {
        buffer.submit();
        buffer.wait();
        return frames.back().output();
    }

    /// The last output of a new feature that waits for each frame.
    Image one_at_a_time(int first, int count) {
        Upscaler upscaler(device, scene.desc(gpu));
        Image output;
        for (int frame = first; frame < first + count; ++frame) {
            record(commands, upscaler, frame);
            output = run(commands);
        }
        return output;
    }

    Gpu gpu{engine::Backend::fp32};
    engine::Device device{gpu.borrowed()};
    Scene scene;
    std::deque<GpuFrame> frames;
    VulkanCommands commands{gpu.vulkan()};
};

}  // namespace

TEST_CASE_METHOD(Host, "frames in flight survive the release of their feature", "[lifetime]") {
    constexpr int count = 6;
    VulkanCommands pending(gpu.vulkan());
    record(pending, *std::make_unique<Upscaler>(device, scene.desc(gpu)), 0, count);
    const GpuFrame& last = frames.back();
    const Image expected = one_at_a_time(0, count);
    const uint64_t while_pending = device.memory_bytes();
    std::ignore = run(pending);
    CHECK(largest_difference(last.output(), expected) == 0);

    record(pending, *std::make_unique<Upscaler>(device, scene.desc(gpu)), 0);
    std::ignore = run(pending);
    device.forget(pending.begin());
    CHECK(device.memory_bytes() < while_pending);
}

TEST_CASE_METHOD(Host, "a live feature's frames free a released one", "[lifetime]") {
    Upscaler live(device, scene.desc(gpu));
    const uint64_t alone = device.memory_bytes();
    record(commands, *std::make_unique<Upscaler>(device, scene.desc(gpu)), 0);
    std::ignore = run(commands);
    CHECK(device.memory_bytes() > alone);
    record(commands, live, 0);
    CHECK(device.memory_bytes() == alone);
}

TEST_CASE_METHOD(Host, "memory is flat over rounds of create, evaluate and release", "[lifetime]") {
    std::ignore = one_at_a_time(0, 1);
    const uint64_t shared = device.memory_bytes();
    for (int round = 0; round < 5; ++round) {
        std::ignore = one_at_a_time(0, 1);
        CHECK(device.memory_bytes() == shared);
    }
}

TEST_CASE_METHOD(Host, "the weights arrive although the first frame was thrown away", "[lifetime]") {
    record(commands, *std::make_unique<Upscaler>(device, scene.desc(gpu)), 0);
    CHECK(largest_difference(one_at_a_time(0, 2), Host().one_at_a_time(0, 2)) == 0);
}

TEST_CASE_METHOD(Host, "the frame after one that was thrown away starts a new history", "[lifetime]") {
    Upscaler upscaler(device, scene.desc(gpu));
    std::ignore = upscale(gpu, upscaler, scene.inputs(0));
    record(commands, upscaler, 1);
    CHECK(largest_difference(upscale(gpu, upscaler, scene.inputs(2)), one_at_a_time(2, 1)) == 0);
}

TEST_CASE_METHOD(Host, "two features share no history", "[lifetime]") {
    const Scene other{.output = {33, 129}, .render = {20, 50}};
    Upscaler first(device, scene.desc(gpu));
    Upscaler second(device, other.desc(gpu));
    Image output;
    for (int frame = 0; frame < 4; ++frame) {
        output = upscale(gpu, first, scene.inputs(frame));
        std::ignore = upscale(gpu, second, other.inputs(frame));
    }
    CHECK(largest_difference(output, one_at_a_time(0, 4)) == 0);
}

TEST_CASE("a descriptor set is used again only when its frame is over", "[lifetime]") {
    const Gpu gpu(engine::Backend::fp32);
    const vk::SetLayout layout(gpu.context(), {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER});
    Ledger ledger(gpu.context());
    ledger.prepare();
    FrameSets sets(layout);
    std::set<VkDescriptorSet> seen;
    const auto record = [&](VulkanCommands& buffer, uint32_t frames) {
        buffer.record([&](VkCommandBuffer cmd) {
            for (uint32_t i = 0; i < frames; ++i) {
                ledger.begin_frame(cmd);
                seen.insert(sets.take(ledger, cmd, {}));
                vk::Commands(gpu.context(), cmd).barrier(vk::transfer_scope, vk::transfer_scope);
                ledger.end_frame({gpu.context(), cmd});
            }
        });
    };
    VulkanCommands commands(gpu.vulkan());
    for (int round = 0; round < 5; ++round) {
        record(commands, 50);
        commands.submit();
        commands.wait();
        CHECK(seen.size() == 50);
    }

    SECTION("in frames that never run") {
        record(commands, 200);
        CHECK(seen.size() == 200);
        record(commands, Ledger::max_frames_recorded);
        CHECK(seen.size() == Ledger::max_frames_recorded + 1);
    }
    SECTION("in a buffer that is never seen again") {
        const auto held = std::make_shared<int>();
        VulkanCommands other(gpu.vulkan());
        ledger.hold(other.begin(), held);
        for (const bool is_freed : {false, true}) {
            record(commands, is_freed ? 2 : Ledger::max_frames_run);
            commands.submit();
            record(commands, 1);
            CHECK((held.use_count() == 1) == is_freed);
        }
    }
}

}  // namespace d4r::test
