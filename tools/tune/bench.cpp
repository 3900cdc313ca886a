#include "tools/tune/bench.hpp"

#include "tools/reference/unet.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace d4r::tune {
namespace {

using namespace engine;

constexpr uint32_t max_runs = 128;
constexpr uint32_t max_results = 2;
constexpr uint32_t nans = ~0U;
constexpr uint32_t compare_workgroups = 512;

constexpr auto compare_spirv = std::to_array<uint32_t>({
#include "compare.inc"
});

/// An odd number of random halves, repeated.
std::vector<uint32_t> random_input(VkDeviceSize bytes) {
    std::mt19937 random(2);
    const std::vector<uint16_t> some = test::to_halves(test::random_tensor({100001, 1}, 1, random));
    std::vector<uint32_t> all(bytes / sizeof(uint32_t));
    for (size_t i = 0; i < all.size(); ++i) all[i] = pair(some[2 * i % some.size()], some[(2 * i + 1) % some.size()]);
    return all;
}

}  // namespace

Bench::Bench(const test::TestDevice& device)
    : device_(&device),
      largest_(device.context(), sizeof(float)),
      set_layout_(device.context(), std::vector(3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      layout_(device.context(), {set_layout_.handle()}, sizeof(uint32_t)),
      compare_(layout_, {.spirv = compare_spirv}),
      sets_(set_layout_, max_results),
      queries_(vk::create<decltype(queries_)>(device.context(), &VolkDeviceTable::vkCreateQueryPool,
                                              VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                                    .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                                    .queryCount = 2 * max_runs},
                                              "create a query pool")) {
    if (context().properties().core.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
        busy_ = std::jthread([this](const std::stop_token& stop) { keep_busy(stop); });
    }
}

void Bench::keep_busy(const std::stop_token& stop) {
    const vk::Buffer scratch(context(), VkDeviceSize{256} << 20U);
    while (!stop.stop_requested()) {
        run([&](const vk::Commands& commands) {
            for (int i = 0; i < 32; ++i) {
                commands.api().vkCmdFillBuffer(commands.handle(), scratch.handle(), 0, VK_WHOLE_SIZE, 0);
                commands.barrier(vk::transfer_scope, vk::transfer_scope);
            }
        });
        std::this_thread::sleep_for(std::chrono::microseconds(200));  // lets the others have the lock
    }
}

vk::Buffer Bench::upload(const std::vector<uint32_t>& words) {
    const std::scoped_lock lock(mutex_);
    return device_->upload(words);
}

void Bench::run(const test::TestDevice::Recorder& recorder) {
    const std::scoped_lock lock(mutex_);
    device_->run(recorder);
}

void Bench::record_run(const vk::Commands& commands, const Tensors& tensors, const Kernels& network,
                       const Kernel* timed, uint32_t run) const {
    const auto stamp = [&](uint32_t query) {
        commands.api().vkCmdWriteTimestamp(commands.handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                           query);
    };
    commands.barrier(vk::any_scope, vk::any_scope);
    const VkBufferCopy region{0, tensors.input.offset, tensors.input.range};
    commands.api().vkCmdCopyBuffer(commands.handle(), input_.handle(), tensors.input.buffer, 1, &region);
    commands.barrier(vk::any_scope, vk::any_scope);
    for (size_t i = 0; i < network.size(); ++i) {
        if (network[i] == (timed != nullptr ? timed : network.front())) stamp(2 * run);
        network[i]->record(commands, i + 1 < network.size() ? network[i + 1] : nullptr);
        commands.barrier();
        if (network[i] == (timed != nullptr ? timed : network.back())) stamp(2 * run + 1);
    }
}

void Bench::set_reference(const Tensors& tensors, const Kernels& network) {
    input_ = upload(random_input(tensors.input.range));
    std::ignore = measure(tensors, network, nullptr, 1);
    run([&](const vk::Commands& commands) {
        for (const vk::Buffer* result : tensors.results) {
            commands.copy(*result, references_.emplace_back(context(), result->size()));
        }
    });
}

Measurement Bench::measure(const Tensors& tensors, const Kernels& network, const Kernel* timed, uint32_t runs) {
    const std::scoped_lock lock(mutex_);
    const VolkDeviceTable& api = context().api();
    runs = std::min(runs, max_runs);
    device_->run([&](const vk::Commands& commands) {
        api.vkCmdResetQueryPool(commands.handle(), queries_.get(), 0, 2 * runs);
        for (const vk::Buffer* buffer : tensors.results) {
            api.vkCmdFillBuffer(commands.handle(), buffer->handle(), 0, VK_WHOLE_SIZE, nans);
        }
        api.vkCmdFillBuffer(commands.handle(), largest_.handle(), 0, VK_WHOLE_SIZE, 0);
        for (uint32_t run = 0; run < runs; ++run) {
            record_run(commands, tensors, network, timed, run);
            for (size_t i = 0; run == 0 && i < references_.size(); ++i) {
                sets_.write(i, {tensors.results[i]->whole(), references_[i].whole(), largest_.whole()});
                commands.barrier();
                commands.bind(layout_, {sets_[i]});
                commands.push(layout_, tensors.are_bytes ? VK_TRUE : VK_FALSE);
                commands.dispatch(compare_, compare_workgroups);
            }
        }
    });
    std::vector<std::array<uint64_t, 2>> stamps(runs);
    vk::check(
        api.vkGetQueryPoolResults(context().device(), queries_.get(), 0, 2 * runs, runs * sizeof stamps[0],
                                  stamps.data(), sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
    const auto ticks = [](const std::array<uint64_t, 2>& pair) { return pair[1] - pair[0]; };
    const float error = device_->download<float>(largest_).front();
    return {!(error < tensors.tolerance),
            static_cast<double>(ticks(std::ranges::min(stamps, {}, ticks))) * context().limits().timestampPeriod / 1000,
            error};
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
