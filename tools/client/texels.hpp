// Texture formats that every graphics API has, and their bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tools/client/image.hpp"

namespace d4r::client {

enum class Format : uint8_t { rgba16f, rg16f, r32f };

/// Tightly packed rows, top row first.
using Texels = std::vector<std::byte>;

[[nodiscard]] size_t texel_bytes(Format format);
/// Channels that the image lacks become 1. Finite values stay finite.
[[nodiscard]] Texels pack(const Image& image, Format format);
/// An image with all of the format's channels.
[[nodiscard]] Image unpack(std::span<const std::byte> texels, Size size, Format format);

}  // namespace d4r::client
