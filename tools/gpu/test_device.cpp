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

void allow_any_shape(VkInstance /*instance*/, VkPhysicalDevice gpu, void*& chain,
                     std::vector<const char*>& extensions) {
    static VkPhysicalDeviceCooperativeMatrix2FeaturesNV wanted;
    wanted = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_2_FEATURES_NV};
    VkPhysicalDeviceFeatures2 offered{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &wanted};
    vkGetPhysicalDeviceFeatures2(gpu, &offered);
    if (wanted.cooperativeMatrixFlexibleDimensions == VK_FALSE)
        throw Unavailable("this GPU's matrices have fixed shapes");
    wanted.pNext = std::exchange(chain, &wanted);
    extensions.push_back(VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME);
}

}  // namespace

TestDevice::TestDevice(const DeviceOptions& options)
    : vulkan_(std::make_unique<client::VulkanDevice>(
          client::DeviceOptions{.features = features_for(options.backend),
                                .vulkan_version = options.api_version,
                                .robust = options.robust,
                                .validate = options.validate,
                                .pipeline_statistics = options.pipeline_statistics,
                                .amend = options.any_matrix_shape ? allow_any_shape : nullptr})) {
    if (vulkan_->enabled_features() != features_for(options.backend)) {
        throw Unavailable("this GPU lacks the features of backend " + std::string(backend_name(options.backend)));
    }
    context_ = std::make_unique<vk::Context>(
        engine::BorrowedDevice{vulkan_->instance(), vulkan_->gpu(), vulkan_->handle(),
                               options.instance_loader ? options.instance_loader : vkGetInstanceProcAddr,
                               options.device_loader ? options.device_loader : vkGetDeviceProcAddr});

    const bool matrices = options.backend == Backend::coopmat;
    enabled_ = {options.backend != Backend::fp32, matrices, matrices, matrices};
    if (engine::best_backend(borrowed(), enabled_) != options.backend) {
        throw Unavailable("this GPU has no cooperative matrix shape that we use");
    }
    target_ = engine::make_target(borrowed(), enabled_, options.backend);
}

void TestDevice::run(const Recorder& recorder) const {
    client::VulkanCommands(*vulkan_).run([&](VkCommandBuffer buffer) { recorder(vk::Commands(context(), buffer)); });
}

vk::Buffer TestDevice::upload_bytes(std::span<const std::byte> bytes) const {
    const vk::Buffer staging(context(), bytes.size(), vk::Location::host);
    std::ranges::copy(bytes, staging.bytes().begin());
    vk::Buffer buffer(context(), bytes.size());
    run([&](const vk::Commands& commands) { commands.copy(staging, buffer); });
    return buffer;
}

}  // namespace d4r::test
