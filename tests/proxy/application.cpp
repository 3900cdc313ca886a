#include "tests/proxy/application.hpp"

#include <sys/mman.h>

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "ngx/device_features.hpp"

namespace d4r::test {
namespace {

constexpr size_t page_size = 4096;
constexpr size_t chain_size = 2 * page_size;

VkBool32 keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/, VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                      const VkDebugUtilsMessengerCallbackDataEXT* data, void* messages) {
    static_cast<std::vector<std::string>*>(messages)->emplace_back(data->pMessage);
    return VK_FALSE;
}

void set_environment(const ApplicationOptions& options) {
    static const std::string layer_path = [] {
        const char* given = std::getenv("VK_ADD_LAYER_PATH");
        return D4R_PICKY_LAYER_DIR + (given ? ":" + std::string(given) : "");
    }();
    setenv("VK_ADD_LAYER_PATH", layer_path.c_str(), 1);
    setenv("VK_IMPLICIT_LAYER_PATH", D4R_LAYER_DIR, 1);
    unsetenv("D4R_LAYER");
    if (options.layer_switch) setenv("D4R_LAYER", options.layer_switch, 1);
}

}  // namespace

Application::Application(const ApplicationOptions& options) {
    set_environment(options);
    if (volkInitialize() != VK_SUCCESS) SKIP("there is no Vulkan loader");
    std::vector layers{"VK_LAYER_KHRONOS_validation"};
    if (options.picky_driver) layers.push_back("VK_LAYER_D4R_test_picky");
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = options.engine, .apiVersion = options.api_version};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application,
                                    .enabledLayerCount = static_cast<uint32_t>(layers.size()),
                                    .ppEnabledLayerNames = layers.data(),
                                    .enabledExtensionCount = 1,
                                    .ppEnabledExtensionNames = &extension};
    REQUIRE(vkCreateInstance(&info, nullptr, &instance_) == VK_SUCCESS);
    volkLoadInstance(instance_);
    const VkDebugUtilsMessengerCreateInfoEXT messenger{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = keep_message,
        .pUserData = &messages_};
    REQUIRE(vkCreateDebugUtilsMessengerEXT(instance_, &messenger, nullptr, &messenger_) == VK_SUCCESS);
    uint32_t count = 1;
    REQUIRE(vkEnumeratePhysicalDevices(instance_, &count, &gpu_) >= VK_SUCCESS);
    REQUIRE(count == 1);
}

// NOLINTNEXTLINE(bugprone-exception-escape): FAIL_CHECK reports without throwing
Application::~Application() {
    for (VkDevice device : devices_) vkDestroyDevice(device, nullptr);
    vkDestroyDebugUtilsMessengerEXT(instance_, messenger_, nullptr);
    vkDestroyInstance(instance_, nullptr);
    for (const std::string& message : messages_) FAIL_CHECK(message);
}

bool Application::sees(std::string_view extension) const {
    return ngx::vulkan::has_device_extension(vkGetInstanceProcAddr, instance_, gpu_, extension);
}

uint32_t Application::supported() const {
    return ngx::vulkan::DeviceFeatures(vkGetInstanceProcAddr, instance_, gpu_).bits();
}

VkDevice Application::create_device(const void* chain, const std::vector<const char*>& extensions) {
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = chain,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice device = VK_NULL_HANDLE;
    if (vkCreateDevice(gpu_, &info, nullptr, &device) != VK_SUCCESS) return VK_NULL_HANDLE;
    return devices_.emplace_back(device);
}

size_t Application::expect_messages(std::string_view words) {
    return std::erase_if(messages_,
                         [&](const std::string& message) { return message.find(words) != std::string::npos; });
}

SealedChain::SealedChain()
    : pages_(static_cast<std::byte*>(
          mmap(nullptr, chain_size + page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    REQUIRE(pages_ != MAP_FAILED);
}

SealedChain::~SealedChain() {
    munmap(pages_, chain_size + page_size);
}

// The first structure lies across two pages, and the others end where the readable memory does.
const void* SealedChain::seal_bytes(const std::vector<std::span<const std::byte>>& structures) {
    REQUIRE(mprotect(pages_, chain_size, PROT_READ | PROT_WRITE) == 0);
    std::byte* place = pages_ + chain_size;
    VkBaseOutStructure* head = nullptr;
    for (size_t index = structures.size(); index-- > 0;) {
        const std::span<const std::byte> bytes = structures[index];
        place = index == 0 ? pages_ + page_size - sizeof(VkBaseOutStructure) : place - bytes.size();
        auto* copy = static_cast<VkBaseOutStructure*>(std::memcpy(place, bytes.data(), bytes.size()));
        copy->pNext = std::exchange(head, copy);
    }
    REQUIRE(mprotect(pages_, chain_size, PROT_READ) == 0);
    return head;
}

}  // namespace d4r::test
