// The numbers and structures that cross the NGX ABI, for any graphics API. Layouts are those of x86-64.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace d4r::ngx {

inline constexpr uint32_t oldest_api_version = 0x13;
inline constexpr uint32_t logging_api_version = 0x14;  ///< the first whose CommonInfo has the logging members
inline constexpr uint32_t api_version = 0x15;

enum class Result : uint32_t {
    success = 1,
    fail = 0xBAD00000,
    feature_not_supported,
    platform_error,
    feature_already_exists,
    feature_not_found,
    invalid_parameter,
    scratch_buffer_too_small,
    not_initialized,
    unsupported_input_format,
    rw_flag_missing,
    missing_input,
    unable_to_initialize_feature,
    out_of_date,
    out_of_gpu_memory,
    unsupported_format,
    unable_to_write_to_app_data_path,
    unsupported_parameter,
    denied,
    not_implemented,
};

[[nodiscard]] constexpr bool failed(Result result) {
    return (static_cast<uint32_t>(result) & 0xFFF00000U) == static_cast<uint32_t>(Result::fail);
}

[[nodiscard]] constexpr std::string_view name(Result result) {
    switch (result) {
    case Result::success: return "Success";
    case Result::fail: return "Fail";
    case Result::feature_not_supported: return "FeatureNotSupported";
    case Result::platform_error: return "PlatformError";
    case Result::feature_already_exists: return "FeatureAlreadyExists";
    case Result::feature_not_found: return "FeatureNotFound";
    case Result::invalid_parameter: return "InvalidParameter";
    case Result::scratch_buffer_too_small: return "ScratchBufferTooSmall";
    case Result::not_initialized: return "NotInitialized";
    case Result::unsupported_input_format: return "UnsupportedInputFormat";
    case Result::rw_flag_missing: return "RWFlagMissing";
    case Result::missing_input: return "MissingInput";
    case Result::unable_to_initialize_feature: return "UnableToInitializeFeature";
    case Result::out_of_date: return "OutOfDate";
    case Result::out_of_gpu_memory: return "OutOfGPUMemory";
    case Result::unsupported_format: return "UnsupportedFormat";
    case Result::unable_to_write_to_app_data_path: return "UnableToWriteToAppDataPath";
    case Result::unsupported_parameter: return "UnsupportedParameter";
    case Result::denied: return "Denied";
    case Result::not_implemented: return "NotImplemented";
    }
    return "unknown result";
}

enum class Feature : uint32_t { super_sampling = 1, frame_generation = 11, ray_reconstruction = 13 };

/// Values of key::quality.
enum class Quality : int32_t { performance, balanced, quality, ultra_performance, ultra_quality, dlaa };

/// Bits of key::create_flags.
namespace create_flag {
inline constexpr uint32_t hdr = 1;
inline constexpr uint32_t motion_at_render_size = 2;
inline constexpr uint32_t motion_jittered = 4;
inline constexpr uint32_t depth_inverted = 8;
inline constexpr uint32_t sharpening = 32;  ///< deprecated by NGX, and ignored
inline constexpr uint32_t auto_exposure = 64;
inline constexpr uint32_t upscale_alpha = 128;
}  // namespace create_flag

/// Bits of Requirement::unsupported.
namespace unsupported {
inline constexpr uint32_t driver = 2;
inline constexpr uint32_t adapter = 4;
inline constexpr uint32_t not_implemented = 16;
}  // namespace unsupported

enum class LogLevel : int32_t { off, on, verbose };
using LogCallback = void (*)(const char* message, LogLevel level, Feature source);

struct Handle {
    uint32_t id = 0;
};

struct CommonInfo {
    const wchar_t* const* search_paths = nullptr;
    uint32_t search_path_count = 0;
    void* internal = nullptr;
    LogCallback log = nullptr;
    LogLevel log_level = LogLevel::off;
    bool log_exclusive = false;  ///< the callback replaces every other log
};

struct Identifier {
    enum class Kind : uint32_t { application, project };
    Kind kind = Kind::application;
    uint64_t id = 0;  ///< for a project, the address of its id's text
    int32_t engine = 0;
    const char* engine_version = nullptr;
};

struct Discovery {
    uint32_t version = api_version;
    Feature feature = Feature::super_sampling;
    Identifier identifier;
    const wchar_t* data_path = nullptr;
    const CommonInfo* info = nullptr;
};

struct Requirement {
    uint32_t unsupported = 0;
    uint32_t min_architecture = 0;
    char min_os_version[255] = {};
};

static_assert(sizeof(CommonInfo) == 40 && offsetof(CommonInfo, log) == 24 && offsetof(CommonInfo, log_exclusive) == 36);
static_assert(sizeof(Discovery) == 56 && offsetof(Discovery, data_path) == 40);
static_assert(sizeof(Requirement) == 264);

}  // namespace d4r::ngx
