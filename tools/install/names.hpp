// The names of what d4r puts into a game's folder. Later releases must still recognise them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace d4r::install::names {

inline constexpr std::array<std::string_view, 2> cores{"_nvngx.dll", "nvngx.dll"};
inline constexpr std::string_view snippet = "nvngx_dlss.dll";
inline constexpr std::string_view native_library = "libnvidia-ngx.so.1";
inline constexpr std::string_view ffx_d3d12 = "amd_fidelityfx_dx12.dll";
inline constexpr std::string_view ffx_vulkan = "amd_fidelityfx_vk.dll";
inline constexpr std::string_view ffx_native = "libamd_fidelityfx_vk.so";

enum class Upscaler : uint8_t { fsr, xess, dlss };

struct Library {
    std::string_view name;
    Upscaler upscaler;
    std::string_view ours = name;  ///< the file that takes its place
};

// AMD's loader cannot stand in front of our upscaler, so both are replaced.
inline constexpr Library libraries[]{
    {cores[0], Upscaler::dlss},
    {cores[1], Upscaler::dlss},
    {snippet, Upscaler::dlss},
    {native_library, Upscaler::dlss},
    {ffx_d3d12, Upscaler::fsr},
    {"amd_fidelityfx_loader_dx12.dll", Upscaler::fsr, ffx_d3d12},
    {"amd_fidelityfx_upscaler_dx12.dll", Upscaler::fsr, ffx_d3d12},
    {ffx_vulkan, Upscaler::fsr},
    {"amd_fidelityfx_loader_vk.dll", Upscaler::fsr, ffx_vulkan},
    {"amd_fidelityfx_upscaler_vk.dll", Upscaler::fsr, ffx_vulkan},
    {ffx_native, Upscaler::fsr},
    {"libamd_fidelityfx_loader_vk.so", Upscaler::fsr, ffx_native},
    {"libamd_fidelityfx_upscaler_vk.so", Upscaler::fsr, ffx_native},
    {"libxess.dll", Upscaler::xess},
    {"libxess_dx11.dll", Upscaler::xess},
    {"libxess.so", Upscaler::xess},
};

/// Of a name in lower case. Null if no library of ours can have it.
[[nodiscard]] constexpr const Library* find_library(std::string_view name) {
    const Library* found = std::ranges::find(libraries, name, &Library::name);
    return found == std::end(libraries) ? nullptr : found;
}

/// A folder of its own, so that the library path brings in none of the game's libraries.
inline constexpr std::string_view native_folder = "d4r-lib";
inline constexpr std::string_view record = "d4r-install.json";
inline constexpr std::string_view settings = "d4r.ini";
inline constexpr std::string_view original_suffix = ".d4r-original";
/// A library that finds this file beside itself writes to it, and keeps its status there too.
inline constexpr std::string_view log = "d4r.log";
inline constexpr std::string_view older_log = "d4r.1.log";

}  // namespace d4r::install::names
