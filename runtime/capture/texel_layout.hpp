// The formats in which a capture stores texels, bit by bit.
#pragma once

#include <span>

#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

/// In the order of the constants in shaders/capture/interface.h.
enum class Encoding : uint32_t { unorm, snorm, srgb, real };

struct TexelLayout {
    VkFormat format;
    uint32_t bytes;
    Encoding encoding;                  ///< a real has 10, 11, 16 or 32 bits
    std::array<uint32_t, 4> bits;       ///< of R, G, B and A; 0 for a channel that is missing
    std::array<uint32_t, 4> first_bit;  ///< in a little-endian texel

    [[nodiscard]] uint64_t bytes_of(VkExtent2D size) const { return uint64_t{size.width} * size.height * bytes; }
    /// One channel as a number, with sRGB left encoded. A missing channel is 0.
    [[nodiscard]] float decode(std::span<const std::byte> texel, size_t channel) const;
};

/// Null for a format that a capture does not store.
[[nodiscard]] const TexelLayout* texel_layout(VkFormat format);

/// The game's format where possible, else one that holds exactly what a shader reads from it.
[[nodiscard]] const TexelLayout& stored_layout(VkFormat given, Role role);

}  // namespace d4r::runtime::capture
