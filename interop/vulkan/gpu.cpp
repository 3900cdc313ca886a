#include "interop/vulkan/gpu.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <string>

namespace d4r::interop::vulkan {
namespace {

/// The loader is never closed, since its entry points are kept for the life of the process.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL loader_export(VkInstance /*instance*/, const char* name) {
#ifdef _WIN32
    static const HMODULE library = LoadLibraryW(L"vulkan-1.dll");
    void* entry = library ? reinterpret_cast<void*>(GetProcAddress(library, name)) : nullptr;
    // Wine's vulkan-1.dll forwards to winevulkan.dll without holding it, and DXVK frees that with its last adapter.
    constexpr DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    HMODULE owner = nullptr;
    if (entry && !GetModuleHandleExW(flags, static_cast<LPCWSTR>(entry), &owner)) entry = nullptr;
#else
    static void* const library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void* entry = library ? dlsym(library, name) : nullptr;
#endif
    return reinterpret_cast<PFN_vkVoidFunction>(entry);
}

template <typename Function>
Function typed_function(PFN_vkGetInstanceProcAddr load, VkInstance instance, const char* name) {
    return reinterpret_cast<Function>(instance_function(load, instance, name));
}

VkPhysicalDeviceProperties properties_of(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkPhysicalDevice gpu) {
    if (!gpu) throw Error(Fault::null_argument, "the physical device is null");
    VkPhysicalDeviceProperties properties{};
    typed_function<PFN_vkGetPhysicalDeviceProperties>(load, instance, "vkGetPhysicalDeviceProperties")(gpu,
                                                                                                       &properties);
    return properties;
}

bool is_usable(const VkPhysicalDeviceProperties& properties) {
    return properties.apiVersion >= VK_API_VERSION_1_3;
}

}  // namespace

PFN_vkGetInstanceProcAddr system_loader() {
    static const PFN_vkVoidFunction entry = loader_export(VK_NULL_HANDLE, "vkGetInstanceProcAddr");
    if (!entry) throw Error(Fault::platform, "the Vulkan loader could not be opened");
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

PFN_vkVoidFunction instance_function(PFN_vkGetInstanceProcAddr load, VkInstance instance, const char* name) {
    if (!instance && load != loader_export) throw Error(Fault::null_argument, "the instance is null");
    if (const auto function = load(instance, name)) return function;
    throw Error(Fault::platform, std::string("the Vulkan instance has no ") + name);
}

engine::BorrowedDevice without_instance(VkPhysicalDevice gpu, VkDevice device, PFN_vkGetDeviceProcAddr load) {
    return {.physical_device = gpu,
            .device = device,
            .get_instance_proc_addr = loader_export,
            .get_device_proc_addr = load,
            .screen = typed_function<PFN_vkGetDeviceProcAddr>(loader_export, VK_NULL_HANDLE, "vkGetDeviceProcAddr")};
}

engine::BorrowedDevice connect(engine::BorrowedDevice given) {
    if (!given.device) throw Error(Fault::null_argument, "the device is null");
    if (!given.get_instance_proc_addr) given.get_instance_proc_addr = system_loader();
    if (!given.get_device_proc_addr) {
        given.get_device_proc_addr = typed_function<PFN_vkGetDeviceProcAddr>(given.get_instance_proc_addr,
                                                                             given.instance, "vkGetDeviceProcAddr");
    }
    const auto properties = properties_of(given.get_instance_proc_addr, given.instance, given.physical_device);
    const std::string gpu_name = properties.deviceName;
    if (!is_usable(properties)) throw Error(Fault::unsupported_device, gpu_name + " does not offer Vulkan 1.3");
    if (!(given.screen ? given.screen : given.get_device_proc_addr)(given.device, "vkCmdDispatchBase")) {
        throw Error(Fault::unsupported_device, "Vulkan 1.1 is needed, but the application asked only for 1.0");
    }
    return given;
}

bool is_usable(VkInstance instance, VkPhysicalDevice gpu) {
    return is_usable(properties_of(system_loader(), instance, gpu));
}

}  // namespace d4r::interop::vulkan
