// What a game hands to an upscaler.
#pragma once

#include <cstdint>

#include "tools/client/image.hpp"

namespace d4r::client {

/// All three images have the render size.
struct Frame {
    Image colour;  ///< RGB
    Image depth;   ///< hardware depth
    Image motion;  ///< render pixels, from here to the previous frame's position, jitter excluded
    Jitter jitter{};
    bool reset = false;
};

inline constexpr uint32_t min_output_length = 32;
inline constexpr uint32_t max_output_length = 8192;

/// Throws Error unless the library can upscale `render` to `output`. Call it before allocating anything that large.
void check_sizes(Size render, Size output);

/// Point `index` of the Halton (2, 3) sequence, centred on 0.
[[nodiscard]] Jitter halton_jitter(uint32_t index);
/// The length of the jitter cycle that NGX recommends: 8 times the ratio squared.
[[nodiscard]] uint32_t jitter_phases(Size render, Size output);

}  // namespace d4r::client
