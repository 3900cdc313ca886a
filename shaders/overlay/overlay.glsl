// What the passes after the reconstruction have in common. The kernel has declared `frame`.

#include "stages/output.glsl"

layout(local_size_x = OVERLAY_GROUP, local_size_y = OVERLAY_GROUP) in;
layout(set = 0, binding = OVERLAY_BIND_EXPOSURE) uniform FrameExposure { Exposure exposure; };

bool has(uint flag) { return (frame.flags & flag) != 0; }

// An HDR picture has the game's exposure and tone mapping still before it, so white is what they expose to 1.
vec3 in_game_units(vec3 perceptual) {
    return has(FLAG_HDR) ? min(perceptual * perceptual * exposure.correction / exposure.blend, frame.output_limit) : perceptual;
}
