#include "tools/gpu/test_device.hpp"

#include <algorithm>
#include <mutex>

namespace d4r::test {

namespace vk = engine::vk;
using engine::Backend;

namespace {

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

VkInstance create_instance(const DeviceOptions& options) {
    if (volkInitialize() != VK_SUCCESS) {
        throw Unavailable("there is no Vulkan loader");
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
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = options.api_version};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    if (options.validate) {
        info.pNext = &layer_settings;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &validation_layer;
        info.enabledExtensionCount = extensions.size();
        info.ppEnabledExtensionNames = extensions.data();
    }
    VkInstance instance = VK_NULL_HANDLE;
    const VkResult result = vkCreateInstance(&info, nullptr, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        throw Unavailable("there is no Vulkan driver");
    }
    vk::check(result, options.validate ? "create an instance with the validation layer" : "create an instance");
    volkLoadInstanceOnly(instance);
    return instance;
}

/// A real GPU if there is one.
VkPhysicalDevice pick_gpu(VkInstance instance) {
    uint32_t count = 0;
    if (vkEnumeratePhysicalDevices(instance, &count, nullptr) != VK_SUCCESS || count == 0) {
        throw Unavailable("there is no Vulkan device");
    }
    std::vector<VkPhysicalDevice> gpus(count);
    vk::check(vkEnumeratePhysicalDevices(instance, &count, gpus.data()), "list devices");
    return *std::ranges::min_element(gpus, {}, [](VkPhysicalDevice gpu) {
        VkPhysicalDeviceProperties properties{};
        vkGetPhysicalDeviceProperties(gpu, &properties);
        return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    });
}

uint32_t compute_family(VkPhysicalDevice gpu) {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families.data());
    const auto computes = [](const auto& family) { return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; };
    return static_cast<uint32_t>(std::ranges::find_if(families, computes) - families.begin());
}

VkDevice create_device(VkPhysicalDevice gpu, const DeviceOptions& options) {
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .features = {.robustBufferAccess = options.robust ? VK_TRUE : VK_FALSE}};
    const auto enable = [&](auto& more) { more.pNext = std::exchange(features.pNext, &more); };
    std::vector<const char*> extensions;

    VkPhysicalDeviceShaderFloat16Int8Features half{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, .shaderFloat16 = VK_TRUE};
    VkPhysicalDevice16BitStorageFeatures storage{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES,
                                                 .storageBuffer16BitAccess = VK_TRUE};
    VkPhysicalDeviceSubgroupSizeControlFeatures subgroups{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
        .subgroupSizeControl = VK_TRUE,
        .computeFullSubgroups = VK_TRUE};
    VkPhysicalDeviceVulkanMemoryModelFeatures model{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, .vulkanMemoryModel = VK_TRUE};
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, .cooperativeMatrix = VK_TRUE};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE};
    if (options.backend != Backend::fp32) {
        enable(half);
        if (options.api_version < VK_API_VERSION_1_2) extensions.push_back(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME);
    }
    if (options.backend == Backend::coopmat) {
        enable(storage);
        enable(subgroups);
        enable(model);
        enable(matrices);
        extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
    }
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, .robustBufferAccess2 = VK_TRUE};
    if (options.robust) {
        enable(robustness);
        extensions.push_back(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    }
    if (options.pipeline_statistics) {
        enable(statistics);
        extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    }

    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueFamilyIndex = compute_family(gpu),
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice device = VK_NULL_HANDLE;
    const VkResult result = vkCreateDevice(gpu, &info, nullptr, &device);
    if (result == VK_ERROR_FEATURE_NOT_PRESENT || result == VK_ERROR_EXTENSION_NOT_PRESENT) {
        std::ignore = take_validation_messages();  // the layer objects to a request that the GPU cannot meet
        throw Unavailable("this GPU lacks the features of backend " + std::string(backend_name(options.backend)));
    }
    vk::check(result, "create a device");
    return device;
}

}  // namespace

std::vector<std::string> take_validation_messages() {
    const std::scoped_lock lock(messages_mutex);
    return std::exchange(messages, {});
}

struct TestDevice::Handles {
    VkInstance instance = VK_NULL_HANDLE;
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;

    ~Handles() {
        if (instance == VK_NULL_HANDLE) {
            return;
        }
        volkLoadInstanceOnly(instance);
        if (device != VK_NULL_HANDLE) {
            reinterpret_cast<PFN_vkDestroyDevice>(vkGetDeviceProcAddr(device, "vkDestroyDevice"))(device, nullptr);
        }
        if (messenger != VK_NULL_HANDLE) {
            vkDestroyDebugUtilsMessengerEXT(instance, messenger, nullptr);
        }
        vkDestroyInstance(instance, nullptr);
    }
};

TestDevice::TestDevice(const DeviceOptions& options) : handles_(std::make_unique<Handles>()) {
    handles_->instance = create_instance(options);
    if (options.validate) {
        vk::check(vkCreateDebugUtilsMessengerEXT(handles_->instance, &messenger_info, nullptr, &handles_->messenger),
                  "listen to the validation layer");
    }
    VkPhysicalDevice gpu = pick_gpu(handles_->instance);
    handles_->device = create_device(gpu, options);
    context_ = std::make_unique<vk::Context>(
        engine::BorrowedDevice{handles_->instance, gpu, handles_->device, vkGetInstanceProcAddr, vkGetDeviceProcAddr});

    const bool matrices = options.backend == Backend::coopmat;
    enabled_ = {options.backend != Backend::fp32, matrices, matrices, matrices};
    if (engine::best_backend(borrowed(), enabled_) != options.backend) {
        throw Unavailable("this GPU has no cooperative matrix shape that we use");
    }
    target_ = engine::make_target(borrowed(), enabled_, options.backend);

    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = compute_family(gpu)};
    pool_ =
        vk::create<decltype(pool_)>(context(), &VolkDeviceTable::vkCreateCommandPool, pool, "create a command pool");
    context().api().vkGetDeviceQueue(handles_->device, pool.queueFamilyIndex, 0, &queue_);
}

TestDevice::~TestDevice() = default;

VkCommandBuffer TestDevice::record(const Recorder& recorder) const {
    const VolkDeviceTable& api = context().api();
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    vk::check(api.vkAllocateCommandBuffers(context().device(), &info, &buffer), "allocate a command buffer");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vk::check(api.vkBeginCommandBuffer(buffer, &begin), "begin a command buffer");
    recorder(vk::Commands(context(), buffer));
    vk::check(api.vkEndCommandBuffer(buffer), "end a command buffer");
    return buffer;
}

void TestDevice::submit(std::span<const VkCommandBuffer> buffers) const {
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = static_cast<uint32_t>(buffers.size()),
                            .pCommandBuffers = buffers.data()};
    vk::check(context().api().vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit");
    vk::check(context().api().vkQueueWaitIdle(queue_), "wait for the queue");
    for (VkCommandBuffer buffer : buffers) {
        discard(buffer);
    }
}

void TestDevice::discard(VkCommandBuffer buffer) const {
    context().api().vkFreeCommandBuffers(context().device(), pool_.get(), 1, &buffer);
}

void TestDevice::run(const Recorder& recorder) const {
    VkCommandBuffer buffer = record([&](const vk::Commands& commands) {
        commands.barrier(vk::any_scope, vk::any_scope);
        recorder(commands);
        commands.barrier(vk::any_scope, vk::host_scope);
    });
    submit({&buffer, 1});
}

vk::Buffer TestDevice::upload_bytes(std::span<const std::byte> bytes) const {
    const vk::Buffer staging(context(), bytes.size(), vk::Location::host);
    std::ranges::copy(bytes, staging.bytes().begin());
    vk::Buffer buffer(context(), bytes.size());
    run([&](const vk::Commands& commands) { commands.copy(staging, buffer); });
    return buffer;
}

}  // namespace d4r::test
