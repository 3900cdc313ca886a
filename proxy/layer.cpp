// The Vulkan layer: its contract with the loader, and the few commands that it intercepts. None submits work.
#include <vulkan/vk_layer.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string_view>
#include <vector>

#include "proxy/device_request.hpp"
#include "proxy/heaps.hpp"
#include "proxy/nvx.hpp"

namespace d4r::proxy {
namespace {

using features::find_structure;
using features::Gpu;

enum class Engine : uint8_t { other, dxvk, vkd3d };

Engine engine_of(const VkApplicationInfo* application) {
    const std::string_view name = application && application->pEngineName ? application->pEngineName : "";
    return name.starts_with("DXVK") ? Engine::dxvk : name.starts_with("vkd3d") ? Engine::vkd3d : Engine::other;
}

struct Instance {
    VkInstance handle = VK_NULL_HANDLE;
    uint32_t api_version = VK_API_VERSION_1_0;
    Engine engine = Engine::other;
    PFN_vkGetInstanceProcAddr next = nullptr;
    // Fetched at creation: later, the loader's end of the chain may hand out our own functions.
    PFN_vkDestroyInstance destroy = nullptr;
    PFN_vkEnumerateDeviceExtensionProperties enumerate_extensions = nullptr;
    PFN_vkGetPhysicalDeviceProperties get_properties = nullptr;
    PFN_vkGetPhysicalDeviceFeatures2 get_features = nullptr;
    PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR get_matrices = nullptr;
};

/// The formats of a device's images that have a stencil. Some hosts describe those to the library as depth alone.
struct StencilImages {
    std::mutex mutex;
    std::map<VkImage, VkFormat> formats;
};

struct Device {
    PFN_vkGetDeviceProcAddr next = nullptr;
    PFN_vkDestroyDevice destroy = nullptr;
    PFN_vkGetDescriptorSetLayoutSupport get_layout_support = nullptr;
    PFN_vkCreateImage create_image = nullptr;
    PFN_vkDestroyImage destroy_image = nullptr;
    uint32_t features = 0;
    uint16_t serial = 0;
    std::vector<VkExtensionProperties> stood_in;
    std::vector<layer_proof::Product> products;
    std::unique_ptr<StencilImages> images = std::make_unique<StencilImages>();
    std::unique_ptr<BoundHeaps> heaps;  ///< only where vkd3d-proton uses VK_EXT_descriptor_heap
};

/// By the loader's dispatch table, which an instance shares with its physical devices, and a device with its command
/// buffers.
template <typename State>
class Registry {
public:
    /// Never destroyed: a game's threads may still call Vulkan while it exits.
    static Registry& get() {
        static auto* const registry = new Registry;
        return *registry;
    }

    void add(const void* handle, State state) {
        const std::scoped_lock lock(mutex_);
        states_.insert_or_assign(key(handle), std::move(state));
    }

    /// Vulkan forbids destroying an object while it is in use, so the reference stays valid.
    [[nodiscard]] const State& at(const void* handle) {
        const std::scoped_lock lock(mutex_);
        return states_.at(key(handle));
    }

    [[nodiscard]] State take(const void* handle) {
        const std::scoped_lock lock(mutex_);
        return std::move(states_.extract(key(handle)).mapped());
    }

private:
    static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

    std::mutex mutex_;
    std::map<const void*, State> states_;
};

/// The loader's list of the layers below, which each layer is meant to advance.
template <typename Info>
Info* find_link(const void* chain, VkStructureType type) {
    for (const auto* link = find_structure(chain, type); link; link = find_structure(link->pNext, type)) {
        const auto* info = reinterpret_cast<const Info*>(link);
        if (info->function == VK_LAYER_LINK_INFO) return const_cast<Info*>(info);
    }
    return nullptr;
}

VkLayerDeviceCreateInfo* find_device_link(const VkDeviceCreateInfo& info) {
    return find_link<VkLayerDeviceCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
}

#define D4R_LOAD(next, handle, name) reinterpret_cast<PFN_##name>(next(handle, #name))

VkResult describe_gpu(const Instance& instance, VkPhysicalDevice handle, Gpu& gpu) {
    VkPhysicalDeviceProperties properties{};
    instance.get_properties(handle, &properties);
    gpu = {handle, std::min(instance.api_version, properties.apiVersion), {}, instance.get_features};
    return gpu.list_extensions(instance.enumerate_extensions);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
    auto* link = find_link<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!link) return VK_ERROR_INITIALIZATION_FAILED;
    const PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result = D4R_LOAD(next, VK_NULL_HANDLE, vkCreateInstance)(info, allocator, handle);
    if (result != VK_SUCCESS) return result;

    const VkApplicationInfo* application = info->pApplicationInfo;
    const Instance instance{
        .handle = *handle,
        .api_version = application ? application->apiVersion : VK_API_VERSION_1_0,
        .engine = engine_of(application),
        .next = next,
        .destroy = D4R_LOAD(next, *handle, vkDestroyInstance),
        .enumerate_extensions = D4R_LOAD(next, *handle, vkEnumerateDeviceExtensionProperties),
        .get_properties = D4R_LOAD(next, *handle, vkGetPhysicalDeviceProperties),
        .get_features = D4R_LOAD(next, *handle, vkGetPhysicalDeviceFeatures2),
        .get_matrices = D4R_LOAD(next, *handle, vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR),
    };
    try {
        Registry<Instance>::get().add(*handle, instance);
    } catch (const std::bad_alloc&) {
        instance.destroy(*handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
    if (handle) Registry<Instance>::get().take(handle).destroy(handle, allocator);
}

// The loader and winevulkan check a device's extensions against this list before we see the request.
VKAPI_ATTR VkResult VKAPI_CALL enumerate_extensions(VkPhysicalDevice handle, const char* layer, uint32_t* count,
                                                    VkExtensionProperties* list) try {
    const Instance& instance = Registry<Instance>::get().at(handle);
    // DXVK and vkd3d-proton would call the NVX extensions, and offer them to the game.
    if (instance.engine != Engine::other || (layer && *layer))
        return instance.enumerate_extensions(handle, layer, count, list);
    Gpu gpu;
    if (const VkResult result = describe_gpu(instance, handle, gpu); result != VK_SUCCESS) return result;
    for (const VkExtensionProperties& extension : nvx::missing_from(gpu)) gpu.extensions.push_back(extension);
    const auto total = static_cast<uint32_t>(gpu.extensions.size());
    *count = list ? std::min(*count, total) : total;
    if (list) std::copy_n(gpu.extensions.begin(), *count, list);
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
} catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator, VkDevice* handle) try {
    const Instance& instance = Registry<Instance>::get().at(physical);
    const VkLayerDeviceCreateInfo* link = find_device_link(*info);
    if (!link) return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink below = *link->u.pLayerInfo;
    const auto create = D4R_LOAD(below.pfnNextGetInstanceProcAddr, instance.handle, vkCreateDevice);
    Gpu gpu;
    if (const VkResult result = describe_gpu(instance, physical, gpu); result != VK_SUCCESS) return result;

    static std::atomic<uint16_t> devices = 0;
    Device device{.next = below.pfnNextGetDeviceProcAddr, .serial = ++devices};
    if (gpu.offers(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME)) {
        device.products = layer_proof::list_products(physical, instance.get_matrices);
    }
    bool has_heaps = false;
    const auto attempt = [&, loader_device = *handle](bool enlarge) {
        DeviceRequest request(*info);
        device.stood_in = nvx::missing_from(gpu);
        std::erase_if(device.stood_in, [&](const auto& one) { return !request.has_extension(one.extensionName); });
        for (const VkExtensionProperties& extension : device.stood_in)
            request.remove_extension(extension.extensionName);
        has_heaps = request.has_extension(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME);
        if (enlarge) features::enable(request, gpu);
        device.features = features::enabled(request.chain(), gpu.api_version,
                                            [&](const char* name) { return request.has_extension(name); });
        // The layers below consume the link, and the loader passes its own data down in the handle.
        find_device_link(request.info())->u.pLayerInfo = below.pNext;
        *handle = loader_device;
        return create(physical, &request.info(), allocator, handle);
    };
    VkResult result = attempt(true);
    if (result != VK_SUCCESS) result = attempt(false);
    if (result != VK_SUCCESS) return result;

    const auto destroy = D4R_LOAD(device.next, *handle, vkDestroyDevice);
    device.destroy = destroy;
    device.get_layout_support = D4R_LOAD(device.next, *handle, vkGetDescriptorSetLayoutSupport);
    device.create_image = D4R_LOAD(device.next, *handle, vkCreateImage);
    device.destroy_image = D4R_LOAD(device.next, *handle, vkDestroyImage);
    try {
        if (has_heaps && instance.engine == Engine::vkd3d)
            device.heaps = std::make_unique<BoundHeaps>(device.next, *handle);
        Registry<Device>::get().add(*handle, std::move(device));
    } catch (const std::bad_alloc&) {
        destroy(*handle, allocator);
        throw;
    }
    return VK_SUCCESS;
} catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
    if (handle) Registry<Device>::get().take(handle).destroy(handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice handle, const VkImageCreateInfo* info,
                                            const VkAllocationCallbacks* allocator, VkImage* image) {
    const Device& device = Registry<Device>::get().at(handle);
    const VkResult result = device.create_image(handle, info, allocator, image);
    if (result != VK_SUCCESS || info->format < VK_FORMAT_D16_UNORM_S8_UINT ||
        info->format > VK_FORMAT_D32_SFLOAT_S8_UINT)
        return result;
    try {
        const std::scoped_lock lock(device.images->mutex);
        device.images->formats[*image] = info->format;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the library then goes by the host's word
    }
    return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_image(VkDevice handle, VkImage image, const VkAllocationCallbacks* allocator) {
    const Device& device = Registry<Device>::get().at(handle);
    {
        const std::scoped_lock lock(device.images->mutex);
        device.images->formats.erase(image);
    }
    device.destroy_image(handle, image, allocator);
}

VKAPI_ATTR void VKAPI_CALL get_layout_support(VkDevice handle, const VkDescriptorSetLayoutCreateInfo* layout,
                                              VkDescriptorSetLayoutSupport* support) {
    const Device& device = Registry<Device>::get().at(handle);
    device.get_layout_support(handle, layout, support);
    auto* answer = static_cast<VkDescriptorSetVariableDescriptorCountLayoutSupport*>(support->pNext);
    if (!answer || answer->sType != VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT) return;
    using namespace layer_proof;
    if (asks(*layout, Question::features)) answer->maxVariableDescriptorCount = answer_mark | device.features;
    if (asks(*layout, Question::serial)) answer->maxVariableDescriptorCount = answer_mark | device.serial;
    if (asks(*layout, Question::heaps)) answer->maxVariableDescriptorCount = answer_mark | (device.heaps ? 1U : 0U);
    if (asks(*layout, Question::product)) {
        const bool is_offered = std::ranges::count(device.products, std::bit_cast<Product>(argument_of(*layout))) != 0;
        answer->maxVariableDescriptorCount = answer_mark | (is_offered ? 1U : 0U);
    }
    if (asks(*layout, Question::image_format)) {
        const std::scoped_lock lock(device.images->mutex);
        const auto known = device.images->formats.find(std::bit_cast<VkImage>(argument_of(*layout)));
        answer->maxVariableDescriptorCount =
            answer_mark | (known == device.images->formats.end() ? 0U : static_cast<uint32_t>(known->second));
    }
}

#undef D4R_LOAD

VKAPI_ATTR VkResult VKAPI_CALL begin_commands(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
    return Registry<Device>::get().at(commands).heaps->begin(commands, info);
}

VKAPI_ATTR VkResult VKAPI_CALL end_commands(VkCommandBuffer commands) {
    return Registry<Device>::get().at(commands).heaps->end(commands);
}

template <BoundHeaps::Kind kind>
VKAPI_ATTR void VKAPI_CALL bind_heap(VkCommandBuffer commands, const VkBindHeapInfoEXT* heap) {
    Registry<Device>::get().at(commands).heaps->bind(commands, kind, *heap);
}

PFN_vkVoidFunction untyped(auto* function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_function(VkDevice handle, const char* name) {
    const std::string_view command = name;
    if (command == "vkGetDeviceProcAddr") return untyped(get_device_function);
    if (command == "vkDestroyDevice") return untyped(destroy_device);
    if (command == "vkCreateImage") return untyped(create_image);
    if (command == "vkDestroyImage") return untyped(destroy_image);
    const Device& device = Registry<Device>::get().at(handle);
    if (command == "vkGetDescriptorSetLayoutSupport" && device.get_layout_support) return untyped(get_layout_support);
    if (device.heaps) {
        if (command == "vkBeginCommandBuffer") return untyped(begin_commands);
        if (command == "vkEndCommandBuffer") return untyped(end_commands);
        if (command == "vkCmdBindResourceHeapEXT") return untyped(bind_heap<BoundHeaps::Kind::resource>);
        if (command == "vkCmdBindSamplerHeapEXT") return untyped(bind_heap<BoundHeaps::Kind::sampler>);
    }
    for (const VkExtensionProperties& extension : device.stood_in) {
        if (const PFN_vkVoidFunction inert = nvx::stand_in(extension.extensionName, command)) return inert;
    }
    return device.next(handle, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_function(VkInstance handle, const char* name) {
    const std::string_view command = name;
    if (command == "vkGetInstanceProcAddr") return untyped(get_instance_function);
    if (command == "vkGetDeviceProcAddr") return untyped(get_device_function);
    if (command == "vkCreateInstance") return untyped(create_instance);
    if (command == "vkDestroyInstance") return untyped(destroy_instance);
    if (command == "vkEnumerateDeviceExtensionProperties") return untyped(enumerate_extensions);
    if (command == "vkCreateDevice") return untyped(create_device);
    return handle ? Registry<Instance>::get().at(handle).next(handle, name) : nullptr;
}

}  // namespace
}  // namespace d4r::proxy

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
    constexpr uint32_t interface_version = 2;
    if (pVersionStruct->loaderLayerInterfaceVersion < interface_version) return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = interface_version;
    pVersionStruct->pfnGetInstanceProcAddr = d4r::proxy::get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = d4r::proxy::get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
