#include "interop/d3d11/submissions.hpp"

#include "engine/base/commands.hpp"

namespace d4r::interop::d3d11 {
namespace {

namespace vk = engine::vk;

void empty(Submission& submission) {
    submission.views.reset();
    submission.textures.clear();
    submission.stand_in.reset();
}

}  // namespace

Submission::Submission(const vk::Context& context, uint32_t queue_family) {
    pool = vk::create<decltype(pool)>(context, &VolkDeviceTable::vkCreateCommandPool,
                                      VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                              .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                                              .queueFamilyIndex = queue_family},
                                      "create a command pool");
    fence =
        vk::create<decltype(fence)>(context, &VolkDeviceTable::vkCreateFence,
                                    VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence");
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool.get(), .commandBufferCount = 1};
    vk::check(context.api().vkAllocateCommandBuffers(context.device(), &info, &commands), "allocate a command buffer");
}

Submissions::Submissions(const vk::Context& context, dxvk::InteropDevice& dxvk) : context_(context), dxvk_(dxvk) {
    dxvk.GetSubmissionQueue(&queue_, &queue_family_);
}

Submission& Submissions::begin() {
    if (idle_.empty()) idle_.emplace_back(context_, queue_family_);
    Submission& next = idle_.front();
    next.views.emplace(context_);

    const VolkDeviceTable& api = context_.api();
    const VkFence fence = next.fence.get();
    vk::check(api.vkResetFences(context_.device(), 1, &fence), "reset a fence");
    vk::check(api.vkResetCommandPool(context_.device(), next.pool.get(), 0), "reset a command pool");
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    vk::check(api.vkBeginCommandBuffer(next.commands, &info), "begin a command buffer");
    // DXVK's barriers cover only the uses that it knows of.
    vk::Commands(context_, next.commands).barrier(vk::any_scope, vk::any_scope);
    return next;
}

void Submissions::submit() {
    const Submission& next = idle_.front();
    vk::Commands(context_, next.commands).barrier(vk::any_scope, vk::any_scope);
    vk::check(context_.api().vkEndCommandBuffer(next.commands), "record a command buffer");

    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &next.commands};
    dxvk_.LockSubmissionQueue();
    const VkResult result = context_.api().vkQueueSubmit(queue_, 1, &info, next.fence.get());
    dxvk_.ReleaseSubmissionQueue();
    vk::check(result, "submit a frame");
    in_flight_.splice(in_flight_.end(), idle_, idle_.begin());
}

std::shared_ptr<const vk::Image> Submissions::stand_in(VkFormat format, VkExtent2D size) {
    for (const auto& image : stand_ins_) {
        const VkExtent2D extent = image->extent();
        if (image->format() == format && extent.width == size.width && extent.height == size.height) return image;
    }
    return stand_ins_.emplace_back(std::make_shared<vk::Image>(context_, vk::ImageDesc{format, size}));
}

void Submissions::collect(engine::Device& engine) noexcept {
    if (!idle_.empty()) empty(idle_.front());  // a frame that was refused
    while (!in_flight_.empty() &&
           context_.api().vkGetFenceStatus(context_.device(), in_flight_.front().fence.get()) != VK_NOT_READY) {
        engine.forget(in_flight_.front().commands);
        empty(in_flight_.front());
        idle_.splice(idle_.end(), in_flight_, in_flight_.begin());
    }
}

void Submissions::wait_for_all() noexcept {
    for (const Submission& submission : in_flight_) {
        const VkFence fence = submission.fence.get();
        context_.api().vkWaitForFences(context_.device(), 1, &fence, VK_TRUE, UINT64_MAX);
    }
}

}  // namespace d4r::interop::d3d11
