// A Vulkan instance, device and queue, set up as a game would. Failures throw Error.
#pragma once

#include <list>

#include "tools/client/device.hpp"
#include "tools/client/vulkan_commands.hpp"

namespace d4r::client {

void check(VkResult result, std::string_view attempt);

/// Warnings and errors from the validation layer since the last call, on any device that asked for it.
[[nodiscard]] std::vector<std::string> take_validation_messages();

class VulkanDevice final : public Device {
public:
    explicit VulkanDevice(const DeviceOptions& options);

    [[nodiscard]] Api api() const override { return Api::vulkan; }
    [[nodiscard]] std::string name() const override { return properties_.deviceName; }
    [[nodiscard]] void* native() const override { return handle(); }
    [[nodiscard]] void* native_gpu() const override { return gpu_; }
    [[nodiscard]] std::unique_ptr<Texture> create_texture(const TextureDesc& desc) override;
    void record(const Recorder& recorder) override;
    void finish() override;

    [[nodiscard]] VkInstance instance() const { return instance_.get(); }
    [[nodiscard]] VkPhysicalDevice gpu() const { return gpu_; }
    [[nodiscard]] VkDevice handle() const { return device_.get(); }
    [[nodiscard]] VkQueue queue() const { return queue_; }
    [[nodiscard]] uint32_t queue_family() const { return queue_family_; }
    [[nodiscard]] const VolkDeviceTable& vk() const { return vk_; }
    [[nodiscard]] const VkPhysicalDeviceProperties& properties() const { return properties_; }
    /// 0 where the queue has no timestamps.
    [[nodiscard]] uint32_t timestamp_bits() const { return timestamp_bits_; }
    /// ngx::device_feature bits.
    [[nodiscard]] uint32_t enabled_features() const { return enabled_features_; }

    /// Calls a vkCreate function, and ties the object to the matching vkDestroy function.
    template <typename Handle, typename Info>
    [[nodiscard]] VulkanOwned<Handle> create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                                              Handle*),
                                             void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                                             const Info& info, std::string_view attempt) const {
        Handle object = VK_NULL_HANDLE;
        check(make(handle(), &info, nullptr, &object), attempt);
        return {object, [destroy, device = handle()](Handle owned) { destroy(device, owned, nullptr); }};
    }

    /// Memory with the `required` properties and, where there is a choice, the `preferred` ones.
    [[nodiscard]] VulkanOwned<VkDeviceMemory> allocate(const VkMemoryRequirements& needs,
                                                       VkMemoryPropertyFlags required,
                                                       VkMemoryPropertyFlags preferred) const;

    struct Staging {
        VulkanOwned<VkDeviceMemory> memory;
        VulkanOwned<VkBuffer> buffer;
        std::span<std::byte> bytes;
    };
    /// A mapped buffer of at least this size, which all textures share for their copies.
    [[nodiscard]] const Staging& staging(size_t bytes);

private:
    void create_instance(const DeviceOptions& options);
    void create_device(const DeviceOptions& options);

    VulkanOwned<VkInstance> instance_;
    VulkanOwned<VkDebugUtilsMessengerEXT> messenger_;
    VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
    VkPhysicalDeviceProperties properties_{};
    VolkDeviceTable vk_{};
    VulkanOwned<VkDevice> device_;
    VkQueue queue_ = VK_NULL_HANDLE;
    uint32_t queue_family_ = 0;
    uint32_t timestamp_bits_ = 0;
    uint32_t enabled_features_ = 0;
    Staging staging_;
    std::list<VulkanCommands> recorded_, idle_;
};

}  // namespace d4r::client
