// Frames in flight, frames thrown away, and features released before their frames have run.
#include "engine/frame_queue.hpp"
#include "tests/engine/frames.hpp"
#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>

#include <deque>
#include <set>

namespace d4r::test {
namespace {

namespace vk = engine::vk;
using engine::FrameQueue;
using engine::Upscaler;

struct Host {
    VkCommandBuffer record(Upscaler& upscaler, int frame) {
        const GpuFrame& images = frames.emplace_back(gpu, scene.inputs(frame));
        return gpu.record([&](const vk::Commands& commands) { upscaler.evaluate(commands.handle(), images.frame()); });
    }

    /// The last output of a new feature that waits for each frame.
    Image one_at_a_time(int first, int count) {
        Upscaler upscaler(device, scene.desc(gpu));
        Image output;
        for (int frame = first; frame < first + count; ++frame) {
            output = upscale(gpu, upscaler, scene.inputs(frame));
        }
        return output;
    }

    Gpu gpu{engine::Backend::fp32};
    engine::Device device{gpu.borrowed()};
    Scene scene;
    std::deque<GpuFrame> frames;
};

}  // namespace

TEST_CASE_METHOD(Host, "frames in flight survive the release of their feature", "[lifetime]") {
    constexpr int count = 6;
    std::vector<VkCommandBuffer> buffers(count);
    {
        Upscaler upscaler(device, scene.desc(gpu));
        for (int frame = 0; frame < count; ++frame) {
            buffers[frame] = record(upscaler, frame);
        }
    }
    const Image expected = one_at_a_time(0, count);
    const uint64_t while_pending = device.memory_bytes();
    gpu.submit(buffers);
    CHECK(largest_difference(frames.back().output(), expected) == 0);

    std::ignore = one_at_a_time(0, 1);
    CHECK(device.memory_bytes() < while_pending);
}

TEST_CASE_METHOD(Host, "a live feature's frames free a released one", "[lifetime]") {
    Upscaler live(device, scene.desc(gpu));
    const uint64_t alone = device.memory_bytes();
    VkCommandBuffer buffer = record(*std::make_unique<Upscaler>(device, scene.desc(gpu)), 0);
    gpu.submit({&buffer, 1});
    CHECK(device.memory_bytes() > alone);
    for (int frame = 0; frame < 12; ++frame) {
        std::ignore = upscale(gpu, live, scene.inputs(frame));
    }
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
    gpu.discard(record(*std::make_unique<Upscaler>(device, scene.desc(gpu)), 0));
    CHECK(largest_difference(one_at_a_time(0, 2), Host().one_at_a_time(0, 2)) == 0);
}

TEST_CASE_METHOD(Host, "the frame after one that was thrown away starts a new history", "[lifetime]") {
    Upscaler upscaler(device, scene.desc(gpu));
    std::ignore = upscale(gpu, upscaler, scene.inputs(0));
    gpu.discard(record(upscaler, 1));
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
    FrameQueue queue(layout);
    std::set<VkDescriptorSet> seen;
    engine::FrameNumber frame = 0;
    const auto begin = [&](uint32_t count) {
        for (uint32_t i = 0; i < count; ++i) {
            seen.insert(queue.begin(++frame, {}));
        }
    };
    const auto finish = [&] { gpu.run([&](const vk::Commands& commands) { queue.end(commands); }); };

    for (int round = 0; round < 5; ++round) {
        begin(50);
        CHECK_FALSE(queue.is_idle());
        finish();
        CHECK(queue.is_idle());
    }
    CHECK(seen.size() == FrameQueue::sets_per_block);

    seen.clear();
    begin(200);
    CHECK(seen.size() == 200);
    begin(FrameQueue::max_sets);
    CHECK(seen.size() == FrameQueue::max_sets);
}

}  // namespace d4r::test
