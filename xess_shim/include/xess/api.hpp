// XeSS Super Resolution's interface, on x86-64. docs/xess.md says what d4r makes of it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/extension.hpp"

namespace d4r::xess {

enum class Result : int32_t {
    success = 0,
    unsupported_device = -1,
    uninitialised = -3,
    invalid_argument = -4,
    out_of_memory = -5,
    device = -6,
    not_implemented = -7,
    invalid_context = -8,
    unsupported = -10,
    wrong_order = -12,
    unknown = -1000,
};

enum class Quality : int32_t {
    ultra_performance = 100,
    performance,
    balanced,
    quality,
    ultra_quality,
    ultra_quality_plus,
    native
};

namespace flag {
inline constexpr uint32_t motion_at_output_size = 1;
inline constexpr uint32_t depth_inverted = 2;
inline constexpr uint32_t exposure_texture = 4;
inline constexpr uint32_t mask = 8;
inline constexpr uint32_t motion_in_ndc = 16;
inline constexpr uint32_t ldr = 64;
inline constexpr uint32_t motion_jittered = 128;
inline constexpr uint32_t auto_exposure = 256;
}  // namespace flag

/// Levels run from 0, debug, to 3, error.
using LogCallback = void (*)(const char* text, int32_t level);
using Handle = void*;

struct Version {
    uint16_t major = 0, minor = 0, patch = 0, reserved = 0;
};

struct Properties {
    uint32_t descriptors = 0;
    uint64_t buffer_heap_bytes = 0, texture_heap_bytes = 0;
};

/// All that Direct3D 11 gives.
struct Init {
    VkExtent2D output{};
    Quality quality = Quality::performance;
    uint32_t flags = 0;
};

/// Direct3D 12 and Vulkan add node masks, heaps and a pipeline cache, none of which d4r uses.
struct WideInit {
    Init init;
    std::array<uint64_t, 6> rest{};
};

struct View {
    VkImageView view = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;
    VkImageSubresourceRange range{};
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkExtent2D size{};
};

struct Values {
    std::array<float, 2> jitter{};
    float exposure = 1;
    uint32_t reset = 0;
    VkExtent2D render{};
    VkOffset2D colour_base{}, motion_base{}, depth_base{}, mask_base{}, reserved{}, output_base{};
};

/// `Image` is a View, or a pointer to a Direct3D resource. Direct3D 12 adds a descriptor heap, which d4r does not use.
template <typename Image>
struct Execute {
    Image colour{}, motion{}, depth{}, exposure{}, mask{}, output{};
    Values values;
};

static_assert(sizeof(Properties) == 24 && sizeof(Init) == 16 && sizeof(WideInit) == 64 && sizeof(View) == 48 &&
              sizeof(Execute<void*>) == 120 && sizeof(Execute<View>) == 360);

// Each is X(name after "xess", arguments...).
#define D4R_XESS_COMMON(X)                                                                                  \
    X(GetVersion, Version*)                                                                                 \
    X(GetIntelXeFXVersion, Handle, Version*)                                                                \
    X(GetProperties, Handle, const VkExtent2D*, Properties*)                                                \
    X(GetInputResolution, Handle, const VkExtent2D*, Quality, VkExtent2D*)                                  \
    X(GetOptimalInputResolution, Handle, const VkExtent2D*, Quality, VkExtent2D*, VkExtent2D*, VkExtent2D*) \
    X(SetJitterScale, Handle, float, float)                                                                 \
    X(GetJitterScale, Handle, float*, float*)                                                               \
    X(SetVelocityScale, Handle, float, float)                                                               \
    X(GetVelocityScale, Handle, float*, float*)                                                             \
    X(SetExposureMultiplier, Handle, float)                                                                 \
    X(GetExposureMultiplier, Handle, float*)                                                                \
    X(SetMaxResponsiveMaskValue, Handle, float)                                                             \
    X(GetMaxResponsiveMaskValue, Handle, float*)                                                            \
    X(SetLoggingCallback, Handle, int32_t, LogCallback)                                                     \
    X(DestroyContext, Handle)                                                                               \
    X(SelectNetworkModel, Handle, int32_t)                                                                  \
    X(StartDump, Handle, const void*)                                                                       \
    X(IsOptimalDriver, Handle)                                                                              \
    X(ForceLegacyScaleFactors, Handle, uint8_t)                                                             \
    X(GetPipelineBuildStatus, Handle)                                                                       \
    X(GetProfilingData, Handle, void**)                                                                     \
    X(D4RExchange, Handle, Extension*)

#define D4R_XESS_VULKAN(X)                                                                         \
    X(VKGetRequiredInstanceExtensions, uint32_t*, const char* const**, uint32_t*)                  \
    X(VKGetRequiredDeviceExtensions, VkInstance, VkPhysicalDevice, uint32_t*, const char* const**) \
    X(VKGetRequiredDeviceFeatures, VkInstance, VkPhysicalDevice, void**)                           \
    X(VKCreateContext, VkInstance, VkPhysicalDevice, VkDevice, Handle*)                            \
    X(VKBuildPipelines, Handle, VkPipelineCache, uint8_t, uint32_t)                                \
    X(VKInit, Handle, const WideInit*)                                                             \
    X(VKGetInitParams, Handle, WideInit*)                                                          \
    X(VKExecute, Handle, VkCommandBuffer, const Execute<View>*)                                    \
    X(VKGetResourcesToDump, Handle, void**)

#define D4R_XESS_D3D12(X)                                    \
    X(D3D12CreateContext, void*, Handle*)                    \
    X(D3D12BuildPipelines, Handle, void*, uint8_t, uint32_t) \
    X(D3D12Init, Handle, const WideInit*)                    \
    X(D3D12GetInitParams, Handle, WideInit*)                 \
    X(D3D12Execute, Handle, void*, const Execute<void*>*)    \
    X(D3D12GetProfilingData, Handle, void**)                 \
    X(D3D12GetResourcesToDump, Handle, void**)

#define D4R_XESS_D3D11(X)                 \
    X(D3D11CreateContext, void*, Handle*) \
    X(D3D11Init, Handle, const Init*)     \
    X(D3D11GetInitParams, Handle, Init*)  \
    X(D3D11Execute, Handle, const Execute<void*>*)

/// These are in Intel's library but in none of its headers.
#define D4R_XESS_UNLISTED(X) \
    X(AILGetDecision)        \
    X(AILGetVersion)         \
    X(VKAILGetDecision)      \
    X(SetContextParameterF)  \
    X(GetContextParameterP)  \
    X(TrinityCreateContext)  \
    X(TrinityGetRequiredInstanceExtensions) X(TrinityGetRequiredDeviceExtensions) X(TrinityGetRequiredDeviceFeatures)

/// Those that a library lacks are null.
struct Exports {
#define D4R_MEMBER(name, ...) Result (*name)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
    D4R_XESS_COMMON(D4R_MEMBER)
    D4R_XESS_VULKAN(D4R_MEMBER)
    D4R_XESS_D3D12(D4R_MEMBER)
    D4R_XESS_D3D11(D4R_MEMBER)
#undef D4R_MEMBER

    /// Gives the name of a common export that `find` lacks, or null.
    template <typename Find>
    const char* load(const Find& find) {
        const char* missing = nullptr;
#define D4R_LOAD(name, ...) \
    name = reinterpret_cast<decltype(name)>(find("xess" #name));  // NOLINT(bugprone-macro-parentheses)
#define D4R_REQUIRE(name, ...) \
    if (!(name) && !missing) missing = "xess" #name;
        D4R_XESS_COMMON(D4R_LOAD)
        D4R_XESS_VULKAN(D4R_LOAD)
        D4R_XESS_D3D12(D4R_LOAD)
        D4R_XESS_D3D11(D4R_LOAD)
        D4R_XESS_COMMON(D4R_REQUIRE)
#undef D4R_REQUIRE
#undef D4R_LOAD
        return missing;
    }
};

}  // namespace d4r::xess
