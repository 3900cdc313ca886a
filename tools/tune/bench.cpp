#include "tools/tune/bench.hpp"

#include "tools/reference/unet.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace d4r::tune {
namespace {

using namespace engine;

constexpr uint32_t max_runs = 128;
constexpr uint32_t nans = ~0U;
constexpr uint32_t compare_workgroups = 512;

constexpr auto compare_spirv = std::to_array<uint32_t>({
#include "compare.inc"
});

vk::Buffer random_tokens(const test::TestDevice& device, const UnetPlan& plan) {
    std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable
    return device.upload(test::to_halves(test::random_tensor(plan.level0, unet_layers[0].shape.inputs, random)));
}

std::array<vk::Buffer, 2> result_buffers(const test::TestDevice& device, const UnetPlan& plan) {
    return {vk::Buffer(device.context(), plan.skip0.size), vk::Buffer(device.context(), plan.up1.size)};
}

}  // namespace

Bench::Bench(const test::TestDevice& device, VkExtent2D output)
    : device_(&device),
      plan_(output),
      tokens_(random_tokens(device, plan_)),
      temporary_(device.context(), plan_.temporary_bytes),
      largest_(device.context(), sizeof(float)),
      results_(result_buffers(device, plan_)),
      references_(result_buffers(device, plan_)),
      set_layout_(device.context(), std::vector(3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      layout_(device.context(), {set_layout_.handle()}, sizeof(uint32_t)),
      compare_(layout_, {.spirv = compare_spirv}),
      sets_(set_layout_, 2),
      queries_(vk::create<decltype(queries_)>(device.context(), &VolkDeviceTable::vkCreateQueryPool,
                                              VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                                    .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                                    .queryCount = 2 * max_runs},
                                              "create a query pool")) {
    for (size_t i = 0; i < results_.size(); ++i) {
        sets_.write(i, {results_[i].whole(), references_[i].whole(), largest_.whole()});
    }
}

void Bench::record_trunk(const vk::Commands& commands, const UnetPass& pass, const Kernels& trunk,
                         const Unet::Kernel* timed, uint32_t run) const {
    const auto stamp = [&](uint32_t query) {
        commands.api().vkCmdWriteTimestamp(commands.handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                           query);
    };
    commands.barrier(vk::any_scope, vk::any_scope);
    const VkBufferCopy region{0, plan_.tokens.offset, plan_.tokens.size};
    commands.api().vkCmdCopyBuffer(commands.handle(), tokens_.handle(), temporary_.handle(), 1, &region);
    commands.barrier(vk::any_scope, vk::any_scope);
    for (size_t i = 0; i < trunk.size(); ++i) {
        const Unet::Kernel* kernel = trunk[i];
        if (kernel == (timed != nullptr ? timed : trunk.front())) {
            stamp(2 * run);
        }
        pass.record(commands, *kernel, i + 1 < trunk.size() ? trunk[i + 1] : nullptr);
        commands.barrier();
        if (kernel == (timed != nullptr ? timed : trunk.back())) {
            stamp(2 * run + 1);
        }
    }
}

void Bench::set_reference(const UnetPass& pass, const Kernels& trunk) {
    std::ignore = measure(pass, trunk, nullptr, 1);
    device_->run([&](const vk::Commands& commands) {
        for (size_t i = 0; i < results_.size(); ++i) {
            commands.copy(results_[i], references_[i]);
        }
    });
}

Measurement Bench::measure(const UnetPass& pass, const Kernels& trunk, const Unet::Kernel* timed, uint32_t runs) {
    const std::scoped_lock lock(mutex_);
    const vk::Context& context = device_->context();
    const VolkDeviceTable& api = context.api();
    runs = std::min(runs, max_runs);
    device_->run([&](const vk::Commands& commands) {
        api.vkCmdResetQueryPool(commands.handle(), queries_.get(), 0, 2 * runs);
        for (const vk::Buffer* buffer : {&results_[0], &results_[1], &temporary_}) {
            api.vkCmdFillBuffer(commands.handle(), buffer->handle(), 0, VK_WHOLE_SIZE, nans);
        }
        api.vkCmdFillBuffer(commands.handle(), largest_.handle(), 0, VK_WHOLE_SIZE, 0);
        for (uint32_t run = 0; run < runs; ++run) {
            record_trunk(commands, pass, trunk, timed, run);
            for (size_t i = 0; run == 0 && i < results_.size(); ++i) {
                commands.barrier();
                commands.bind(layout_, {sets_[i]});
                commands.dispatch(compare_, compare_workgroups);
            }
        }
    });
    std::vector<std::array<uint64_t, 2>> stamps(runs);
    vk::check(
        api.vkGetQueryPoolResults(context.device(), queries_.get(), 0, 2 * runs, runs * sizeof stamps[0], stamps.data(),
                                  sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
    const auto ticks = [](const std::array<uint64_t, 2>& pair) { return pair[1] - pair[0]; };
    std::ranges::sort(stamps, {}, ticks);
    return {static_cast<double>(ticks(stamps[runs / 2])) * context.limits().timestampPeriod / 1000,
            device_->download<float>(largest_).front()};
}

std::string statistics(const vk::Context& context, const vk::Pipeline& pipeline) {
    const VkPipelineExecutableInfoKHR executable{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                 .pipeline = pipeline.handle()};
    const auto query = context.api().vkGetPipelineExecutableStatisticsKHR;
    uint32_t count = 0;
    vk::check(query(context.device(), &executable, &count, nullptr), "count pipeline statistics");
    std::vector<VkPipelineExecutableStatisticKHR> all(count,
                                                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    vk::check(query(context.device(), &executable, &count, all.data()), "read pipeline statistics");

    // NVIDIA's names, then RADV's.
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> labels{{{"Register Count", "regs"},
                                                                                   {"Binary Size", "code"},
                                                                                   {"Local Memory Size", "local"},
                                                                                   {"VGPRs", "regs"},
                                                                                   {"Code size", "code"},
                                                                                   {"Scratch size", "local"},
                                                                                   {"Spilled SGPRs", "spilled"},
                                                                                   {"Subgroups per SIMD", "waves"}}};
    std::string text;
    for (const VkPipelineExecutableStatisticKHR& statistic : all) {
        for (const auto& [name, label] : labels) {
            // NVIDIA's sizes have other bits set above the low 32.
            if (const auto value = static_cast<uint32_t>(statistic.value.u64); name == statistic.name && value != 0) {
                text += fmt::format(" {} {}", label, value);
            }
        }
    }
    return text;
}

}  // namespace d4r::tune
