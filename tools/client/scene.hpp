// The built-in scene: a walk down a sunny street behind a rolling ball, ray-cast on the CPU.
#pragma once

#include <cstdint>

#include "tools/client/frame.hpp"

namespace d4r::client {

struct SceneDesc {
    Size render;
    Size output;
    bool hdr = true;  ///< linear colour; else tone-mapped and sRGB-encoded
    bool depth_inverted = true;
    bool still = false;  ///< only the jitter changes
};

/// Frame `index` at 60 Hz, with one jittered sample per pixel. Frame 0 asks for a reset.
[[nodiscard]] Frame render_scene(const SceneDesc& scene, uint32_t index);
/// The same frame at the output size, without jitter: RGB, the mean of `samples` tone-mapped samples per pixel.
[[nodiscard]] Image render_scene_reference(const SceneDesc& scene, uint32_t index, uint32_t samples = 24);

}  // namespace d4r::client
