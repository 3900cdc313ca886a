#version 450
// Preset M's reconstruction. It makes the input stage's features again, and runs the layers `fuse` and `head` on them
// and on the transformer's tokens.

#include "stages/stage.glsl"
#include "stages/layers.glsl"
#include "stages/window.glsl"
#include "stages/features.glsl"

const bool HOLDS_READS_BACK = false;
#include "stages/full_blend.glsl"

layout(set = 0, binding = BIND_RESULT) restrict readonly buffer Result { uvec4 result[]; };

// Each layer's result takes the place of its source. The tile is free afterwards.
uvec4[FINE_CONTROLS / GROUP] run_head(uvec4 token[2], uvec4 features[FEATURES / GROUP]) {
    const Layer fuse = Layer(WIDE_TOKEN_CHANNELS + 4 * FEATURES, TOKEN_CHUNK, FUSED_CHANNELS, true, HIDDEN_WEIGHTS, 0, 0);
    accumulate_groups(fuse, 0, token[0], token[1]);
    accumulate_groups(fuse, 1, features[0], features[1]);
    accumulate_groups(fuse, 2, features[2], features[3]);
    barrier();
    finish(fuse);
    const Layer head = Layer(FUSED_CHANNELS, FUSED_CHANNELS, 4 * FINE_CONTROLS, false, HEAD_WEIGHTS, 0, 0);
    accumulate(head, 0);
    barrier();
    finish(head);
    barrier();
    const uint first = quad_groups(FINE_CONTROLS);
    const uvec4 groups[] = {tile[first], tile[first + 1], tile[first + 2]};
    barrier();
    return groups;
}

void main() {
    Quad quad;
    quad.place = quad_in_picture();
    const uint first = token_index(gl_LocalInvocationIndex / 4) * (WIDE_TOKEN_CHANNELS / GROUP) + gl_LocalInvocationIndex % 4 * 2;
    const uvec4 token[] = {result[first], result[first + 1]};
    const Patch samples = start_patch();
    const float mask = read_mask(render_position(quad.place));
    const Surface surface = front_surface(quad.place);
    const Past past = follow(quad.place, surface, mask);
    quad.motion = past.motion;
    quad.trust = past.trust;
    quad.reads = read_pixels(past.was, vec2(1));

    const uvec4 controls[] = run_head(token, describe_quad(samples, quad.place, surface, past, quad.reads));
    quad.window = finish_patch(samples, quad.place);
    quad.range = window_range(quad.window);
    blend_fully(quad, controls, true);
}
