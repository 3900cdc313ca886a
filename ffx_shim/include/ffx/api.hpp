// The part of the FidelityFX API that upscaling uses, on x86-64. docs/ffx.md says what d4r makes of it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>

namespace d4r::ffx {

enum class Result : uint32_t { ok, error, unknown_descriptor, runtime_error, no_provider, no_memory, null_parameter };

namespace type {
inline constexpr uint64_t messages_old = 1;
inline constexpr uint64_t d3d12 = 2;
inline constexpr uint64_t vulkan = 3;  ///< beside a Direct3D 12 link, it is that device's allocator
inline constexpr uint64_t versions = 4;
inline constexpr uint64_t version_override = 5;
inline constexpr uint64_t provider = 6;
inline constexpr uint64_t messages = 7;
inline constexpr uint64_t vulkan_new = 0x1000003;
inline constexpr uint64_t create = 0x10000;
inline constexpr uint64_t upscale = 0x10001;
inline constexpr uint64_t ratio = 0x10002;
inline constexpr uint64_t render_size = 0x10003;
inline constexpr uint64_t phases = 0x10004;
inline constexpr uint64_t jitter = 0x10005;
inline constexpr uint64_t make_mask = 0x10006;
inline constexpr uint64_t key_value = 0x10007;
inline constexpr uint64_t memory = 0x10008;
inline constexpr uint64_t memory_ahead = 0x10009;
inline constexpr uint64_t inputs = 0x1000A;
inline constexpr uint64_t create_frame_generation = 0x20001;

/// 0 for what all effects have, and `create` for upscaling.
[[nodiscard]] constexpr uint64_t effect(uint64_t type) {
    return type & 0xFF0000;
}
}  // namespace type

namespace flag {
inline constexpr uint32_t hdr = 1;
inline constexpr uint32_t motion_at_output_size = 2;
inline constexpr uint32_t motion_jittered = 4;
inline constexpr uint32_t depth_inverted = 8;
inline constexpr uint32_t auto_exposure = 32;
inline constexpr uint32_t non_linear = 256;
}  // namespace flag

namespace mask_flag {
inline constexpr uint32_t tone_map = 1;
inline constexpr uint32_t inverse_tone_map = 2;
inline constexpr uint32_t threshold = 4;
inline constexpr uint32_t largest_channel = 8;
}  // namespace mask_flag

namespace state {
inline constexpr uint32_t common = 1;
inline constexpr uint32_t storage = 2;
inline constexpr uint32_t compute_read = 4;
inline constexpr uint32_t pixel_read = 8;
inline constexpr uint32_t copy_source = 16;
inline constexpr uint32_t copy_target = 32;
inline constexpr uint32_t generic_read = compute_read | copy_source;
inline constexpr uint32_t present = 128;
inline constexpr uint32_t render_target = 256;
inline constexpr uint32_t depth_target = 512;
}  // namespace state

namespace usage {
inline constexpr uint32_t storage = 2;
inline constexpr uint32_t depth = 4;
inline constexpr uint32_t stencil = 32;
}  // namespace usage

/// A format's number, and the usage with which it means this VkFormat.
struct Format {
    uint32_t number;
    VkFormat vulkan;
    uint32_t usage = 0;
};

/// The typed ones come before the typeless.
inline constexpr Format formats[]{
    {3, VK_FORMAT_R32G32B32A32_SFLOAT},
    {4, VK_FORMAT_R16G16B16A16_SFLOAT},
    {5, VK_FORMAT_R32G32B32_SFLOAT},
    {6, VK_FORMAT_R32G32_SFLOAT},
    {10, VK_FORMAT_R8G8B8A8_UNORM},
    {11, VK_FORMAT_R8G8B8A8_SNORM},
    {12, VK_FORMAT_R8G8B8A8_SRGB},
    {14, VK_FORMAT_B8G8R8A8_UNORM},
    {15, VK_FORMAT_B8G8R8A8_SRGB},
    {16, VK_FORMAT_B10G11R11_UFLOAT_PACK32},
    {17, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
    {18, VK_FORMAT_R16G16_SFLOAT},
    {21, VK_FORMAT_R16_SFLOAT},
    {23, VK_FORMAT_R16_UNORM},
    {24, VK_FORMAT_R16_SNORM},
    {25, VK_FORMAT_R8_UNORM},
    {26, VK_FORMAT_R8G8_UNORM},
    {28, VK_FORMAT_R32_SFLOAT},
    {29, VK_FORMAT_E5B9G9R9_UFLOAT_PACK32},
    {28, VK_FORMAT_D32_SFLOAT, usage::depth},
    {8, VK_FORMAT_X8_D24_UNORM_PACK32, usage::depth},
    {23, VK_FORMAT_D16_UNORM, usage::depth},
    {28, VK_FORMAT_D32_SFLOAT_S8_UINT, usage::depth | usage::stencil},
    {8, VK_FORMAT_D24_UNORM_S8_UINT, usage::depth | usage::stencil},
    {23, VK_FORMAT_D16_UNORM_S8_UINT, usage::depth | usage::stencil},
    {1, VK_FORMAT_R32G32B32A32_SFLOAT},
    {9, VK_FORMAT_R8G8B8A8_UNORM},
    {13, VK_FORMAT_B8G8R8A8_UNORM},
    {30, VK_FORMAT_R16G16B16A16_SFLOAT},
    {31, VK_FORMAT_R32G32_SFLOAT},
    {32, VK_FORMAT_A2B10G10R10_UNORM_PACK32},
    {33, VK_FORMAT_R16G16_SFLOAT},
    {34, VK_FORMAT_R16_SFLOAT},
    {35, VK_FORMAT_R8_UNORM},
    {36, VK_FORMAT_R8G8_UNORM},
    {37, VK_FORMAT_R32_SFLOAT},
    {37, VK_FORMAT_D32_SFLOAT, usage::depth},
    {37, VK_FORMAT_D32_SFLOAT_S8_UINT, usage::depth | usage::stencil},
    {34, VK_FORMAT_D16_UNORM, usage::depth},
};

struct Resource {
    static constexpr uint32_t texture_2d = 2;  ///< a kind
    static constexpr uint32_t undefined = 2;   ///< a flag: it has no layout yet

    void* handle = nullptr;
    uint32_t kind = texture_2d;
    uint32_t format = 0;
    VkExtent2D size{};
    uint32_t layers = 1, mips = 1;
    uint32_t flags = 0, usage = 0, state = 0;
};

/// 0 is an error, and 1 a warning.
using Message = void (*)(uint32_t kind, const wchar_t* text);

struct Header {
    uint64_t type = 0;
    Header* next = nullptr;
};

struct Create {
    Header header{type::create};
    uint32_t flags = 0;
    VkExtent2D max_render{}, max_output{};
    Message message = nullptr;
};

struct D3D12Link {
    Header header{type::d3d12};
    void* device = nullptr;
};

struct VulkanLink {
    Header header{type::vulkan};
    VkDevice device = VK_NULL_HANDLE;
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    PFN_vkGetDeviceProcAddr load = nullptr;
};

struct VersionOverride {
    Header header{type::version_override};
    uint64_t id = 0;
};

struct Upscale {
    Header header{type::upscale};
    void* commands = nullptr;
    Resource colour, depth, motion, exposure, reactive, composition, output;
    float jitter[2]{}, motion_scale[2]{};
    VkExtent2D render{}, output_size{};
    uint8_t sharpens = 0;
    float sharpness = 0, milliseconds = 0, pre_exposure = 0;
    uint8_t reset = 0;
    float near_plane = 0, far_plane = 0, field_of_view = 0, metres = 0;
    uint32_t flags = 0;
};

struct MakeMask {
    Header header{type::make_mask};
    void* commands = nullptr;
    Resource opaque, colour, mask;
    VkExtent2D render{};
    float scale = 1, cutoff = 0, binary_value = 1;
    uint32_t flags = 0;
};

struct KeyValue {
    Header header{type::key_value};
    uint64_t key = 0, number = 0;
    void* pointer = nullptr;
};

/// A level of 0 is silence, 1 errors, and more adds warnings.
struct OldMessages {
    Header header{type::messages_old};
    Message message = nullptr;
    uint32_t level = 0;
};

struct Messages {
    Header header{type::messages};
    uint64_t effect = 0;
    Message message = nullptr;
    uint32_t level = 0;
};

struct AskVersions {
    Header header{type::versions};
    uint64_t create_type = type::create;
    void* device = nullptr;
    uint64_t* count = nullptr;  ///< comes as the arrays' capacity
    uint64_t* ids = nullptr;
    const char** names = nullptr;
};

struct AskProvider {
    Header header{type::provider};
    uint64_t id = 0;
    const char* name = nullptr;
};

/// Modes run from 0, native size, to 4, ultra performance.
struct AskRatio {
    Header header{type::ratio};
    uint32_t mode = 0;
    float* ratio = nullptr;
};

struct AskRenderSize {
    Header header{type::render_size};
    VkExtent2D output{};
    uint32_t mode = 0;
    uint32_t* width = nullptr;
    uint32_t* height = nullptr;
};

struct AskPhases {
    Header header{type::phases};
    uint32_t render_width = 0, output_width = 0;
    int32_t* phases = nullptr;
};

struct AskJitter {
    Header header{type::jitter};
    int32_t index = 0, phases = 0;
    float* x = nullptr;
    float* y = nullptr;
};

struct Bytes {
    uint64_t total = 0, aliasable = 0;
};

struct AskMemory {
    Header header{type::memory};
    Bytes* bytes = nullptr;
};

struct AskMemoryAhead {
    Header header{type::memory_ahead};
    void* device = nullptr;
    VkExtent2D max_render{}, max_output{};
    uint32_t flags = 0;
    Bytes* bytes = nullptr;
};

/// Bits: 1 colour, 2 depth, 4 motion, 8 exposure, 16 reactive, 32 composition.
struct AskInputs {
    Header header{type::inputs};
    uint64_t required = 0, optional = 0;
};

static_assert(sizeof(Resource) == 48 && sizeof(Create) == 48 && sizeof(Upscale) == 432 &&
              offsetof(Upscale, reset) == 408 && sizeof(MakeMask) == 192 && sizeof(AskVersions) == 56 &&
              offsetof(AskMemoryAhead, bytes) == 48);

/// The descriptor that starts with this header.
template <typename Descriptor>
[[nodiscard]] Descriptor& as(Header& header) {
    return reinterpret_cast<Descriptor&>(header);
}

/// A context is named by the value that `context` points at.
struct Exports {
    Result (*create)(void** context, Header* descriptor, const void* allocator) = nullptr;
    Result (*destroy)(void** context, const void* allocator) = nullptr;
    Result (*configure)(void** context, Header* descriptor) = nullptr;
    Result (*query)(void** context, Header* descriptor) = nullptr;
    Result (*dispatch)(void** context, Header* descriptor) = nullptr;

    /// Gives the name of an export that `find` lacks, or null.
    template <typename Find>
    const char* load(const Find& find) {
        const char* missing = nullptr;
        const auto take = [&]<typename Function>(Function& function, const char* name) {
            function = reinterpret_cast<Function>(find(name));
            if (!function && !missing) missing = name;
        };
        take(create, "ffxCreateContext");
        take(destroy, "ffxDestroyContext");
        take(configure, "ffxConfigure");
        take(query, "ffxQuery");
        take(dispatch, "ffxDispatch");
        return missing;
    }
};

}  // namespace d4r::ffx
