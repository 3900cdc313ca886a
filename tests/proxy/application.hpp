// A Vulkan application that knows nothing of d4r, above the real loader, the layer and the validation layer.
#pragma once

#include <volk.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace d4r::test {

struct ApplicationOptions {
    uint32_t api_version = VK_API_VERSION_1_3;
    const char* engine = "a game";
    const char* layer_switch = "1";  ///< D4R_LAYER; null unsets it
    bool picky_driver = false;
};

/// Fails the test for each validation message that is left when it goes.
class Application {
public:
    explicit Application(const ApplicationOptions& options = {});
    ~Application();
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;

    [[nodiscard]] VkInstance instance() const { return instance_; }
    [[nodiscard]] VkPhysicalDevice gpu() const { return gpu_; }
    [[nodiscard]] bool sees(std::string_view extension) const;
    /// The ngx::device_feature bits that the GPU has.
    [[nodiscard]] uint32_t supported() const;

    /// The device lives as long as the application. Null if it was refused.
    VkDevice create_device(const void* chain = nullptr, const std::vector<const char*>& extensions = {});
    /// Forgets the validation messages that hold `words`, and counts them.
    size_t expect_messages(std::string_view words);

private:
    VkInstance instance_ = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
    VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
    std::vector<VkDevice> devices_;
    std::vector<std::string> messages_;
};

/// Memory for a pNext chain. Once sealed, a write to it is a crash, and so is a read beyond its last structure.
class SealedChain {
public:
    SealedChain();
    ~SealedChain();
    SealedChain(const SealedChain&) = delete;
    SealedChain& operator=(const SealedChain&) = delete;

    /// Chains the structures in this order, and seals the memory.
    template <typename... Structures>
    [[nodiscard]] const void* seal(const Structures&... structures) {
        return seal_bytes({std::as_bytes(std::span(&structures, 1))...});
    }
    [[nodiscard]] const void* seal_bytes(const std::vector<std::span<const std::byte>>& structures);

private:
    std::byte* pages_;
};

}  // namespace d4r::test
