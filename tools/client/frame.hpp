// What a game hands to an upscaler.
#pragma once

#include <cstdint>
#include <optional>

#include "common/jitter.hpp"
#include "tools/client/image.hpp"

namespace d4r::client {

/// The numbers that go with a frame's images.
struct FrameValues {
    Jitter jitter{};
    bool reset = false;
    std::array<float, 2> motion_scale{1, 1};            ///< from the motion image's values to its own pixels
    std::optional<float> pre_exposure, exposure_scale;  ///< empty: the game does not state it
    std::optional<float> fixed_exposure, sharpness;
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

/// As Unreal gives a frame to XeSS: no depth, and at each output pixel the motion of the nearest surface around it.
[[nodiscard]] Frame without_depth(Frame frame, Size output, bool depth_inverted);

/// The length of the jitter cycle that NGX recommends: 8 times the ratio squared.
[[nodiscard]] uint32_t jitter_phases(Size render, Size output);

}  // namespace d4r::client
