// A driver that fails on request and keeps count of what the library holds. The real one does the work.
#pragma once

#include <volk.h>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/rig.hpp"

namespace d4r::ngx {

/// Only one may live at a time. Any thread may call into it; its members are for the test's, between such calls.
class FaultyDriver {
public:
    enum class Kernels : uint8_t { real, hollow };

    explicit FaultyDriver(Kernels kernels);
    ~FaultyDriver();
    FaultyDriver(const FaultyDriver&) = delete;
    FaultyDriver& operator=(const FaultyDriver&) = delete;

    /// For Init: a device is then reached through this driver.
    [[nodiscard]] static client::VulkanLoaders loaders();

    /// Of the calls that can fail, lets `calls` pass and fails the next. A lost device fails all later ones too.
    void fail_after(int calls, VkResult result);
    /// Ends the failing, and gives the function that failed first, if any did.
    std::optional<std::string> heal();

    /// How many of each kind of object are alive, and "bytes" of memory.
    using Holdings = std::map<std::string, int64_t, std::less<>>;
    [[nodiscard]] Holdings holdings() const;
    [[nodiscard]] int calls_of(std::string_view function) const;

    /// Lavapipe keeps nothing in a pipeline cache, so this plays a driver that keeps a line of text. While it is set,
    /// a cache without this line makes a build count in `compiled`.
    std::string cache_line;
    int compiled = 0;
    std::vector<std::string> cache_data_given;  ///< all that was not empty

    /// If not empty, the results of every copy of timestamps.
    std::vector<uint64_t> timestamps;

private:
    struct Hook;

    mutable std::mutex mutex_;
    Kernels kernels_;
    std::optional<int> calls_left_;
    VkResult failure_ = VK_SUCCESS;
    std::optional<std::string> failed_;
    Holdings holdings_;
    std::map<std::string_view, int> calls_;
    std::map<VkDeviceMemory, int64_t> memory_;
    std::map<VkPipelineCache, std::string> caches_;
};

}  // namespace d4r::ngx
