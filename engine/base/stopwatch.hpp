// Times a feature's latest frames on the GPU. Nobody waits: the GPU copies the ticks out, and the CPU reads what has
// come.
#pragma once

#include "engine/base/commands.hpp"

namespace d4r::engine {

/// It records nothing on a GPU without timestamps.
class Stopwatch {
public:
    static constexpr uint32_t frames = 32;

    /// Each frame has `marks` timestamps.
    Stopwatch(const vk::Context& context, uint32_t marks);

    /// In order, from 0 to the last, in each frame that is timed.
    void mark(const vk::Commands& commands, uint32_t number);

    /// The milliseconds between two marks in each of the latest frames that have run, the shortest first. One that is
    /// half written can be wrong, so take none from either end.
    [[nodiscard]] std::vector<double> spans(uint32_t from, uint32_t to) const;

private:
    uint32_t marks_;
    double tick_ms_;
    vk::Buffer ticks_;  ///< a ring of frames
    uint32_t next_frame_ = 0;
    vk::Owned<VkQueryPool, &VolkDeviceTable::vkDestroyQueryPool> pool_;
};

}  // namespace d4r::engine
