#pragma once

#include "tools/client/host.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_device.hpp"
#include "tools/client/vulkan_texture.hpp"
#include "ngx/vulkan.hpp"

namespace d4r::client {

class VulkanHost final : public Host {
public:
    explicit VulkanHost(const HostOptions& options);
    ~VulkanHost() override;
    VulkanHost(const VulkanHost&) = delete;
    VulkanHost& operator=(const VulkanHost&) = delete;

    [[nodiscard]] std::string device_name() const override { return device_.properties().deviceName; }
    [[nodiscard]] std::unique_ptr<Texture> create_texture(const TextureDesc& desc) override;
    [[nodiscard]] OwnedParameters create_parameters() override;
    [[nodiscard]] OwnedFeature create_feature(ngx::Parameters& parameters) override;
    void evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) override;

    [[nodiscard]] void* native_device() const override { return device_.handle(); }
    void run(const std::function<void(void* commands)>& record) override { commands_.run(record); }

    // For callers that keep frames in flight, or make calls of their own.
    [[nodiscard]] std::unique_ptr<Texture> create_vulkan_texture(const VulkanTextureDesc& desc);
    [[nodiscard]] const VulkanDevice& device() const { return device_; }
    [[nodiscard]] const ngx::vulkan::Exports& exports() const { return exports_; }
    void record_evaluate(VkCommandBuffer cmd, const ngx::Handle& feature, const ngx::Parameters& parameters) const;

private:
    Library library_;
    ngx::vulkan::Exports exports_;
    bool owns_ngx_;
    VulkanDevice device_;
    VulkanCommands commands_;
    VulkanStaging staging_;
};

}  // namespace d4r::client
