// f16 numbers on the CPU.
#pragma once

#include <bit>
#include <cstdint>

namespace d4r::test {

[[nodiscard]] inline uint16_t to_half(float value) {
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

[[nodiscard]] inline float from_half(uint16_t bits) {
    return static_cast<float>(std::bit_cast<_Float16>(bits));
}

[[nodiscard]] inline float round_to_half(float value) {
    return from_half(to_half(value));
}

}  // namespace d4r::test
