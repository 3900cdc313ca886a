// The files that came with this program.
#pragma once

#include <string_view>

#include "tools/install/disk.hpp"

namespace d4r::install {

inline constexpr std::string_view layer_library = "libVkLayer_d4r.so";
inline constexpr std::string_view layer_manifest = "d4r_layer.json";

/// From this program's folder.
[[nodiscard]] fs::path payload_place(std::string_view name);
/// A library, names::settings, or a file of the layer. Throws when it is missing.
[[nodiscard]] Bytes read_payload(std::string_view name);

}  // namespace d4r::install
