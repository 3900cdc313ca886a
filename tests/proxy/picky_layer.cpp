// A layer below ours that makes the driver refuse any device with 16-bit storage, so that the refusal passes through
// the real loader. It serves one instance and one device.
#include <vulkan/vk_layer.h>

#include <cstring>
#include <string_view>

namespace {

PFN_vkGetInstanceProcAddr next_instance_function = nullptr;
PFN_vkGetDeviceProcAddr next_device_function = nullptr;
VkInstance the_instance = VK_NULL_HANDLE;

template <typename Info>
auto take_link(const void* chain, VkStructureType type) {
    auto* info = static_cast<Info*>(const_cast<void*>(chain));
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO) {
        chain = info->pNext;
        info = static_cast<Info*>(const_cast<void*>(chain));
    }
    const auto link = *info->u.pLayerInfo;
    info->u.pLayerInfo = link.pNext;
    return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
    next_instance_function =
        take_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
            .pfnNextGetInstanceProcAddr;
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(next_instance_function(nullptr, "vkCreateInstance"));
    const VkResult result = create(info, allocator, instance);
    the_instance = *instance;
    return result;
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkDevice* device) {
    const auto link = take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_function = link.pfnNextGetDeviceProcAddr;
    VkPhysicalDeviceFeatures everything{};
    std::memset(&everything, 1, sizeof everything);
    VkDeviceCreateInfo passed = *info;
    for (const auto* one = static_cast<const VkBaseInStructure*>(info->pNext); one; one = one->pNext) {
        if (one->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES)
            passed.pEnabledFeatures = &everything;
    }
    return reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(the_instance, "vkCreateDevice"))(
        gpu, &passed, allocator, device);
}

PFN_vkVoidFunction get_device_function(VkDevice device, const char* name) {
    if (std::string_view(name) == "vkGetDeviceProcAddr") {
        return reinterpret_cast<PFN_vkVoidFunction>(get_device_function);
    }
    return next_device_function(device, name);
}

PFN_vkVoidFunction get_instance_function(VkInstance instance, const char* name) {
    const std::string_view command = name;
    if (command == "vkCreateInstance") return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
    if (command == "vkCreateDevice") return reinterpret_cast<PFN_vkVoidFunction>(create_device);
    return instance ? next_instance_function(instance, name) : nullptr;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    return VK_SUCCESS;
}
