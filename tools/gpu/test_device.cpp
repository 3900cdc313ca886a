#include "tools/gpu/test_device.hpp"

#include <algorithm>

namespace d4r::test {

namespace vk = engine::vk;
using engine::Backend;

namespace {

uint32_t features_for(Backend backend) {
    namespace feature = ngx::device_feature;
    return backend == Backend::coopmat ? feature::all : backend == Backend::fp16 ? feature::shader_float16 : 0;
}

}  // namespace

TestDevice::TestDevice(const DeviceOptions& options)
    : vulkan_(std::make_unique<client::VulkanDevice>(
          client::DeviceOptions{.features = features_for(options.backend),
                                .vulkan_version = options.api_version,
                                .robust = options.robust,
                                .validate = options.validate,
                                .pipeline_statistics = options.pipeline_statistics})) {
    if (vulkan_->enabled_features() != features_for(options.backend)) {
        throw Unavailable("this GPU lacks the features of backend " + std::string(backend_name(options.backend)));
    }
    context_ = std::make_unique<vk::Context>(engine::BorrowedDevice{
        vulkan_->instance(), vulkan_->gpu(), vulkan_->handle(), vkGetInstanceProcAddr, vkGetDeviceProcAddr});

    const bool matrices = options.backend == Backend::coopmat;
    enabled_ = {options.backend != Backend::fp32, matrices, matrices, matrices};
    if (engine::best_backend(borrowed(), enabled_) != options.backend) {
        throw Unavailable("this GPU has no cooperative matrix shape that we use");
    }
    target_ = engine::make_target(borrowed(), enabled_, options.backend);

    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = vulkan_->queue_family()};
    pool_ =
        vk::create<decltype(pool_)>(context(), &VolkDeviceTable::vkCreateCommandPool, pool, "create a command pool");
}

VkCommandBuffer TestDevice::record(const Recorder& recorder) const {
    const VolkDeviceTable& api = context().api();
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    vk::check(api.vkAllocateCommandBuffers(context().device(), &info, &buffer), "allocate a command buffer");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vk::check(api.vkBeginCommandBuffer(buffer, &begin), "begin a command buffer");
    recorder(vk::Commands(context(), buffer));
    vk::check(api.vkEndCommandBuffer(buffer), "end a command buffer");
    return buffer;
}

void TestDevice::submit(std::span<const VkCommandBuffer> buffers) const {
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                            .pCommandBuffers = buffers.data()};
    vk::check(context().api().vkQueueSubmit(vulkan_->queue(), 1, &info, VK_NULL_HANDLE), "submit");
    vk::check(context().api().vkQueueWaitIdle(vulkan_->queue()), "wait for the queue");
    for (VkCommandBuffer buffer : buffers) {
        discard(buffer);
    }
}

void TestDevice::discard(VkCommandBuffer buffer) const {
    context().api().vkFreeCommandBuffers(context().device(), pool_.get(), 1, &buffer);
}

void TestDevice::run(const Recorder& recorder) const {
    VkCommandBuffer buffer = record([&](const vk::Commands& commands) {
        commands.barrier(vk::any_scope, vk::any_scope);
        recorder(commands);
        commands.barrier(vk::any_scope, vk::host_scope);
    });
    submit({&buffer, 1});
}

vk::Buffer TestDevice::upload_bytes(std::span<const std::byte> bytes) const {
    const vk::Buffer staging(context(), bytes.size(), vk::Location::host);
    std::ranges::copy(bytes, staging.bytes().begin());
    vk::Buffer buffer(context(), bytes.size());
    run([&](const vk::Commands& commands) { commands.copy(staging, buffer); });
    return buffer;
}

}  // namespace d4r::test
