#pragma once

#include <volk.h>

#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

namespace d4r::client {

class VulkanDevice;

template <typename Handle>
using VulkanOwned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// A command buffer with a pool of its own. Destroying it lets it go on, and waits for it. Failures throw Error.
class VulkanCommands {
public:
    explicit VulkanCommands(const VulkanDevice& device);
    ~VulkanCommands();
    VulkanCommands(const VulkanCommands&) = delete;
    VulkanCommands& operator=(const VulkanCommands&) = delete;

    using Recorder = std::function<void(VkCommandBuffer)>;

    /// Drops what it held. By default it may then be submitted any number of times, even while it is pending.
    VkCommandBuffer begin(VkCommandBufferUsageFlags usage = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    void end();
    /// begin(), `recorder` and end(), with no barrier of ours.
    void record(const Recorder& recorder);
    /// Waits for its submissions, and forgets what was recorded, whether or not that has run.
    void drop();

    /// Does not wait.
    void submit();
    /// None of it, and nothing after it in the queue, runs before resume(). Needs DeviceOptions::timeline_semaphores.
    void submit_held();
    /// Ends every submit_held().
    void resume();
    /// For all of its submissions.
    void wait();

    /// Records for one use, between barriers that order it with all other work, and submits.
    void submit(const Recorder& recorder);
    void run(const Recorder& recorder) {
        submit(recorder);
        wait();
    }

private:
    void enqueue(VkSubmitInfo work);

    const VulkanDevice& device_;
    VulkanOwned<VkCommandPool> pool_;
    VkCommandBuffer buffer_ = VK_NULL_HANDLE;
    std::vector<VulkanOwned<VkFence>> pending_;
    VulkanOwned<VkSemaphore> hold_;
    uint64_t resumes_ = 0;  ///< the value of `hold_`
};

}  // namespace d4r::client
