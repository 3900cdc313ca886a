#include "tools/client/vulkan_device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "ngx/device_features.hpp"
#include "tools/client/error.hpp"
#include "tools/client/vulkan_texture.hpp"

namespace d4r::client {
namespace {

constexpr std::string_view no_device = "no usable Vulkan device";

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

std::mutex messages_mutex;
std::vector<std::string> messages;

VKAPI_ATTR VkBool32 VKAPI_CALL keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                            VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                            const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
    const std::scoped_lock lock(messages_mutex);
    messages.push_back(std::string(data->pMessageIdName != nullptr ? data->pMessageIdName : "") + ": " +
                       data->pMessage);
    return VK_FALSE;
}

constexpr VkDebugUtilsMessengerCreateInfoEXT messenger_info{
    .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
    .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
    .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
    .pfnUserCallback = keep_message};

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
    if (result >= VK_SUCCESS) return;
    const std::string message = fmt::format("{}: {}", no_device, describe(result));
    if (result == VK_ERROR_LAYER_NOT_PRESENT || result == VK_ERROR_EXTENSION_NOT_PRESENT) throw Error(message);
    throw Unavailable(message);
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
    if (labels.empty()) throw Unavailable(fmt::format("{}: the installed drivers found no GPU", no_device));
    throw Unavailable(fmt::format("{}{}; this machine has {}", no_device,
                                  wanted.empty() ? "" : fmt::format(" matches '{}'", wanted), fmt::join(labels, ", ")));
}

/// Everything that the GPU offers of robustness2, which is what vkd3d-proton enables.
VkPhysicalDeviceRobustness2FeaturesEXT robustness_of(VkInstance instance, VkPhysicalDevice gpu) {
    if (!ngx::vulkan::has_device_extension(vkGetInstanceProcAddr, instance, gpu, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) {
        throw Unavailable("robust access needs " VK_EXT_ROBUSTNESS_2_EXTENSION_NAME ", which this device lacks");
    }
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{.sType =
                                                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &robustness};
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    return robustness;
}

/// The structure of this type in a chain, which must have one.
template <typename Features>
Features& find_in(VkPhysicalDeviceFeatures2& chain, VkStructureType type) {
    auto* link = static_cast<VkBaseOutStructure*>(chain.pNext);
    while (link->sType != type) link = link->pNext;
    return *reinterpret_cast<Features*>(link);
}

}  // namespace

std::vector<std::string> take_validation_messages() {
    const std::scoped_lock lock(messages_mutex);
    return std::exchange(messages, {});
}

void check(VkResult result, std::string_view attempt) {
    if (result != VK_SUCCESS) throw Error(fmt::format("cannot {}: {}", attempt, describe(result)));
}

VulkanDevice::VulkanDevice(const DeviceOptions& options) {
    create_instance(options);
    const Candidate chosen = choose_gpu(instance(), options.gpu);
    gpu_ = chosen.gpu;
    properties_ = chosen.properties;
    queue_family_ = *chosen.queue_family;
    timestamp_bits_ = chosen.timestamp_bits;
    create_device(options);
}

void VulkanDevice::create_instance(const DeviceOptions& options) {
    if (volkInitialize() != VK_SUCCESS) {
        throw Unavailable(fmt::format("{}: the Vulkan loader is not installed", no_device));
    }
    const VkBool32 on = VK_TRUE;
    const VkBool32 off = VK_FALSE;
    const std::array<VkLayerSettingEXT, 3> settings{{
        {validation_layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
        {validation_layer, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
        {validation_layer, "enable_message_limit", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off},
    }};
    const VkLayerSettingsCreateInfoEXT layer_settings{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, &messenger_info,
                                                      settings.size(), settings.data()};
    const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_LAYER_SETTINGS_EXTENSION_NAME};
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "d4r", .apiVersion = options.vulkan_version};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    if (options.validate) {
        info.pNext = &layer_settings;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &validation_layer;
        info.enabledExtensionCount = extensions.size();
        info.ppEnabledExtensionNames = extensions.data();
    }
    VkInstance instance = VK_NULL_HANDLE;
    check_discovery(vkCreateInstance(&info, nullptr, &instance));
    volkLoadInstanceOnly(instance);
    instance_ = {instance, [destroy = vkDestroyInstance](VkInstance owned) { destroy(owned, nullptr); }};
    if (!options.validate) return;

    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    check(vkCreateDebugUtilsMessengerEXT(instance, &messenger_info, nullptr, &messenger), "listen to validation");
    messenger_ = {messenger, [instance, destroy = vkDestroyDebugUtilsMessengerEXT](VkDebugUtilsMessengerEXT owned) {
                      destroy(instance, owned, nullptr);
                  }};
}

void VulkanDevice::create_device(const DeviceOptions& options) {
    const bool is_old = options.vulkan_version < VK_API_VERSION_1_3;
    const uint32_t possible = is_old ? ngx::device_feature::shader_float16 : ngx::device_feature::all;
    ngx::vulkan::DeviceFeatures wanted(vkGetInstanceProcAddr, instance(), gpu_, options.features & possible);
    enabled_features_ = wanted.bits();
    std::vector<const char*> extensions = wanted.extensions();
    extensions.insert(extensions.end(), options.extensions.begin(), options.extensions.end());

    VkPhysicalDeviceFeatures2& features = wanted.chain();
    auto& v12 =
        find_in<VkPhysicalDeviceVulkan12Features>(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    v12.timelineSemaphore = options.timeline_semaphores ? VK_TRUE : VK_FALSE;
    // No game promises this one, so validation must report a shader that needs it.
    if (options.validate) v12.vulkanMemoryModelDeviceScope = VK_FALSE;
    const auto enable = [&](auto& more, const char* extension) {
        more.pNext = std::exchange(features.pNext, &more);
        extensions.push_back(extension);
    };

    VkPhysicalDeviceShaderFloat16Int8Features halves{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, .shaderFloat16 = VK_TRUE};
    if (is_old) features.pNext = nullptr;
    if (is_old && enabled_features_ != 0) enable(halves, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME);
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{};
    if (options.robust) {
        robustness = robustness_of(instance(), gpu_);
        features.features.robustBufferAccess = VK_TRUE;
        enable(robustness, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    }
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE};
    if (options.pipeline_statistics) enable(statistics, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);

    void* chain = &features;
    if (options.amend) options.amend(instance(), gpu_, chain, extensions);

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = queue_family_,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = chain,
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

const VulkanDevice::Staging& VulkanDevice::staging(size_t bytes) {
    if (bytes <= staging_.bytes.size()) return staging_;
    staging_.bytes = {};
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = bytes,
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    staging_.buffer = create(vk_.vkCreateBuffer, vk_.vkDestroyBuffer, info, "create a staging buffer");
    VkMemoryRequirements needs{};
    vk_.vkGetBufferMemoryRequirements(handle(), staging_.buffer.get(), &needs);
    staging_.memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                               VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    check(vk_.vkBindBufferMemory(handle(), staging_.buffer.get(), staging_.memory.get(), 0), "bind a staging buffer");
    void* address = nullptr;
    check(vk_.vkMapMemory(handle(), staging_.memory.get(), 0, VK_WHOLE_SIZE, 0, &address), "map a staging buffer");
    staging_.bytes = {static_cast<std::byte*>(address), bytes};
    return staging_;
}

std::unique_ptr<Texture> VulkanDevice::create_texture(const TextureDesc& desc) {
    return std::make_unique<VulkanTexture>(*this, desc);
}

void VulkanDevice::record(const Recorder& recorder) {
    std::list<VulkanCommands> whole;  // so that a recorder that throws leaves nothing to submit
    if (idle_.empty()) idle_.emplace_back(*this);
    whole.splice(whole.end(), idle_, idle_.begin());
    whole.front().record(recorder);
    recorded_.splice(recorded_.end(), whole);
}

void VulkanDevice::finish() {
    std::list<VulkanCommands> running = std::exchange(recorded_, {});
    for (VulkanCommands& commands : running) commands.submit();
    for (VulkanCommands& commands : running) commands.drop();
    idle_.splice(idle_.begin(), running);
}

}  // namespace d4r::client
