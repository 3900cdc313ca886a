#include "tools/client/vulkan_commands.hpp"

#include "tools/client/vulkan_device.hpp"

namespace d4r::client {

VulkanCommands::VulkanCommands(const VulkanDevice& device) : device_(device) {
    const VolkDeviceTable& vk = device.vk();
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = device.queue_family()};
    pool_ = device.create(vk.vkCreateCommandPool, vk.vkDestroyCommandPool, pool, "create a command pool");
    const VkCommandBufferAllocateInfo buffer{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    check(vk.vkAllocateCommandBuffers(device.handle(), &buffer, &buffer_), "allocate a command buffer");
}

VulkanCommands::~VulkanCommands() {
    if (pending_.empty()) return;
    resume();
    device_.vk().vkQueueWaitIdle(device_.queue());
}

VkCommandBuffer VulkanCommands::begin(VkCommandBufferUsageFlags usage) {
    drop();
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    check(device_.vk().vkBeginCommandBuffer(buffer_, &info), "begin a command buffer");
    return buffer_;
}

void VulkanCommands::end() {
    check(device_.vk().vkEndCommandBuffer(buffer_), "record a command buffer");
}

void VulkanCommands::record(const Recorder& recorder) {
    recorder(begin());
    end();
}

void VulkanCommands::drop() {
    wait();
    check(device_.vk().vkResetCommandPool(device_.handle(), pool_.get(), 0), "reset a command pool");
}

void VulkanCommands::enqueue(VkSubmitInfo work) {
    const VolkDeviceTable& vk = device_.vk();
    const VkFenceCreateInfo info{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VulkanOwned<VkFence> fence = device_.create(vk.vkCreateFence, vk.vkDestroyFence, info, "create a fence");
    work.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    work.commandBufferCount = 1;
    work.pCommandBuffers = &buffer_;
    check(vk.vkQueueSubmit(device_.queue(), 1, &work, fence.get()), "submit work to the GPU");
    pending_.push_back(std::move(fence));
}

void VulkanCommands::submit() {
    enqueue({});
}

void VulkanCommands::submit_held() {
    const VolkDeviceTable& vk = device_.vk();
    const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                         .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    if (!hold_) hold_ = device_.create(vk.vkCreateSemaphore, vk.vkDestroySemaphore, info, "create a semaphore");
    VkSemaphore semaphore = hold_.get();
    const uint64_t value = resumes_ + 1;
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkTimelineSemaphoreSubmitInfo values{.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .waitSemaphoreValueCount = 1,
                                               .pWaitSemaphoreValues = &value};
    enqueue({.pNext = &values, .waitSemaphoreCount = 1, .pWaitSemaphores = &semaphore, .pWaitDstStageMask = &stages});
}

void VulkanCommands::resume() {
    if (!hold_) return;
    const VkSemaphoreSignalInfo signal{
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = hold_.get(), .value = ++resumes_};
    device_.vk().vkSignalSemaphore(device_.handle(), &signal);
}

void VulkanCommands::wait() {
    for (const VulkanOwned<VkFence>& owned : pending_) {
        VkFence fence = owned.get();
        check(device_.vk().vkWaitForFences(device_.handle(), 1, &fence, VK_TRUE, UINT64_MAX), "wait for the GPU");
    }
    pending_.clear();
}

void VulkanCommands::submit(const Recorder& recorder) {
    const auto barrier = [&](VkPipelineStageFlags stages, VkAccessFlags access) {
        const VkMemoryBarrier all{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .dstAccessMask = access};
        device_.vk().vkCmdPipelineBarrier(buffer_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &all, 0, nullptr,
                                          0, nullptr);
    };
    begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    recorder(buffer_);
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    end();
    submit();
}

}  // namespace d4r::client
