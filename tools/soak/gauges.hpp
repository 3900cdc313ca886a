// What the soak measures: memory, time, and where the library's time in the driver goes.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "tools/client/host.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::soak {

/// In bytes.
struct MemoryUse {
    uint64_t resident = 0;
    uint64_t heap = 0;
    uint64_t library = 0;            ///< on the device, by the library's own count
    std::optional<uint64_t> driver;  ///< the whole process, in all the device's heaps, by VK_EXT_memory_budget
};

[[nodiscard]] MemoryUse measure_memory(const client::Host& host);
[[nodiscard]] std::string describe(const MemoryUse& early, const MemoryUse& late);

/// A series of durations. Its memory is all touched at the start, so that it does not show as growth.
class Timings {
public:
    explicit Timings(size_t count) : seconds_(count, -1) {}

    template <typename Work>
    void time(const Work& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        seconds_.at(used_++) = std::chrono::duration<float>(std::chrono::steady_clock::now() - start).count();
    }

    /// "median 1.00, 99% 2.00, most 3.00", in 1 / `units_per_second`.
    [[nodiscard]] std::string describe(double units_per_second) const;

private:
    std::vector<float> seconds_;
    size_t used_ = 0;
};

/// For Init: times each of the library's calls into the driver. For one thread.
[[nodiscard]] PFN_vkGetDeviceProcAddr timed_device_functions();
/// A line for each function that was timed since the last call, per one of `steps`.
[[nodiscard]] std::string take_call_times(uint32_t steps);

}  // namespace d4r::soak
