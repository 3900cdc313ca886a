// The bits of f16 numbers, as weight buffers hold them.
#pragma once

#include <bit>
#include <cstdint>

namespace d4r::engine {

inline constexpr float max_half = 65504;

[[nodiscard]] constexpr uint32_t pair(uint16_t low, uint16_t high) {
    return low | uint32_t{high} << 16;
}

/// To the bits of an f32, exact for every finite half. Subnormals are scaled as integers: a game may have set the CPU
/// to flush them.
[[nodiscard]] constexpr uint32_t widen(uint16_t half) {
    const uint32_t magnitude = half & 0x7FFFU;
    const uint32_t sign = (half & 0x8000U) << 16;
    if (magnitude < 0x400) {
        return sign | std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    }
    return sign | ((magnitude << 13) + ((127 - 15) << 23));
}

[[nodiscard]] constexpr float half_value(uint16_t half) {
    return std::bit_cast<float>(widen(half));
}

[[nodiscard]] inline uint16_t nearest_half(float value) {
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

}  // namespace d4r::engine
