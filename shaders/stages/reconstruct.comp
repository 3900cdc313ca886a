#version 450
// The reconstruction of presets E, F and M.

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/output.glsl"
#include "stages/pixels.glsl"
#include "stages/blend.glsl"
#include "stages/second_look.glsl"
#include "stages/controls.glsl"

// A slanted Gaussian over the window, less `detail` times the history at the samples' places.
//
// Relative to the middle sample's, the weight of tap (i, j) is a factor for its column, times one for its row, times
// one for i * j. So a pixel needs four exponentials instead of nine.
void filter_samples(Window window, vec2 was, Controls controls, float detail, out vec4 filtered[4]) {
    vec4 values[9];
    [[unroll]] for (int t = 0; t < 9; ++t) {
        const ivec2 tap = ivec2(t % 3, t / 3) - 1;
        values[t] = window_sample(window, tap);
        values[t].rgb -= detail * read_history(was + (window.offset + vec2(tap)) * frame.ratio).rgb;
    }
    const vec2 along = filter_narrowness(controls);
    const vec2 square = along * along;
    const float slant = 1.9 * squash(controls.slant) * along.x * along.y;
    const vec2 diagonals = exp2(vec2(-slant, slant));
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const vec2 offset = pixel_offset(window, pixel_of(n));
        const vec2 slope = 2 * square * offset + slant * offset.yx;
        const vec2 before = exp2(slope - square);
        const vec2 after = exp2(-slope - square);
        const float tap_weights[9] = {before.x * before.y * diagonals.x, before.y, after.x * before.y * diagonals.y,
                                      before.x,                          1,        after.x,
                                      before.x * after.y * diagonals.y,  after.y,  after.x * after.y * diagonals.x};
        vec4 sum = values[4];
        float total = 1;
        [[unroll]] for (uint t = 0; t < 9; ++t) {
            if (t == 4) continue;
            sum += tap_weights[t] * values[t];
            total += tap_weights[t];
        }
        filtered[n] = sum / total;
    }
    barrier();  // keeps the compiler from starting the warp's reads while these are still in registers
}

void main() { reconstruct(FINE || LOOKS_AGAIN); }
