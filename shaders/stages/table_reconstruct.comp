#version 450
// A layer table's reconstruction: a head of one layer, and a filter that has no slant and does not read the history.

#include "stages/stage.glsl"
#include "stages/layers.glsl"
#include "stages/window.glsl"
#include "stages/blend.glsl"
#include "stages/plane.glsl"

layout(set = 0, binding = BIND_RESULT) restrict readonly buffer Result { uvec4 result[]; };
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) readonly uniform image2D guide;
layout(set = 0, binding = BIND_NEW_STATE, rgba8_snorm) writeonly uniform image2D new_state;

const uint TOKENS_AT = TOKENS * ((4 * TABLE_CONTROLS / GROUP) | 1);  // in the tile, after the head's results

void note_clipping() {}  // the input stage has

void load_tokens() {
    const uint groups = TOKEN_CHANNELS / GROUP;
    const uint token = gl_LocalInvocationIndex / groups;
    const uint group = gl_LocalInvocationIndex % groups;
    if (token < TOKENS) {
        tile[TOKENS_AT + token * token_pitch(TOKEN_CHANNELS) + group] = result[token_index(token) * groups + group];
    }
}

// A Gaussian over the window, along its rows and then down its columns.
vec4[4] filter_separably(Window window, Pair narrowness) {
    const vec2 along = filter_narrowness(narrowness);
    const vec2 square = along * along;
    vec3 across[2], down[2];
    [[unroll]] for (int n = 0; n < 2; ++n) {
        const vec2 slope = 2 * square * pixel_offset(window, ivec2(n));
        const vec2 before = exp2(slope - square);
        const vec2 after = exp2(-slope - square);
        const vec2 scale = 1 / (before + 1 + after);
        across[n] = scale.x * vec3(before.x, 1, after.x);
        down[n] = scale.y * vec3(before.y, 1, after.y);
    }
    vec4 filtered[] = {vec4(0), vec4(0), vec4(0), vec4(0)};
    [[unroll]] for (int y = 0; y < 3; ++y) {
        const mat3x4 row = mat3x4(window_sample(window, ivec2(-1, y - 1)), window_sample(window, ivec2(0, y - 1)),
                                  window_sample(window, ivec2(1, y - 1)));
        [[unroll]] for (uint n = 0; n < 4; ++n) filtered[n] += down[n / 2][y] * (row * across[n % 2]);
    }
    return filtered;
}

void main() {
    Quad quad;
    quad.place = quad_in_picture();
    const vec4 guide_texel = imageLoad(guide, quad.place);
    const Patch samples = start_patch();
    load_tokens();
    quad.motion = guide_texel.xy;
    quad.trust = guide_texel.w;
    quad.reads = read_pixels(centre_in_history(quad), vec2(1));

    multiply(TOKEN_CHANNELS, 4 * TABLE_CONTROLS, false, HEAD_WEIGHTS, TOKENS_AT, 0);
    barrier();
    const Pair first[] = unpack_group(tile[quad_groups(TABLE_CONTROLS)]);
    const Pair second[] = unpack_group(tile[quad_groups(TABLE_CONTROLS) + 1]);
    barrier();
    if (quad.place == own_quad()) imageStore(new_state, quad.place, vec4(squash(Four(second[3], 0, 0))));
    const Controls controls = Controls(Four(first[1], first[2]), first[3].x, first[3].y, Real(0), 0, second[1], second[0].y,
                                       second[2].y, true, second[0].x, second[2].x, false, Four(0), Real(0));
    quad.window = finish_patch(samples, quad.place);
    quad.range = window_range(quad.window);
    blend_quad(quad, controls, filter_separably(quad.window, first[0]));
}
