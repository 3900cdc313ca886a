// The Vulkan exports of NGX's core layer. Each type is that of the function NVSDK_NGX_VULKAN_<name>.
#pragma once

#include <vulkan/vulkan_core.h>

#include "ngx/parameters.hpp"
#include "ngx/types.hpp"

namespace d4r::ngx::vulkan {

/// What a resource key points at. The buffer form shares the first bytes, and no key of ours takes it.
struct Resource {
    enum class Kind : uint32_t { image, buffer };
    VkImageView view = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;
    VkImageSubresourceRange range{};
    VkFormat format = VK_FORMAT_UNDEFINED;
    uint32_t width = 0;
    uint32_t height = 0;
    Kind kind = Kind::image;
    bool writable = false;
};
static_assert(sizeof(Resource) == 56 && offsetof(Resource, format) == 36 && offsetof(Resource, kind) == 48);

using Init = Result(uint64_t application, const wchar_t* data_path, VkInstance, VkPhysicalDevice, VkDevice,
                    uint32_t version);
using Init_Ext = Result(uint64_t application, const wchar_t* data_path, VkInstance, VkPhysicalDevice, VkDevice,
                        uint32_t version, const CommonInfo*);
using Init_Ext2 = Result(uint64_t application, const wchar_t* data_path, VkInstance, VkPhysicalDevice, VkDevice,
                         PFN_vkGetInstanceProcAddr, PFN_vkGetDeviceProcAddr, uint32_t version, const CommonInfo*);
using Init_ProjectID = Result(const char* project, int32_t engine, const char* engine_version, const wchar_t* data_path,
                              VkInstance, VkPhysicalDevice, VkDevice, uint32_t version, const CommonInfo*);
using Init_ProjectID_Ext = Result(const char* project, int32_t engine, const char* engine_version,
                                  const wchar_t* data_path, VkInstance, VkPhysicalDevice, VkDevice,
                                  PFN_vkGetInstanceProcAddr, PFN_vkGetDeviceProcAddr, uint32_t version,
                                  const CommonInfo*);
using Shutdown = Result();
using Shutdown1 = Result(VkDevice);
using GetParameters = Result(Parameters**);
using AllocateParameters = Result(Parameters**);
using GetCapabilityParameters = Result(Parameters**);
using DestroyParameters = Result(Parameters*);
using GetScratchBufferSize = Result(Feature, const Parameters*, size_t*);
using CreateFeature = Result(VkCommandBuffer, Feature, Parameters*, Handle**);
using CreateFeature1 = Result(VkDevice, VkCommandBuffer, Feature, Parameters*, Handle**);
using EvaluateFeature = Result(VkCommandBuffer, const Handle*, const Parameters*, void* progress_callback);
using ReleaseFeature = Result(Handle*);
using GetFeatureRequirements = Result(VkInstance, VkPhysicalDevice, const Discovery*, Requirement*);
using GetFeatureInstanceExtensionRequirements = Result(const Discovery*, uint32_t* count, VkExtensionProperties**);
using GetFeatureDeviceExtensionRequirements = Result(VkInstance, VkPhysicalDevice, const Discovery*, uint32_t* count,
                                                     VkExtensionProperties**);
using RequiredExtensions = Result(uint32_t* instance_count, const char*** instance_names, uint32_t* device_count,
                                  const char*** device_names);

#define D4R_NGX_VULKAN_EXPORTS(X)              \
    X(Init)                                    \
    X(Init_Ext)                                \
    X(Init_Ext2)                               \
    X(Init_ProjectID)                          \
    X(Init_ProjectID_Ext)                      \
    X(Shutdown)                                \
    X(Shutdown1)                               \
    X(GetParameters)                           \
    X(AllocateParameters)                      \
    X(GetCapabilityParameters)                 \
    X(DestroyParameters)                       \
    X(GetScratchBufferSize)                    \
    X(CreateFeature)                           \
    X(CreateFeature1)                          \
    X(EvaluateFeature)                         \
    X(ReleaseFeature)                          \
    X(GetFeatureRequirements)                  \
    X(GetFeatureInstanceExtensionRequirements) \
    X(GetFeatureDeviceExtensionRequirements)   \
    X(RequiredExtensions)

/// A host's view of a loaded library.
struct Exports {
#define D4R_MEMBER(name) vulkan::name* name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    D4R_NGX_VULKAN_EXPORTS(D4R_MEMBER)
#undef D4R_MEMBER

    /// `find` turns a symbol's name into its address, as dlsym does. Returns the first name not found, or null.
    template <typename Find>
    const char* load(const Find& find) {
#define D4R_LOAD(name)                                                        \
    name = reinterpret_cast<decltype(name)>(find("NVSDK_NGX_VULKAN_" #name)); \
    if (!(name)) return "NVSDK_NGX_VULKAN_" #name;
        D4R_NGX_VULKAN_EXPORTS(D4R_LOAD)
#undef D4R_LOAD
        return nullptr;
    }
};

}  // namespace d4r::ngx::vulkan
