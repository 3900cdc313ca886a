// What a game hands to an upscaler.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/client/image.hpp"

namespace d4r::client {

/// The numbers that go with a frame's images.
struct FrameValues {
    Jitter jitter{};
    bool reset = false;
    std::array<float, 2> motion_scale{1, 1};            ///< from the motion image's values to its own pixels
    std::optional<float> pre_exposure, exposure_scale;  ///< empty: the game does not state it
};

/// The images have the render size, but for the exposure and for motion at the output size.
struct Frame {
    Image colour;  ///< RGB or RGBA
    Image depth;   ///< hardware depth
    Image motion;  ///< from here to the previous frame's position
    Image mask;    ///< 1 favours this frame over the history; may be empty
    Image exposure{{1, 1}, 1, 1};
    FrameValues values;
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
