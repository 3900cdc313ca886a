#version 450
// Preset lite's reconstruction: a head of one layer, and a filter that has no slant and does not read the history.

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/output.glsl"
#include "stages/pixels.glsl"
#include "stages/blend.glsl"

layout(set = 0, binding = BIND_RESULT) restrict readonly buffer Result { uvec4 result[]; };

const uint TOKENS_AT = TOKENS * ((4 * LITE_CONTROLS / GROUP) | 1);  // in the tile, after the head's results

void load_tokens() {
    const uint groups = TOKEN_CHANNELS / GROUP;
    const uint token = gl_LocalInvocationIndex / groups;
    const uint group = gl_LocalInvocationIndex % groups;
    if (token < TOKENS) {
        tile[TOKENS_AT + token * token_pitch(TOKEN_CHANNELS) + group] = result[token_index(token) * groups + group];
    }
}

vec2 pairs[LITE_CONTROLS / 2];

void run_head() {
    multiply(TOKEN_CHANNELS, 4 * LITE_CONTROLS, false, HEAD_WEIGHTS, TOKENS_AT, 0);
    barrier();
    [[unroll]] for (uint group = 0; group < LITE_CONTROLS / GROUP; ++group) {
        const uvec4 bits = tile[quad_groups(LITE_CONTROLS) + group];
        [[unroll]] for (uint i = 0; i < 4; ++i) pairs[4 * group + i] = unpackHalf2x16(bits[i]);
    }
    barrier();
}

Controls quad_controls(Window window, Range range, vec4 reads[4], bool valid) {
    return Controls(pairs[0], 0, vec4(pairs[1], pairs[2]), pairs[3].x, pairs[3].y, pairs[4].x, 0, pairs[5], pairs[4].y,
                    pairs[6].x, pairs[6].y, vec4(pairs[7], 0, 0), vec4(0));
}

// A Gaussian over the window, along its rows and then down its columns.
void filter_samples(Window window, vec2 was, Controls controls, float detail, out vec4 filtered[4]) {
    const vec2 along = filter_narrowness(controls);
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
    filtered = vec4[](vec4(0), vec4(0), vec4(0), vec4(0));
    [[unroll]] for (int y = 0; y < 3; ++y) {
        const mat3x4 row = mat3x4(window_sample(window, ivec2(-1, y - 1)), window_sample(window, ivec2(0, y - 1)),
                                  window_sample(window, ivec2(1, y - 1)));
        [[unroll]] for (uint n = 0; n < 4; ++n) filtered[n] += down[n / 2][y] * (row * across[n % 2]);
    }
}

void main() { reconstruct(false); }
