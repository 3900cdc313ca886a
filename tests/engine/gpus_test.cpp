// The whole engine on GPUs that are not lavapipe: their subgroups, names and queues.
#include "tests/engine/frames.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/disguise.hpp"
#include "tools/gpu/interposer.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <set>

namespace d4r::test {
namespace {

using engine::Backend;
using engine::Preset;

const Scene scene;

Image first_picture(const Gpu& gpu, Preset preset) {
    engine::Device device(gpu.borrowed());
    engine::UpscalerDesc desc = scene.desc(gpu);
    desc.preset = preset;
    engine::Upscaler upscaler(device, desc);
    return tone_map(upscale(gpu, upscaler, scene.inputs(0)));
}

/// Lavapipe has one queue family, so this notes who may use each resource, and then makes it that family's.
struct QueueWatch {
    struct Seen {
        std::set<std::vector<uint32_t>> families;
        std::set<VkBuffer> copied_to;
        VkPipelineStageFlags stages = 0;
    };
    static Seen& seen() {
        static Seen instance;
        return instance;
    }

    template <FunctionName name, typename Function, typename... Arguments>
    static auto call(Function real, Arguments... arguments) {
        std::tuple given{arguments...};
        if constexpr (name.view() == "vkCreateBuffer" || name.view() == "vkCreateImage") {
            auto info = *std::get<1>(given);
            const bool is_shared =
                std::exchange(info.sharingMode, VK_SHARING_MODE_EXCLUSIVE) == VK_SHARING_MODE_CONCURRENT;
            seen().families.emplace(info.pQueueFamilyIndices,
                                    info.pQueueFamilyIndices + (is_shared ? info.queueFamilyIndexCount : 0));
            std::get<1>(given) = &info;
            return std::apply(real, given);
        } else {
            if constexpr (name.view() == "vkCmdCopyBuffer") seen().copied_to.insert(std::get<2>(given));
            if constexpr (name.view() == "vkCmdPipelineBarrier")
                seen().stages |= std::get<1>(given) | std::get<2>(given);
            return real(arguments...);
        }
    }
};

}  // namespace

TEST_CASE("Intel's matrices give coopmat, on which M runs on vectors", "[gpus]") {
    const OtherGpu other = GENERATE(arc, xe2);
    const Gpu gpu(posing_as(other, Backend::coopmat));
    CHECK(gpu.target().matrix == other.matrix);
    CHECK(gpu.target().subgroup_size == other.lanes);
    CHECK_FALSE(engine::suits_preset_m(gpu.borrowed(), gpu.enabled(), Backend::coopmat, {1280, 800}));
}

TEST_CASE("M suits a GPU with cubes, up to its largest buffer", "[gpus]") {
    const Gpu gpu(Backend::coopmat);
    CHECK(engine::suits_preset_m(gpu.borrowed(), gpu.enabled(), Backend::coopmat, {3840, 2160}));
    CHECK_FALSE(engine::suits_preset_m(gpu.borrowed(), gpu.enabled(), Backend::fp16, {3840, 2160}));
    CHECK_FALSE(engine::suits_preset_m(gpu.borrowed(), gpu.enabled(), Backend::coopmat, {8192, 8192}));
}

TEST_CASE("any queue with compute may run any frame, beside another feature's", "[gpus]") {
    constexpr VkQueueFlags compute = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
    const Gpu gpu(Backend::coopmat);
    const Image expected = first_picture(gpu, Preset::e);
    engine::BorrowedDevice borrowed = gpu.borrowed();
    borrowed.get_instance_proc_addr =
        disguised_loader({.queue_families = {compute | VK_QUEUE_GRAPHICS_BIT, VK_QUEUE_TRANSFER_BIT, compute}});
    Interposer<QueueWatch>::next = vkGetDeviceProcAddr;
    borrowed.get_device_proc_addr = Interposer<QueueWatch>::get_device_proc_addr;
    QueueWatch::Seen& seen = QueueWatch::seen();

    engine::Device device(borrowed);
    engine::Upscaler one(device, scene.desc(gpu));
    engine::Upscaler other(device, scene.desc(gpu));
    // Both are recorded before either has run, so each must upload weights. Nothing orders the two.
    const GpuFrame images(gpu, scene.inputs(0));
    std::array<std::set<VkBuffer>, 2> written;
    gpu.run([&](const engine::vk::Commands& commands) {
        for (size_t i = 0; i < written.size(); ++i) {
            (i == 0 ? one : other).evaluate(commands.handle(), images.frame());
            written.at(i) = std::exchange(seen.copied_to, {});
        }
    });
    CHECK(largest_difference(tone_map(images.output()), expected, 3) == 0);
    CHECK((!written[0].empty() && !written[1].empty()));
    for (VkBuffer buffer : written[0]) CHECK_FALSE(written[1].contains(buffer));

    one.show({.sharpness = 1, .indicator = true});
    std::ignore = upscale(gpu, one, scene.inputs(1));
    CHECK(seen.families == std::set<std::vector<uint32_t>>{{0, 2}});
    CHECK((seen.stages & ~(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT |
                           VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT)) == 0);
}

}  // namespace d4r::test
