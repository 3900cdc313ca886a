#include "tools/soak/gauges.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <numeric>

#include "ngx/device_features.hpp"
#include "tools/gpu/interposer.hpp"

namespace d4r::soak {
namespace {

using Clock = std::chrono::steady_clock;

std::optional<uint64_t> driver_usage(const client::VulkanDevice& device) {
    if (!ngx::vulkan::has_device_extension(vkGetInstanceProcAddr, device.instance(), device.gpu(),
                                           VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
        return std::nullopt;
    }
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
    vkGetPhysicalDeviceMemoryProperties2(device.gpu(), &properties);
    return std::accumulate(std::begin(budget.heapUsage), std::end(budget.heapUsage), uint64_t{0});
}

struct CallTimer {
    struct Total {
        uint64_t calls = 0;
        Clock::duration spent{};
    };
    static inline std::map<std::string_view, Total> totals;

    struct Stopwatch {
        ~Stopwatch() {
            total.spent += Clock::now() - start;
            ++total.calls;
        }
        Total& total;
        Clock::time_point start = Clock::now();
    };

    template <test::FunctionName name, typename Function, typename... Arguments>
    static auto call(Function real, Arguments... arguments) {
        static Total& total = totals[name.view()];
        const Stopwatch stopwatch{total};
        return real(arguments...);
    }
};

}  // namespace

MemoryUse measure_memory(const client::Host& host) {
    MemoryUse use{.library = host.abi().memory_bytes(), .driver = driver_usage(host.vulkan())};
    uint64_t virtual_pages = 0;
    uint64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
    use.resident = resident_pages * static_cast<uint64_t>(getpagesize());
    const struct mallinfo2 heap = mallinfo2();
    use.heap = heap.uordblks + heap.hblkhd;
    return use;
}

std::string describe(const MemoryUse& early, const MemoryUse& late) {
    const auto change = [](uint64_t from, uint64_t to) {
        constexpr double mebibyte = 1U << 20U;
        return fmt::format("{:.3f} -> {:.3f}", static_cast<double>(from) / mebibyte,
                           static_cast<double>(to) / mebibyte);
    };
    return fmt::format("  host MiB: resident {}, heap {}\n  device MiB: library {}, driver {}\n",
                       change(early.resident, late.resident), change(early.heap, late.heap),
                       change(early.library, late.library),
                       early.driver ? change(*early.driver, *late.driver) : "unknown");
}

std::string Timings::describe(double units_per_second) const {
    std::vector<float> sorted(seconds_.begin(), seconds_.begin() + static_cast<ptrdiff_t>(used_));
    std::ranges::sort(sorted);
    const auto percentile = [&](size_t percent) { return sorted.at((used_ - 1) * percent / 100) * units_per_second; };
    return fmt::format("median {:.2f}, 99% {:.2f}, most {:.2f}", percentile(50), percentile(99), percentile(100));
}

PFN_vkGetDeviceProcAddr timed_device_functions() {
    test::Interposer<CallTimer>::next = vkGetDeviceProcAddr;
    return test::Interposer<CallTimer>::get_device_proc_addr;
}

std::string take_call_times(uint32_t steps) {
    std::string lines;
    for (auto& [function, total] : CallTimer::totals) {
        if (total.calls != 0) {
            lines +=
                fmt::format("  {:<28}{:6.1f} calls{:12.1f} us\n", function, static_cast<double>(total.calls) / steps,
                            std::chrono::duration<double, std::micro>(total.spent).count() / steps);
        }
        total = {};
    }
    return lines;
}

}  // namespace d4r::soak
