// The test game's Vulkan device as the engine sees it, with exactly the features that one backend needs.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/base/target.hpp"
#include "tools/client/error.hpp"
#include "tools/client/vulkan_device.hpp"

#include <cstring>
#include <functional>

namespace d4r::test {

struct DeviceOptions {
    engine::Backend backend = engine::Backend::fp32;
    uint32_t api_version = VK_API_VERSION_1_3;
    bool validate = true;  ///< with synchronisation validation; throws if the layer is missing
    bool robust = false;
    bool pipeline_statistics = false;
    bool any_matrix_shape = false;  ///< lets a driver make up the shapes that it does not list, or else is unavailable
    // What the engine is given in place of the loader's own.
    PFN_vkGetInstanceProcAddr instance_loader = nullptr;
    PFN_vkGetDeviceProcAddr device_loader = nullptr;
};

using client::take_validation_messages;
using client::Unavailable;

class TestDevice {
public:
    explicit TestDevice(const DeviceOptions& options);

    [[nodiscard]] client::VulkanDevice& vulkan() const { return *vulkan_; }
    [[nodiscard]] const engine::BorrowedDevice& borrowed() const { return context_->borrowed(); }
    [[nodiscard]] const engine::EnabledFeatures& enabled() const { return enabled_; }
    [[nodiscard]] const engine::Target& target() const { return target_; }
    [[nodiscard]] const engine::vk::Context& context() const { return *context_; }

    using Recorder = std::function<void(const engine::vk::Commands&)>;
    /// Records between two full barriers, submits and waits.
    void run(const Recorder& recorder) const;

    /// A device-local buffer that holds these values.
    template <typename T>
    [[nodiscard]] engine::vk::Buffer upload(const std::vector<T>& values) const {
        return upload_bytes(std::as_bytes(std::span(values)));
    }

    template <typename T>
    [[nodiscard]] std::vector<T> download(const engine::vk::Buffer& buffer) const {
        engine::vk::Buffer staging(context(), buffer.size(), engine::vk::Location::host);
        run([&](const engine::vk::Commands& commands) { commands.copy(buffer, staging); });
        std::vector<T> values(staging.size() / sizeof(T));
        std::memcpy(values.data(), staging.bytes().data(), values.size() * sizeof(T));
        return values;
    }

private:
    [[nodiscard]] engine::vk::Buffer upload_bytes(std::span<const std::byte> bytes) const;

    std::unique_ptr<client::VulkanDevice> vulkan_;
    engine::EnabledFeatures enabled_;
    engine::Target target_;
    std::unique_ptr<engine::vk::Context> context_;
};

}  // namespace d4r::test
