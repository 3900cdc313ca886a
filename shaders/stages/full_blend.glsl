// What the reconstructions of presets E, F and M do with a quad's controls. The kernel defines HOLDS_READS_BACK.

#include "stages/blend.glsl"
#include "stages/plane.glsl"

layout(set = 0, binding = BIND_NEW_STATE, rgba8_snorm) writeonly uniform image2D new_state;

void note_clipping() {}  // the input stage has

// 0, which no compiler can know before it has the value. NVIDIA's moves reads ahead, past barriers too, until it needs a
// third more registers; a position with this in it holds them back.
float zero_after(float value) { return HOLDS_READS_BACK && value > 6e4 ? 1 : 0; }

// A slanted Gaussian over the window, less `detail` times the history at the samples' places.
//
// Relative to the middle sample's, the weight of tap (i, j) is a factor for its column, times one for its row, times
// one for i * j. So a pixel needs four exponentials instead of nine.
void filter_samples(Window window, vec2 was, Four shape, float detail, out vec4 filtered[4]) {
    was.x += zero_after(shape.x);
    vec4 values[9];
    [[unroll]] for (int t = 0; t < 9; ++t) {
        const ivec2 tap = ivec2(t % 3, t / 3) - 1;
        values[t] = window_sample(window, tap);
        values[t].rgb -= detail * read_history(was + (window.offset + vec2(tap)) * frame.ratio).rgb;
    }
    const vec2 along = filter_narrowness(shape.xy);
    const vec2 square = along * along;
    const float slant = 1.9 * squash(float(shape.z)) * along.x * along.y;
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
}

// `groups` are as tools/train/stages.py lists them, and the last one counts only if it `corrects`.
void blend_fully(Quad quad, uvec4 groups[FINE_CONTROLS / GROUP], bool corrects) {
    const Four first = unpack_four(groups[0].xy), second = unpack_four(groups[0].zw);
    const Four third = unpack_four(groups[1].xy), last = unpack_four(groups[1].zw);
    if (!STATE_IN_GUIDE && quad.place == own_quad()) imageStore(new_state, quad.place, vec4(squash(last)));
    const Controls controls =
        Controls(corrects ? first.w + unpack_four(groups[2].xy) : first.wwww, second.x, second.y, Real(0),
                 detail_of(second.w, quad.trust), third.xx, third.y, third.w, true, second.z, third.z, corrects,
                 unpack_four(groups[2].zw), STATE_IN_GUIDE ? last.w : Real(0));
    vec4 filtered[4];
    filter_samples(quad.window, centre_in_history(quad), first, controls.detail, filtered);
    quad.motion.x += zero_after(filtered[0].r + filtered[0].g + filtered[0].b + filtered[3].r + filtered[1].g + filtered[2].b);
    barrier();  // which holds RADV's reads back, and helps NVIDIA's too
    blend_quad(quad, controls, filtered);
}
