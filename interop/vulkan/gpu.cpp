#include "interop/vulkan/gpu.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <string>

namespace d4r::interop::vulkan {
namespace {

/// The loader is never closed, since its entry point is kept for the life of the process.
void* open_system_loader() {
#ifdef _WIN32
    const HMODULE library = LoadLibraryW(L"vulkan-1.dll");
    void* entry = library ? reinterpret_cast<void*>(GetProcAddress(library, "vkGetInstanceProcAddr")) : nullptr;
    // Wine's vulkan-1.dll forwards to winevulkan.dll without holding it, and DXVK frees that with its last adapter.
    constexpr DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    HMODULE owner = nullptr;
    return entry && GetModuleHandleExW(flags, static_cast<LPCWSTR>(entry), &owner) ? entry : nullptr;
#else
    void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, "vkGetInstanceProcAddr") : nullptr;
#endif
}

template <typename Function>
Function instance_function(PFN_vkGetInstanceProcAddr load, VkInstance instance, const char* name) {
    if (!instance) throw Error(Fault::invalid_argument, "the instance is null");
    if (const auto function = load(instance, name)) return reinterpret_cast<Function>(function);
    throw Error(Fault::platform, std::string("the Vulkan instance has no ") + name);
}

VkPhysicalDeviceProperties properties_of(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkPhysicalDevice gpu) {
    if (!gpu) throw Error(Fault::invalid_argument, "the physical device is null");
    VkPhysicalDeviceProperties properties{};
    instance_function<PFN_vkGetPhysicalDeviceProperties>(load, instance, "vkGetPhysicalDeviceProperties")(gpu,
                                                                                                          &properties);
    return properties;
}

bool is_usable(const VkPhysicalDeviceProperties& properties) {
    return properties.apiVersion >= VK_API_VERSION_1_3;
}

}  // namespace

PFN_vkGetInstanceProcAddr system_loader() {
    static void* const entry = open_system_loader();
    if (!entry) throw Error(Fault::platform, "the Vulkan loader could not be opened");
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
}

engine::BorrowedDevice connect(engine::BorrowedDevice given) {
    if (!given.get_instance_proc_addr) given.get_instance_proc_addr = system_loader();
    if (!given.get_device_proc_addr) {
        given.get_device_proc_addr = instance_function<PFN_vkGetDeviceProcAddr>(given.get_instance_proc_addr,
                                                                                given.instance, "vkGetDeviceProcAddr");
    }
    const auto properties = properties_of(given.get_instance_proc_addr, given.instance, given.physical_device);
    const std::string gpu_name = properties.deviceName;
    if (!is_usable(properties)) throw Error(Fault::unsupported_device, gpu_name + " does not offer Vulkan 1.3");
    return given;
}

bool is_usable(VkInstance instance, VkPhysicalDevice gpu) {
    return is_usable(properties_of(system_loader(), instance, gpu));
}

}  // namespace d4r::interop::vulkan
