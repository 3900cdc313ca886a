// NGX's core-layer exports for Vulkan, each a translation into the calls that all APIs share.
#include <span>

#include "interop/vulkan/device.hpp"
#include "interop/vulkan/gpu.hpp"
#include "ngx/device_features.hpp"
#include "ngx/vulkan.hpp"
#include "ngx_shim/calls.hpp"
#include "ngx_shim/capabilities.hpp"
#include "ngx_shim/failure.hpp"

using namespace d4r;
using namespace d4r::ngx;
using runtime::Api;

// Declared from the types that hosts use, so a definition that strays from its type does not compile.
#define D4R_DECLARE(name) D4R_EXPORT vulkan::name NVSDK_NGX_VULKAN_##name;
D4R_NGX_VULKAN_EXPORTS(D4R_DECLARE)
#undef D4R_DECLARE

namespace {

constexpr uint32_t last_plausible_version = 0x1f;

Result init(const engine::BorrowedDevice& given, uint32_t version, const CommonInfo* info) {
    return calls::init(given.device, version, info,
                       [&] { runtime::add_device({Api::vulkan, given.device}, interop::vulkan::make_device(given)); });
}

/// NGX's hosts hand over each input ready to be sampled, and the output ready to be written.
void describe_images(interop::Frame& frame) {
    for (std::optional<interop::Resource>& resource : frame.resources) {
        if (!resource) continue;
        vulkan::Resource given = *static_cast<const vulkan::Resource*>(resource->handle);
        if (given.kind != vulkan::Resource::Kind::image || !given.view) given = {};
        resource->handle = given.image;
        resource->state = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
        resource->vulkan = {given.view, given.format, {given.width, given.height}, given.range, given.writable};
    }
    frame[interop::Role::output]->state = VK_IMAGE_LAYOUT_GENERAL;
}

/// Those that the engine would like and the GPU has, in storage that lasts.
std::span<VkExtensionProperties> wanted_device_extensions(VkInstance instance, VkPhysicalDevice gpu) {
    // Lets the engine write the output in any format on a device made for Vulkan 1.2 or older.
    static VkExtensionProperties format_flags{VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME,
                                              VK_KHR_FORMAT_FEATURE_FLAGS_2_SPEC_VERSION};
    const bool offered =
        vulkan::has_device_extension(interop::vulkan::system_loader(), required(instance, "the instance"),
                                     required(gpu, "the physical device"), format_flags.extensionName);
    return {&format_flags, offered ? 1U : 0U};
}

template <typename List>
Result list_extensions(const char* call, const Discovery* discovery, uint32_t* count, VkExtensionProperties** array,
                       const List& list) {
    return guarded(call, [&] {
        cleared(count);
        if (array) *array = nullptr;
        require_supported(required(discovery, "the discovery info")->feature);
        const std::span<VkExtensionProperties> extensions = list();
        *count = static_cast<uint32_t>(extensions.size());
        if (array) *array = extensions.data();
    });
}

}  // namespace

extern "C" {

// Some hosts declare this with the SDK's argument order, so nothing after the device can be trusted.
Result NVSDK_NGX_VULKAN_Init(uint64_t, const wchar_t*, VkInstance instance, VkPhysicalDevice gpu, VkDevice device,
                             uint32_t) {
    return init({instance, gpu, device}, oldest_api_version, nullptr);
}

Result NVSDK_NGX_VULKAN_Init_Ext(uint64_t, const wchar_t*, VkInstance instance, VkPhysicalDevice gpu, VkDevice device,
                                 uint32_t version, const CommonInfo* info) {
    return init({instance, gpu, device}, version, info);
}

Result NVSDK_NGX_VULKAN_Init_Ext2(uint64_t, const wchar_t*, VkInstance instance, VkPhysicalDevice gpu, VkDevice device,
                                  PFN_vkGetInstanceProcAddr load_instance, PFN_vkGetDeviceProcAddr load_device,
                                  uint32_t version, const CommonInfo* info) {
    return init({instance, gpu, device, load_instance, load_device}, version, info);
}

// OptiScaler passes Init_ProjectID_Ext's arguments here, which puts function addresses in the last two.
Result NVSDK_NGX_VULKAN_Init_ProjectID(const char*, int32_t, const char*, const wchar_t*, VkInstance instance,
                                       VkPhysicalDevice gpu, VkDevice device, uint32_t version,
                                       const CommonInfo* info) {
    const bool plausible = version >= oldest_api_version && version <= last_plausible_version;
    return init({instance, gpu, device}, version, plausible ? info : nullptr);
}

Result NVSDK_NGX_VULKAN_Init_ProjectID_Ext(const char*, int32_t, const char*, const wchar_t*, VkInstance instance,
                                           VkPhysicalDevice gpu, VkDevice device,
                                           PFN_vkGetInstanceProcAddr load_instance, PFN_vkGetDeviceProcAddr load_device,
                                           uint32_t version, const CommonInfo* info) {
    return init({instance, gpu, device, load_instance, load_device}, version, info);
}

Result NVSDK_NGX_VULKAN_Shutdown() {
    return calls::shutdown({Api::vulkan});
}

Result NVSDK_NGX_VULKAN_Shutdown1(VkDevice device) {
    return calls::shutdown({Api::vulkan, device});
}

Result NVSDK_NGX_VULKAN_GetParameters(Parameters** parameters) {
    return calls::get_parameters(Api::vulkan, parameters);
}

Result NVSDK_NGX_VULKAN_AllocateParameters(Parameters** parameters) {
    return calls::allocate_parameters(parameters);
}

Result NVSDK_NGX_VULKAN_GetCapabilityParameters(Parameters** parameters) {
    return calls::get_capability_parameters(Api::vulkan, parameters);
}

Result NVSDK_NGX_VULKAN_DestroyParameters(Parameters* parameters) {
    return calls::destroy_parameters(parameters);
}

Result NVSDK_NGX_VULKAN_GetScratchBufferSize(Feature feature, const Parameters*, size_t* bytes) {
    return calls::get_scratch_buffer_size(feature, bytes);
}

// Creation records nothing: uploads go into the first evaluation's commands.
Result NVSDK_NGX_VULKAN_CreateFeature(VkCommandBuffer, Feature feature, Parameters* parameters, Handle** handle) {
    return calls::create_feature({Api::vulkan}, feature, parameters, handle);
}

Result NVSDK_NGX_VULKAN_CreateFeature1(VkDevice device, VkCommandBuffer, Feature feature, Parameters* parameters,
                                       Handle** handle) {
    return calls::create_feature({Api::vulkan, device}, feature, parameters, handle);
}

Result NVSDK_NGX_VULKAN_EvaluateFeature(VkCommandBuffer cmd, const Handle* handle, const Parameters* parameters,
                                        void*) {
    return calls::evaluate_feature(Api::vulkan, cmd, handle, parameters, describe_images);
}

Result NVSDK_NGX_VULKAN_ReleaseFeature(Handle* handle) {
    return calls::release_feature(handle);
}

Result NVSDK_NGX_VULKAN_GetFeatureRequirements(VkInstance instance, VkPhysicalDevice gpu, const Discovery* discovery,
                                               Requirement* requirement) {
    return guarded("GetFeatureRequirements", [&] {
        write_requirement(discovery, requirement);
        requirement->unsupported = unsupported::adapter;  // stays if the question itself fails
        if (interop::vulkan::is_usable(instance, gpu)) requirement->unsupported = 0;
    });
}

Result NVSDK_NGX_VULKAN_GetFeatureInstanceExtensionRequirements(const Discovery* discovery, uint32_t* count,
                                                                VkExtensionProperties** array) {
    static VkExtensionProperties none{};
    return list_extensions("GetFeatureInstanceExtensionRequirements", discovery, count, array,
                           [] { return std::span(&none, 0); });
}

Result NVSDK_NGX_VULKAN_GetFeatureDeviceExtensionRequirements(VkInstance instance, VkPhysicalDevice gpu,
                                                              const Discovery* discovery, uint32_t* count,
                                                              VkExtensionProperties** array) {
    return list_extensions("GetFeatureDeviceExtensionRequirements", discovery, count, array,
                           [&] { return wanted_device_extensions(instance, gpu); });
}

// This older query names no GPU, so it can ask for nothing that one might lack.
Result NVSDK_NGX_VULKAN_RequiredExtensions(uint32_t* instance_count, const char*** instance_names,
                                           uint32_t* device_count, const char*** device_names) {
    static const char* none = nullptr;
    return guarded("RequiredExtensions", [&] {
        cleared(instance_count);
        cleared(device_count);
        if (instance_names) *instance_names = &none;
        if (device_names) *device_names = &none;
    });
}

}  // extern "C"
