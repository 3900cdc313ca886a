// A Vulkan device of our own, with exactly the features that one backend needs. Free of Catch2, so tools can use it.
#pragma once

#include "engine/base/target.hpp"
#include "engine/base/commands.hpp"

#include <cstring>
#include <functional>

namespace d4r::test {

struct DeviceOptions {
    engine::Backend backend = engine::Backend::fp32;
    uint32_t api_version = VK_API_VERSION_1_3;
    bool validate = true;  ///< with synchronisation validation; throws if the layer is missing
    bool robust = false;
    bool pipeline_statistics = false;
};

/// No GPU here offers what the options ask for.
class Unavailable : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Warnings and errors from the validation layer since the last call.
[[nodiscard]] std::vector<std::string> take_validation_messages();

class TestDevice {
public:
    explicit TestDevice(const DeviceOptions& options);
    ~TestDevice();
    TestDevice(const TestDevice&) = delete;
    TestDevice& operator=(const TestDevice&) = delete;

    [[nodiscard]] const engine::BorrowedDevice& borrowed() const { return context_->borrowed(); }
    [[nodiscard]] const engine::EnabledFeatures& enabled() const { return enabled_; }
    [[nodiscard]] const engine::Target& target() const { return target_; }
    [[nodiscard]] const engine::vk::Context& context() const { return *context_; }

    using Recorder = std::function<void(const engine::vk::Commands&)>;
    /// Fills a new command buffer, which must be given to submit() or discard().
    [[nodiscard]] VkCommandBuffer record(const Recorder& recorder) const;
    /// Runs command buffers in order, waits for them and frees them.
    void submit(std::span<const VkCommandBuffer> buffers) const;
    void discard(VkCommandBuffer buffer) const;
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
    struct Handles;

    [[nodiscard]] engine::vk::Buffer upload_bytes(std::span<const std::byte> bytes) const;

    std::unique_ptr<Handles> handles_;
    engine::EnabledFeatures enabled_;
    engine::Target target_;
    std::unique_ptr<engine::vk::Context> context_;
    engine::vk::Owned<VkCommandPool, &VolkDeviceTable::vkDestroyCommandPool> pool_;
    VkQueue queue_ = VK_NULL_HANDLE;
};

}  // namespace d4r::test
