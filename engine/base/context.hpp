// The borrowed device: its functions, its limits, and the count of memory that we hold on it.
#pragma once

#include "engine/engine.hpp"

#include <volk.h>

#include <atomic>
#include <utility>
#include <vector>

namespace d4r::engine::vk {

/// Throws the Error that fits a failed result. `action` completes "could not ...".
void check(VkResult result, std::string_view action);

/// What the GPU supports, whether or not it is enabled.
struct Properties {
    VkPhysicalDeviceProperties core{};
    VkPhysicalDeviceSubgroupProperties subgroup{};
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes{};  ///< zeros below Vulkan 1.3
    VkPhysicalDeviceMemoryProperties memory{};
    /// Proton may give a GPU another vendor and name, and leaves these two alone.
    VkDriverId driver{};  ///< 0 below Vulkan 1.2
    std::array<uint8_t, VK_UUID_SIZE> uuid{};
};

[[nodiscard]] Properties query_properties(const BorrowedDevice& borrowed);

class Memory;

class Context {
public:
    /// Compiled pipelines are kept in `cache_folder`, unless that is empty.
    explicit Context(const BorrowedDevice& borrowed, std::u8string cache_folder = {});

    [[nodiscard]] const BorrowedDevice& borrowed() const { return borrowed_; }
    [[nodiscard]] VkDevice device() const { return borrowed_.device; }
    [[nodiscard]] const VolkDeviceTable& api() const { return api_; }
    [[nodiscard]] const Properties& properties() const { return properties_; }
    [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return properties_.core.limits; }
    [[nodiscard]] const std::u8string& cache_folder() const { return cache_folder_; }

    /// With optimal tiling. The bits above 31 are known only where has_format_features2().
    [[nodiscard]] VkFormatFeatureFlags2 format_features(VkFormat format) const;
    /// Whether the device provably runs as Vulkan 1.3, where a shader may write an image without naming its format.
    [[nodiscard]] bool has_format_features2() const { return has_format_features2_; }

    /// Lets every queue with compute use a buffer or an image: a game may record each frame for another.
    template <typename CreateInfo>
    [[nodiscard]] CreateInfo for_any_queue(CreateInfo info) const {
        if (compute_families_.size() > 1) {
            info.sharingMode = VK_SHARING_MODE_CONCURRENT;
            info.queueFamilyIndexCount = static_cast<uint32_t>(compute_families_.size());
            info.pQueueFamilyIndices = compute_families_.data();
        }
        return info;
    }

    [[nodiscard]] uint64_t memory_bytes() const { return memory_bytes_; }

private:
    friend class Memory;
    friend class Buffer;

    BorrowedDevice borrowed_;
    std::u8string cache_folder_;
    VolkDeviceTable api_{};
    Properties properties_;
    std::vector<uint32_t> compute_families_;
    PFN_vkGetPhysicalDeviceFormatProperties2 get_format_properties_ = nullptr;
    bool has_format_features2_ = false;
    mutable std::atomic<uint64_t> memory_bytes_ = 0;
    /// Small host buffers are cut from this, front to back, until it is full or they have all gone.
    mutable std::shared_ptr<Memory> host_page_;
    mutable VkDeviceSize host_page_used_ = 0;
};

/// Sole owner of a handle. `destroy` is the member of the device table that destroys it.
template <typename Handle, auto destroy>
class Owned {
public:
    Owned() = default;
    Owned(const Context& context, Handle handle) : context_(&context), handle_(handle) {}
    Owned(Owned&& other) noexcept : context_(other.context_), handle_(std::exchange(other.handle_, Handle{})) {}
    Owned& operator=(Owned&& other) noexcept {
        std::swap(context_, other.context_);
        std::swap(handle_, other.handle_);
        return *this;
    }
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
        if (handle_ != Handle{}) {
            (context_->api().*destroy)(context_->device(), handle_, nullptr);
        }
    }

    [[nodiscard]] Handle get() const { return handle_; }
    [[nodiscard]] const Context& context() const { return *context_; }

private:
    const Context* context_ = nullptr;
    Handle handle_{};
};

/// Calls a vkCreate* member of the device table, and gives the result to its owner.
template <typename Owner, typename Create, typename Info>
[[nodiscard]] Owner create(const Context& context, Create VolkDeviceTable::* function, const Info& info,
                           std::string_view action) {
    decltype(Owner().get()) handle{};
    check((context.api().*function)(context.device(), &info, nullptr, &handle), action);
    return {context, handle};
}

template <typename T>
[[nodiscard]] constexpr T divide_up(T value, T step) {
    return (value + step - 1) / step;
}

template <typename T>
[[nodiscard]] constexpr T round_up(T value, T step) {
    return divide_up(value, step) * step;
}

}  // namespace d4r::engine::vk
