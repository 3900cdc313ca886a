// d4r's own C API, on Vulkan.
#pragma once

#include <d4r.h>

#include "tools/client/abi.hpp"

namespace d4r::client {

class Library;
class VulkanDevice;

class Sdk final : public Abi {
public:
    struct Exports {
        decltype(&d4r_prepare_device) prepare_device = nullptr;
        decltype(&d4r_device_create) device_create = nullptr;
        decltype(&d4r_device_destroy) device_destroy = nullptr;
        decltype(&d4r_memory_bytes) memory_bytes = nullptr;
        decltype(&d4r_upscaler_create) upscaler_create = nullptr;
        decltype(&d4r_upscaler_destroy) upscaler_destroy = nullptr;
        decltype(&d4r_upscaler_get_status) upscaler_get_status = nullptr;
        decltype(&d4r_upscaler_record) upscaler_record = nullptr;

        /// Gives the name of an export that `find` lacks, or null.
        const char* load(const std::function<void*(const char*)>& find);
    };

    Sdk(const Library& library, Device& device);

    void start(VulkanLoaders loaders) override;
    void stop() noexcept override;
    [[nodiscard]] std::unique_ptr<Feature> prepare(const FeatureDesc& desc) override;
    [[nodiscard]] uint64_t memory_bytes() const override { return api.memory_bytes(); }

    const Exports api;
    d4r_device handle = nullptr;

private:
    const VulkanDevice* device_;
};

/// The caller may change its structures between any two steps.
class SdkFeature final : public Feature {
public:
    SdkFeature(const Sdk& sdk, const FeatureDesc& desc);
    ~SdkFeature() override;
    SdkFeature(const SdkFeature&) = delete;
    SdkFeature& operator=(const SdkFeature&) = delete;

    [[nodiscard]] Code attempt_create(void* commands) override;
    [[nodiscard]] bool is_live() const override { return handle != nullptr; }
    void bind(const FrameDesc& given) override;
    [[nodiscard]] Code attempt_frame(void* commands) override;
    void release() override;

    [[nodiscard]] ngx::Preset preset() const override { return ngx::all_presets[status().preset]; }
    [[nodiscard]] ngx::Backend backend() const override { return ngx::all_backends[status().backend]; }
    [[nodiscard]] std::vector<std::string> stage_names() const override;
    [[nodiscard]] d4r_upscaler_status status() const;

    d4r_upscaler_info info;
    d4r_frame frame{};
    d4r_upscaler handle = nullptr;

private:
    const Sdk& sdk_;
    std::string model_;
};

}  // namespace d4r::client
