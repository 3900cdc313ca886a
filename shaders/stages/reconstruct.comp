#version 450
// The reconstruction of presets E and F, which runs the U-Net's last decoder level, its head and the second look.

#include "stages/stage.glsl"
#include "stages/layers.glsl"
#include "stages/window.glsl"

const bool HOLDS_READS_BACK = true;
#include "stages/full_blend.glsl"

#define EACH_WEIGHT(f) HUNDRED(f, weight_a, 0) HUNDRED(f, weight_b, 100) HUNDRED(f, weight_c, 200) HUNDRED(f, weight_d, 300)
const uint MOST_PAIRS = (PIXEL_FEATURES + CONTROLS) / 2;
#include "stages/constant_layers.glsl"

layout(set = 0, binding = BIND_RESULT) restrict readonly buffer Skip { uvec2 skip[]; };
layout(set = 0, binding = BIND_DECODED) restrict readonly buffer Decoded { uvec2 decoded[]; };
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) uniform image2D guide;

const uint DECODED_GROUPS = DECODED_CHANNELS / GROUP;

// Undoes group_to_bytes(), but each four channels come in the order 0, 2, 1, 3.
uvec4 widen_shuffled(uvec2 bytes) { return uvec4(bytes << 7, bytes >> 1).xzyw & 0x7F807F80; }

// One group of the bilinear upsample of level 1, plus the skip.
uvec4 upsample_and_add(uint local, uint group) {
    const ivec2 token = first_token() + local_token(local);
    const ivec2 size = token_grid() / 2;
    const ivec2 near = token >> 1;
    const ivec2 far = clamp(near + 2 * (token & 1) - 1, ivec2(0), size - 1);
    const uvec4 own = widen_shuffled(decoded[(near.y * size.x + near.x) * DECODED_GROUPS + group]);
    const uvec4 beside = widen_shuffled(decoded[(near.y * size.x + far.x) * DECODED_GROUPS + group]);
    const uvec4 above = widen_shuffled(decoded[(far.y * size.x + near.x) * DECODED_GROUPS + group]);
    const uvec4 across = widen_shuffled(decoded[(far.y * size.x + far.x) * DECODED_GROUPS + group]);
    uvec4 sum = widen_shuffled(skip[token_index(local) * DECODED_GROUPS + group]);
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        sum[i] = pack_pair(unpack_pair(sum[i]) + Pair(9.0 / 16) * unpack_pair(own[i]) +
                           Pair(3.0 / 16) * unpack_pair(beside[i]) + Pair(3.0 / 16) * unpack_pair(above[i]) +
                           Pair(1.0 / 16) * unpack_pair(across[i]));
    }
    return uvec4(transpose_halves(sum.x, sum.y), transpose_halves(sum.z, sum.w));
}

// From the tokens at the start of the tile, which is free afterwards.
uvec4[FINE_CONTROLS / GROUP] run_head() {
    const uint hidden = TOKENS * token_pitch(4 * CONTROLS);
    multiply(DECODED_CHANNELS, DECODED_CHANNELS, true, HIDDEN_WEIGHTS, 0, hidden);
    multiply(DECODED_CHANNELS, 4 * CONTROLS, false, HEAD_WEIGHTS, hidden, 0);
    barrier();
    const uvec4 groups[] = {tile[quad_groups(CONTROLS)], tile[quad_groups(CONTROLS) + 1], uvec4(0)};
    barrier();
    return groups;
}

// Two small layers on the pixels' features and the controls. They change the first group of those, and make the third.
void look_again(uvec4 features[PIXEL_FEATURES / GROUP], inout uvec4 controls[FINE_CONTROLS / GROUP]) {
    [[unroll]] for (uint i = 0; i < PIXEL_FEATURES / 2; ++i) channels[i] = unpack_pair(features[i / 4][i % 4]);
    [[unroll]] for (uint i = 0; i < CONTROLS / 2; ++i) channels[PIXEL_FEATURES / 2 + i] = unpack_pair(controls[i / 4][i % 4]);
    run_layer(LOOK_CHANNELS, LOOK_CHANNELS, false, run_layer(PIXEL_FEATURES + CONTROLS, LOOK_CHANNELS, true, 0));
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        controls[0][i] = pack_pair(unpack_pair(controls[0][i]) + channels[i]);
        controls[2][i] = pack_pair(channels[4 + i]);
    }
}

void main() {
    Quad quad;
    quad.place = quad_in_picture();
    const vec4 guide_texel = imageLoad(guide, quad.place);
    const Patch samples = start_patch();
    const uint token = gl_LocalInvocationIndex / 4;
    const uint quarter = gl_LocalInvocationIndex % 4;
    tile[token * token_pitch(DECODED_CHANNELS) + quarter] = upsample_and_add(token, quarter);

    // These four bring most of the history that the quad needs into the cache while the network runs.
    quad.motion = guide_texel.xy;
    quad.trust = guide_texel.w;
    quad.reads = read_pixels(centre_in_history(quad), vec2(1));

    uvec4 controls[] = run_head();
    if (STATE_IN_GUIDE && quad.place == own_quad()) {
        imageStore(guide, quad.place, vec4(guide_texel.xyz, pack_state(vec3(squash(unpack_four(controls[1].zw))))));
    }
    quad.window = finish_patch(samples, quad.place);
    quad.range = window_range(quad.window);
    if (LOOKS_AGAIN) look_again(pixel_features(quad.window, measure_contrast(quad.range), quad.reads, quad.trust > 0), controls);
    blend_fully(quad, controls, LOOKS_AGAIN);
}
