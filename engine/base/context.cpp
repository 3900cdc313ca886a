#include "engine/base/context.hpp"

#include <mutex>

namespace d4r::engine::vk {
namespace {

template <typename Function>
Function instance_function(const BorrowedDevice& borrowed, const char* name) {
    const PFN_vkVoidFunction function = borrowed.get_instance_proc_addr(borrowed.instance, name);
    if (function == nullptr) {
        throw Error(Fault::unsupported_device, std::string("Vulkan 1.1 is needed, but the instance lacks ") + name);
    }
    return reinterpret_cast<Function>(function);
}

VolkDeviceTable load_table(const BorrowedDevice& borrowed) {
    // volk fills a table through its global entry point, so that is lent to it for the length of the call.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    static BorrowedDevice loading;
    loading = borrowed;
    const PFN_vkGetDeviceProcAddr load = [](VkDevice device, const char* name) -> PFN_vkVoidFunction {
        // An extension's command ends in the capitals of its vendor.
        const std::string_view command = name;
        const bool is_core = command.find_last_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 2 >= command.size();
        if (loading.screen && !(is_core && loading.screen(device, name))) return nullptr;
        return loading.get_device_proc_addr(device, name);
    };
    const PFN_vkGetDeviceProcAddr previous = std::exchange(vkGetDeviceProcAddr, load);
    VolkDeviceTable table{};
    volkLoadDeviceTable(&table, borrowed.device);
    vkGetDeviceProcAddr = previous;
    return table;
}

std::vector<uint32_t> list_compute_families(const BorrowedDevice& borrowed) {
    const auto list = instance_function<PFN_vkGetPhysicalDeviceQueueFamilyProperties>(
        borrowed, "vkGetPhysicalDeviceQueueFamilyProperties");
    uint32_t count = 0;
    list(borrowed.physical_device, &count, nullptr);
    std::vector<VkQueueFamilyProperties> all(count);
    list(borrowed.physical_device, &count, all.data());
    std::vector<uint32_t> families;
    for (uint32_t family = 0; family < count; ++family) {
        if ((all[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) families.push_back(family);
    }
    return families;
}

}  // namespace

void check(VkResult result, std::string_view action) {
    if (result >= VK_SUCCESS) {
        return;
    }
    const std::string failure = "could not " + std::string(action);
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_FRAGMENTATION:
    case VK_ERROR_TOO_MANY_OBJECTS: throw Error(Fault::out_of_memory, failure + ": out of memory");
    case VK_ERROR_DEVICE_LOST: throw Error(Fault::device_lost, failure + ": the device is lost");
    default: throw Error(Fault::platform, failure + ": Vulkan error " + std::to_string(result));
    }
}

Properties query_properties(const BorrowedDevice& borrowed) {
    if (borrowed.physical_device == VK_NULL_HANDLE || borrowed.device == VK_NULL_HANDLE ||
        borrowed.get_instance_proc_addr == nullptr || borrowed.get_device_proc_addr == nullptr) {
        throw Error(Fault::invalid_argument, "a Vulkan handle or entry point is null");
    }
    Properties result;
    instance_function<PFN_vkGetPhysicalDeviceProperties>(borrowed, "vkGetPhysicalDeviceProperties")(
        borrowed.physical_device, &result.core);
    if (result.core.apiVersion < VK_API_VERSION_1_1) {
        throw Error(Fault::unsupported_device, "Vulkan 1.1 is needed, but the GPU's driver offers only 1.0");
    }
    result.subgroup.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
    result.subgroup_sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
    if (result.core.apiVersion >= VK_API_VERSION_1_3) {
        result.subgroup.pNext = &result.subgroup_sizes;
    }
    VkPhysicalDeviceIDProperties identity{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
                                          .pNext = &result.subgroup};
    VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                            .pNext = &identity};
    VkPhysicalDeviceProperties2 chain{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = result.core.apiVersion >= VK_API_VERSION_1_2 ? static_cast<void*>(&driver) : &identity};
    instance_function<PFN_vkGetPhysicalDeviceProperties2>(borrowed, "vkGetPhysicalDeviceProperties2")(
        borrowed.physical_device, &chain);
    result.subgroup.pNext = nullptr;
    result.driver = driver.driverID;
    result.uuid = std::to_array(identity.deviceUUID);
    instance_function<PFN_vkGetPhysicalDeviceMemoryProperties>(borrowed, "vkGetPhysicalDeviceMemoryProperties")(
        borrowed.physical_device, &result.memory);
    return result;
}

Context::Context(const BorrowedDevice& borrowed, std::u8string cache_folder)
    : borrowed_(borrowed), cache_folder_(std::move(cache_folder)), properties_(query_properties(borrowed)) {
    compute_families_ = list_compute_families(borrowed);
    api_ = load_table(borrowed);
    if (api_.vkCmdDispatchBase == nullptr) {
        throw Error(Fault::unsupported_device, "Vulkan 1.1 is needed, but the application asked only for 1.0");
    }
    get_format_properties_ =
        instance_function<PFN_vkGetPhysicalDeviceFormatProperties2>(borrowed, "vkGetPhysicalDeviceFormatProperties2");
    // A device hands out the commands of a version only if the application asked for that version.
    has_format_features2_ = properties_.core.apiVersion >= VK_API_VERSION_1_3 && api_.vkCmdCopyBuffer2 != nullptr;
}

VkFormatFeatureFlags2 Context::format_features(VkFormat format) const {
    VkFormatProperties3 wide{.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    VkFormatProperties2 narrow{.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
                               .pNext = has_format_features2_ ? &wide : nullptr};
    get_format_properties_(borrowed_.physical_device, format, &narrow);
    return wide.optimalTilingFeatures | narrow.formatProperties.optimalTilingFeatures;
}

}  // namespace d4r::engine::vk
