// The names of what d4r puts into a game's folder. Later releases must still recognise them.
#pragma once

#include <array>
#include <string_view>

namespace d4r::install::names {

inline constexpr std::array<std::string_view, 2> cores{"_nvngx.dll", "nvngx.dll"};
inline constexpr std::string_view snippet = "nvngx_dlss.dll";
inline constexpr std::string_view native_library = "libnvidia-ngx.so.1";
inline constexpr std::array libraries{cores[0], cores[1], snippet, native_library};

/// A folder of its own, so that the library path brings in none of the game's libraries.
inline constexpr std::string_view native_folder = "d4r-lib";
inline constexpr std::string_view record = "d4r-install.json";
inline constexpr std::string_view settings = "d4r.ini";
inline constexpr std::string_view original_suffix = ".d4r-original";
/// A library that finds this file beside itself writes to it, and keeps its status there too.
inline constexpr std::string_view log = "d4r.log";
inline constexpr std::string_view older_log = "d4r.1.log";

}  // namespace d4r::install::names
