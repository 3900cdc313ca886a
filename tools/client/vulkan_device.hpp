// A Vulkan 1.3 instance, device and queue, set up as a game would. Failures throw Error.
#pragma once

#include <volk.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "tools/client/host.hpp"

namespace d4r::client {

template <typename Handle>
using VulkanOwned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

void check(VkResult result, std::string_view attempt);

class VulkanDevice {
public:
    explicit VulkanDevice(const HostOptions& options);
    VulkanDevice(const VulkanDevice&) = delete;
    VulkanDevice& operator=(const VulkanDevice&) = delete;

    [[nodiscard]] VkInstance instance() const { return instance_.get(); }
    [[nodiscard]] VkPhysicalDevice gpu() const { return gpu_; }
    [[nodiscard]] VkDevice handle() const { return device_.get(); }
    [[nodiscard]] VkQueue queue() const { return queue_; }
    [[nodiscard]] uint32_t queue_family() const { return queue_family_; }
    [[nodiscard]] const VolkDeviceTable& vk() const { return vk_; }
    [[nodiscard]] const VkPhysicalDeviceProperties& properties() const { return properties_; }
    /// 0 where the queue has no timestamps.
    [[nodiscard]] uint32_t timestamp_bits() const { return timestamp_bits_; }
    /// ngx::device_feature bits.
    [[nodiscard]] uint32_t enabled_features() const { return enabled_features_; }

    /// Calls a vkCreate function, and ties the object to the matching vkDestroy function.
    template <typename Handle, typename Info>
    [[nodiscard]] VulkanOwned<Handle> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                              Handle*),
                                             void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                                             const Info& info, std::string_view attempt) const {
        Handle object = VK_NULL_HANDLE;
        check(make(handle(), &info, nullptr, &object), attempt);
        return {object, [destroy, device = handle()](Handle owned) { destroy(device, owned, nullptr); }};
    }

    /// Memory with the `required` properties and, where there is a choice, the `preferred` ones.
    [[nodiscard]] VulkanOwned<VkDeviceMemory> allocate(const VkMemoryRequirements& needs,
                                                       VkMemoryPropertyFlags required,
                                                       VkMemoryPropertyFlags preferred) const;

private:
    void create_instance();
    void create_device(const HostOptions& options);

    VulkanOwned<VkInstance> instance_;
    VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
    VkPhysicalDeviceProperties properties_{};
    VolkDeviceTable vk_{};
    VulkanOwned<VkDevice> device_;
    VkQueue queue_ = VK_NULL_HANDLE;
    uint32_t queue_family_ = 0;
    uint32_t timestamp_bits_ = 0;
    uint32_t enabled_features_ = 0;
};

/// A command buffer with its fence: one frame in flight. Destroying it waits for the GPU.
class VulkanCommands {
public:
    explicit VulkanCommands(const VulkanDevice& device);
    ~VulkanCommands();
    VulkanCommands(const VulkanCommands&) = delete;
    VulkanCommands& operator=(const VulkanCommands&) = delete;

    using Recorder = std::function<void(VkCommandBuffer)>;
    /// Waits for this buffer's last submission, records, and submits. Barriers order it with all other work.
    void submit(const Recorder& record);
    /// Records, and never submits.
    void discard(const Recorder& record);
    void wait();
    void run(const Recorder& record) {
        submit(record);
        wait();
    }

private:
    void record_buffer(const Recorder& record);

    const VulkanDevice& device_;
    VulkanOwned<VkCommandPool> pool_;
    VulkanOwned<VkFence> fence_;
    VkCommandBuffer buffer_ = VK_NULL_HANDLE;
    bool in_flight_ = false;
};

}  // namespace d4r::client
