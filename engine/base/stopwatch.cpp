#include "engine/base/stopwatch.hpp"

#include <algorithm>

namespace d4r::engine {

Stopwatch::Stopwatch(const vk::Context& context, uint32_t marks)
    : marks_(marks),
      tick_ms_(context.limits().timestampPeriod * 1e-6),
      ticks_(context, sizeof(uint64_t) * frames * marks, vk::Location::host) {
    std::ranges::fill(ticks_.bytes(), std::byte{0});
    if (context.limits().timestampComputeAndGraphics == VK_TRUE) {
        const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = marks};
        pool_ = vk::create<decltype(pool_)>(context, &VolkDeviceTable::vkCreateQueryPool, info, "create a query pool");
    }
}

void Stopwatch::mark(const vk::Commands& commands, uint32_t number) {
    if (pool_.get() == VK_NULL_HANDLE) return;
    if (number == 0) commands.api().vkCmdResetQueryPool(commands.handle(), pool_.get(), 0, marks_);
    commands.api().vkCmdWriteTimestamp(commands.handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(), number);
    if (number + 1 < marks_) return;
    commands.barrier(vk::transfer_scope, vk::transfer_scope);
    commands.api().vkCmdCopyQueryPoolResults(commands.handle(), pool_.get(), 0, marks_, ticks_.handle(),
                                             sizeof(uint64_t) * next_frame_ * marks_, sizeof(uint64_t),
                                             VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    next_frame_ = (next_frame_ + 1) % frames;
}

std::vector<double> Stopwatch::spans(uint32_t from, uint32_t to) const {
    const auto* ticks = reinterpret_cast<const volatile uint64_t*>(ticks_.bytes().data());
    std::vector<double> spans;
    for (size_t frame = 0; frame < frames; ++frame) {
        const uint64_t start = ticks[frame * marks_ + from];
        const uint64_t end = ticks[frame * marks_ + to];
        if (end > start) spans.push_back(static_cast<double>(end - start) * tick_ms_);
    }
    std::ranges::sort(spans);
    return spans;
}

}  // namespace d4r::engine
