// The jitter that d4r's networks were trained with, for hosts that ask for one.
#pragma once

#include <array>
#include <cstdint>

namespace d4r {

/// Point `index` of the Halton (2, 3) sequence, centred on 0.
[[nodiscard]] constexpr std::array<float, 2> halton_jitter(uint32_t index) {
    const auto radical_inverse = [](uint64_t number, uint32_t base) {
        float result = 0;
        for (float weight = 1; number != 0; number /= base) {
            weight /= static_cast<float>(base);
            result += weight * static_cast<float>(number % base);
        }
        return result;
    };
    return {radical_inverse(uint64_t{index} + 1, 2) - 0.5F, radical_inverse(uint64_t{index} + 1, 3) - 0.5F};
}

}  // namespace d4r
