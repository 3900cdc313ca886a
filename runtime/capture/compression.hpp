// An image's texels as they lie in the file: one zstd frame of its byte planes.
#pragma once

#include <span>
#include <string_view>

#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

[[nodiscard]] std::string compress(std::span<const std::byte> texels, uint32_t texel_bytes);

/// Throws FormatError unless the frame is whole and holds exactly `bytes`.
[[nodiscard]] Texels decompress(std::string_view stored, uint64_t bytes, uint32_t texel_bytes);

}  // namespace d4r::runtime::capture
