#include "tools/client/vulkan_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "tools/client/error.hpp"
#include "ngx/device_features.hpp"

namespace d4r::client {
namespace {

constexpr std::string_view no_device = "no usable Vulkan device";

std::string describe(VkResult result) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of GPU memory";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver failed to initialise";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan driver is installed";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a requested Vulkan layer is missing";
    default: return fmt::format("Vulkan error {}", static_cast<int>(result));
    }
}

void check_discovery(VkResult result) {
    if (result < VK_SUCCESS) throw Error(fmt::format("{}: {}", no_device, describe(result)));
}

struct Candidate {
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    size_t index = 0;
    VkPhysicalDeviceProperties properties{};
    std::optional<uint32_t> queue_family;
    uint32_t timestamp_bits = 0;

    [[nodiscard]] bool usable() const { return queue_family && properties.apiVersion >= VK_API_VERSION_1_3; }
    [[nodiscard]] std::string label() const {
        return fmt::format("{}: {}{}", index, properties.deviceName, usable() ? "" : " (lacks Vulkan 1.3 compute)");
    }
    /// Lower is better.
    [[nodiscard]] auto rank() const {
        constexpr std::array order{VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                                   VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU};
        return std::ranges::find(order, properties.deviceType) - order.begin();
    }
    [[nodiscard]] bool matches(std::string_view wanted) const {
        return device_matches(wanted, index, properties.deviceName);
    }
};

Candidate inspect(VkPhysicalDevice gpu, size_t index) {
    Candidate candidate{.gpu = gpu, .index = index};
    vkGetPhysicalDeviceProperties(gpu, &candidate.properties);
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families.data());
    // Drivers list the graphics queue first, and that is where games upscale.
    const auto family =
        std::ranges::find_if(families, [](const auto& one) { return (one.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
    if (family != families.end()) {
        candidate.queue_family = static_cast<uint32_t>(family - families.begin());
        candidate.timestamp_bits = family->timestampValidBits;
    }
    return candidate;
}

Candidate choose_gpu(VkInstance instance, std::string_view wanted) {
    uint32_t count = 0;
    check_discovery(vkEnumeratePhysicalDevices(instance, &count, nullptr));
    std::vector<VkPhysicalDevice> gpus(count);
    check_discovery(vkEnumeratePhysicalDevices(instance, &count, gpus.data()));

    std::optional<Candidate> best;
    std::vector<std::string> labels;
    for (uint32_t index = 0; index < count; ++index) {
        const Candidate candidate = inspect(gpus[index], index);
        labels.push_back(candidate.label());
        if (candidate.usable() && candidate.matches(wanted) && (!best || candidate.rank() < best->rank())) {
            best = candidate;
        }
    }
    if (best) return *best;
    if (labels.empty()) throw Error(fmt::format("{}: the installed drivers found no GPU", no_device));
    throw Error(fmt::format("{}{}; this machine has {}", no_device,
                            wanted.empty() ? "" : fmt::format(" matches '{}'", wanted), fmt::join(labels, ", ")));
}

/// Everything that the GPU offers of robustness2, which is what vkd3d-proton enables.
VkPhysicalDeviceRobustness2FeaturesEXT robustness_of(VkInstance instance, VkPhysicalDevice gpu) {
    if (!ngx::vulkan::has_device_extension(vkGetInstanceProcAddr, instance, gpu, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) {
        throw Error("robust access needs " VK_EXT_ROBUSTNESS_2_EXTENSION_NAME ", which this device lacks");
    }
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{.sType =
                                                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &robustness};
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    return robustness;
}

}  // namespace

void check(VkResult result, std::string_view attempt) {
    if (result != VK_SUCCESS) throw Error(fmt::format("cannot {}: {}", attempt, describe(result)));
}

VulkanDevice::VulkanDevice(const HostOptions& options) {
    create_instance();
    const Candidate chosen = choose_gpu(instance(), options.device);
    gpu_ = chosen.gpu;
    properties_ = chosen.properties;
    queue_family_ = *chosen.queue_family;
    timestamp_bits_ = chosen.timestamp_bits;
    create_device(options);
}

void VulkanDevice::create_instance() {
    if (volkInitialize() != VK_SUCCESS) throw Error(fmt::format("{}: the Vulkan loader is not installed", no_device));
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "d4r", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    check_discovery(vkCreateInstance(&info, nullptr, &instance));
    volkLoadInstanceOnly(instance);
    instance_ = {instance, [destroy = vkDestroyInstance](VkInstance owned) { destroy(owned, nullptr); }};
}

void VulkanDevice::create_device(const HostOptions& options) {
    ngx::vulkan::DeviceFeatures wanted(vkGetInstanceProcAddr, instance(), gpu_, options.device_features);
    enabled_features_ = wanted.bits();
    std::vector<const char*> extensions = wanted.extensions();
    extensions.insert(extensions.end(), options.vulkan_extensions.begin(), options.vulkan_extensions.end());
    VkPhysicalDeviceFeatures2& features = wanted.chain();
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{};
    if (options.robust) {
        robustness = robustness_of(instance(), gpu_);
        robustness.pNext = features.pNext;
        features.pNext = &robustness;
        features.features.robustBufferAccess = VK_TRUE;
        extensions.push_back(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    }

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = queue_family_,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice device = VK_NULL_HANDLE;
    check(vkCreateDevice(gpu_, &info, nullptr, &device), fmt::format("open {}", properties_.deviceName));
    volkLoadDeviceTable(&vk_, device);
    device_ = {device, [destroy = vk_.vkDestroyDevice](VkDevice owned) { destroy(owned, nullptr); }};
    vk_.vkGetDeviceQueue(device, queue_family_, 0, &queue_);
}

VulkanOwned<VkDeviceMemory> VulkanDevice::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags required,
                                                   VkMemoryPropertyFlags preferred) const {
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(gpu_, &memory);
    for (const VkMemoryPropertyFlags flags : {required | preferred, required}) {
        for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((needs.memoryTypeBits >> type & 1U) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags) {
                continue;
            }
            const VkMemoryAllocateInfo info{
                .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
            return create(vk_.vkAllocateMemory, vk_.vkFreeMemory, info, "allocate memory for the frames");
        }
    }
    throw Error("the device has no suitable memory type");
}

VulkanCommands::VulkanCommands(const VulkanDevice& device) : device_(device) {
    const VolkDeviceTable& vk = device.vk();
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = device.queue_family()};
    pool_ = device.create(vk.vkCreateCommandPool, vk.vkDestroyCommandPool, pool, "create a command pool");
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    fence_ = device.create(vk.vkCreateFence, vk.vkDestroyFence, fence, "create a fence");
    const VkCommandBufferAllocateInfo buffer{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    check(vk.vkAllocateCommandBuffers(device.handle(), &buffer, &buffer_), "allocate a command buffer");
}

VulkanCommands::~VulkanCommands() {
    if (in_flight_) device_.vk().vkQueueWaitIdle(device_.queue());
}

void VulkanCommands::record_buffer(const Recorder& record) {
    const VolkDeviceTable& vk = device_.vk();
    const auto barrier = [&](VkPipelineStageFlags stages, VkAccessFlags access) {
        const VkMemoryBarrier all{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                  .dstAccessMask = access};
        vk.vkCmdPipelineBarrier(buffer_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stages, 0, 1, &all, 0, nullptr, 0,
                                nullptr);
    };

    wait();
    check(vk.vkResetCommandPool(device_.handle(), pool_.get(), 0), "reset a command pool");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vk.vkBeginCommandBuffer(buffer_, &begin), "begin a command buffer");
    barrier(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    record(buffer_);
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    check(vk.vkEndCommandBuffer(buffer_), "record a command buffer");
}

void VulkanCommands::discard(const Recorder& record) {
    record_buffer(record);
    check(device_.vk().vkResetCommandPool(device_.handle(), pool_.get(), 0), "reset a command pool");
}

void VulkanCommands::submit(const Recorder& record) {
    record_buffer(record);
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffer_};
    check(device_.vk().vkQueueSubmit(device_.queue(), 1, &work, fence_.get()), "submit work to the GPU");
    in_flight_ = true;
}

void VulkanCommands::wait() {
    if (!in_flight_) return;
    VkFence fence = fence_.get();
    check(device_.vk().vkWaitForFences(device_.handle(), 1, &fence, VK_TRUE, UINT64_MAX), "wait for the GPU");
    check(device_.vk().vkResetFences(device_.handle(), 1, &fence), "reset a fence");
    in_flight_ = false;
}

}  // namespace d4r::client
