#include "tools/client/vulkan_host.hpp"

namespace d4r::client {

VulkanHost::VulkanHost(const HostOptions& options)
    : library_(options.library.empty() ? find_library() : options.library),
      exports_(library_.exports<ngx::vulkan::Exports>()),
      owns_ngx_(options.initialise_ngx),
      device_(options),
      commands_(device_),
      staging_(device_) {
    if (!owns_ngx_) return;
    const ngx::CommonInfo info = capture_log(options.echo_log);
    check(exports_.Init_Ext2(/*application=*/0, L".", device_.instance(), device_.gpu(), device_.handle(),
                             vkGetInstanceProcAddr, vkGetDeviceProcAddr, ngx::api_version, &info),
          "initialise NGX");
}

VulkanHost::~VulkanHost() {
    device_.vk().vkDeviceWaitIdle(device_.handle());
    if (owns_ngx_) exports_.Shutdown1(device_.handle());
}

std::unique_ptr<Texture> VulkanHost::create_texture(const TextureDesc& desc) {
    return create_vulkan_texture(to_vulkan(desc));
}

std::unique_ptr<Texture> VulkanHost::create_vulkan_texture(const VulkanTextureDesc& desc) {
    return std::make_unique<VulkanTexture>(device_, commands_, staging_, desc);
}

OwnedParameters VulkanHost::create_parameters() {
    ngx::Parameters* parameters = nullptr;
    check(exports_.GetCapabilityParameters(&parameters), "query NGX's capabilities");
    return {parameters, exports_.DestroyParameters};
}

OwnedFeature VulkanHost::create_feature(ngx::Parameters& parameters) {
    parameters.set(ngx::key::device_features, device_.enabled_features());
    OwnedFeature feature;
    commands_.run([&](VkCommandBuffer cmd) {
        ngx::Handle* handle = nullptr;
        check(exports_.CreateFeature1(device_.handle(), cmd, ngx::Feature::super_sampling, &parameters, &handle),
              "create the upscaler");
        feature = {handle, exports_.ReleaseFeature};
    });
    return feature;
}

void VulkanHost::evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) {
    commands_.run([&](VkCommandBuffer cmd) { record_evaluate(cmd, feature, parameters); });
}

void VulkanHost::record_evaluate(VkCommandBuffer cmd, const ngx::Handle& feature,
                                 const ngx::Parameters& parameters) const {
    check(exports_.EvaluateFeature(cmd, &feature, &parameters, nullptr), "upscale a frame");
}

}  // namespace d4r::client
