#version 450
// Repeats the right and bottom edges of what a frame leaves for the next, where its picture does not fill the images.

#include "stages/interface.h"

layout(local_size_x = 2, local_size_y = APRON) in;
layout(push_constant) uniform Push { StageConstants frame; };
layout(set = 0, binding = BIND_NEW_HISTORY, rgba16) uniform image2D history;
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) uniform image2D guide;
layout(set = 0, binding = BIND_NEW_STATE, STATE_FORMAT) uniform image2D state;
layout(set = 0, binding = BIND_NEW_ALPHA, r16) uniform image2D alpha;

// x runs along an edge, and y away from it. The right edge, which is z = 0, takes the corner too.
bool find_texel(ivec2 picture, ivec2 image, out ivec2 texel) {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    const bool is_right = gl_WorkGroupID.z == 0;
    texel = is_right ? ivec2(picture.x + at.y, at.x) : ivec2(at.x, picture.y + at.y);
    return all(lessThan(texel, image)) && (is_right || at.x < picture.x);
}

void main() {
    const ivec2 pixels = frame.output_size;
    const ivec2 quads = (pixels + 1) / 2;
    ivec2 texel;
    if (find_texel(pixels, imageSize(history), texel)) imageStore(history, texel, imageLoad(history, min(texel, pixels - 1)));
    if (find_texel(pixels, imageSize(alpha), texel)) imageStore(alpha, texel, imageLoad(alpha, min(texel, pixels - 1)));
    if (find_texel(quads, imageSize(guide), texel)) imageStore(guide, texel, imageLoad(guide, min(texel, quads - 1)));
    if (find_texel(quads, imageSize(state), texel)) imageStore(state, texel, imageLoad(state, min(texel, quads - 1)));
}
