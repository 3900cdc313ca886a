#version 450
// Preset lite's whole frame: each thread describes its quad, runs three small layers on that, and blends.
// tools/train/direct.py explains it.
#define VECTORS_BESIDE_SAMPLES THREADS
#define WITHIN_TOKENS  // which is faster here, and slower in the other reconstructions

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/past.glsl"
#include "stages/blend.glsl"

#define EACH_WEIGHT(f) FIVE_HUNDRED(f, weight_a, 0) HUNDRED(f, weight_b, 500) HUNDRED(f, weight_c, 600) HUNDRED(f, weight_d, 700)
const uint MOST_PAIRS = DIRECT_FEATURES / 2;
#include "stages/constant_layers.glsl"

layout(set = 0, binding = BIND_NEW_EXPOSURE) writeonly buffer NextExposure { Exposure next_exposure; };
layout(set = 0, binding = BIND_NEW_STATE, rg8_snorm) writeonly uniform image2D new_state;

void note_clipping() { next_exposure.over_white = 1; }

Window mirrored(Window window, vec2 mirror) {
    return Window(abs(window.offset), mirror, window.middle, mix(window.steps, -window.steps, lessThan(mirror, vec2(0))));
}

vec4 bilinear[4];  // of the samples, for each pixel

// In a mirrored window the first pixel of each axis lies before the middle sample.
void filter_samples(Window window) {
    const vec2 first = pixel_offset(window, ivec2(0)), second = pixel_offset(window, ivec2(1));
    const vec2 before = max(second, 0), after = max(-second, 0), own = 1 - abs(second);
    vec4 rows[3][2];
    [[unroll]] for (int y = 0; y < 3; ++y) {
        const vec4 left = window_sample(window, ivec2(-1, y - 1)), middle = window_sample(window, ivec2(0, y - 1));
        rows[y][0] = mix(middle, left, first.x);
        rows[y][1] = before.x * left + own.x * middle + after.x * window_sample(window, ivec2(1, y - 1));
    }
    [[unroll]] for (uint x = 0; x < 2; ++x) {
        bilinear[x] = mix(rows[1][x], rows[0][x], first.y);
        bilinear[2 + x] = before.y * rows[0][x] + own.y * rows[1][x] + after.y * rows[2][x];
    }
}

vec3[4] interpolate_samples(Window window, Range range) {
    return vec3[](bilinear[0].rgb, bilinear[1].rgb, bilinear[2].rgb, bilinear[3].rgb);
}

float tap_luma(Window window, int x, int y) { return luma(window_sample(window, ivec2(x, y)).rgb); }

// `error` is the middle sample less what the history expects of it.
void describe(Quad quad, Past past, Surface surface, vec3 error) {
    const Window window = quad.window;
    const float darkest = luma(quad.range.low.rgb), brightest = luma(quad.range.high.rgb);
    const float middle = 0.5 * (darkest + brightest);
    const float noise = 0.08 * sqrt(middle + 1e-3);
    const float scale = 2 / (brightest - darkest + noise);
    const Real gain = Real(scale), old_gain = past.valid ? gain : Real(0);

    const Four olds = Four(luma(quad.reads[0].rgb), luma(quad.reads[1].rgb), luma(quad.reads[2].rgb), luma(quad.reads[3].rgb));
    Four lacking = Real(1) - Real(past.valid) * Four(quad.reads[0].a, quad.reads[1].a, quad.reads[2].a, quad.reads[3].a);
    lacking *= lacking;
    const Four corner = Four(tap_luma(window, -1, -1), tap_luma(window, 0, -1), tap_luma(window, -1, 0), tap_luma(window, 0, 0));
    const Four beyond = Four(tap_luma(window, 1, 0), tap_luma(window, 0, 1), 0, 0);
    const Four sizes = Four(luma(error), misfits(quad.range, error, mean_colour(quad.reads)), 0);
    const Four doubts = squash(Four(old_gain * sizes.xyz, min(surface.split, 1024)));

    set_channels(0, clamp(old_gain * (olds - Real(middle)), Real(-3), Real(3)));
    set_channels(4, Real(1.5) - Real(2.5) * lacking * lacking);
    set_channels(8, gain * (corner - Real(middle)));
    set_channels(12, Four(gain * (beyond.xy - Real(middle)), Real(8) * Pair(window.offset) - Real(2)));
    set_channels(16, Four(3, 3, 4, 3) * doubts);
    set_channels(20, Four(4, -2, 4, -3) * Four(abs(doubts.x), scale * noise, warp_blur(past), past.trust) + Four(-1, 2, -1, 3));
    set_channels(24, Four(2, 2, 4, 50) * Four(past.state.xy, frame.step.x, noise) + Four(0, 0, -2, -2));
}

// Four channels become their mean over the quad's token, and four that over the same quad of 2x2 tokens.
void share_channels() {
    const uint thread = gl_LocalInvocationIndex;
    tile[SAMPLE_VECTORS + thread] = pack_group(get_channels(0), get_channels(4));
    barrier();
    const uint first_near = SAMPLE_VECTORS + (thread & ~3u);
    const uint first_far = SAMPLE_VECTORS + (thread & ~(4 + 4 * TILE_WIDTH));
    Four near = unpack_four(tile[first_near].xy), far = unpack_four(tile[first_far].zw);
    [[unroll]] for (uint n = 1; n < 4; ++n) {
        near += unpack_four(tile[first_near + n].xy);
        far += unpack_four(tile[first_far + n % 2 * 4 + n / 2 * 4 * TILE_WIDTH].zw);
    }
    set_channels(0, Real(0.25) * near);
    set_channels(4, Real(0.25) * far);
}

void main() {
    Quad quad;
    quad.place = quad_in_picture();
    const Patch samples = start_patch();
    const float mask = read_mask(render_position(quad.place));
    const Surface surface = sampled_surface(render_position(quad.place));
    const Past past = follow(quad.place, surface, mask);
    const vec2 mirror = mix(vec2(1), vec2(-1), lessThan(middle_offset(quad.place), vec2(0)));
    quad.motion = past.motion;
    quad.trust = past.trust;
    quad.reads = read_pixels(past.was, mirror);
    const vec3 expected = read_history(middle_in_history(quad.place, past.was)).rgb;
    quad.window = mirrored(finish_patch(samples, quad.place), mirror);
    quad.range = window_range(quad.window);
    const vec3 error = window_sample(quad.window, ivec2(0)).rgb - expected;

    filter_samples(quad.window);
    describe(quad, past, surface, error);
    const uint second = run_layer(DIRECT_FEATURES, DIRECT_FIRST, true, 0);
    share_channels();
    run_layer(DIRECT_SECOND, DIRECT_CONTROLS, false, run_layer(DIRECT_FIRST, DIRECT_SECOND, true, second));

    const Four weights = get_channels(8), others = get_channels(12);
    if (quad.place == own_quad()) imageStore(new_state, quad.place, vec4(squash(Four(channels[8], 0, 0))));
    const float detail = detail_of(others.z, past.trust);
    const Controls controls = Controls(get_channels(0), weights.x, weights.y, weights.z, detail, others.yy, weights.w, others.x,
                                       false, Real(0), Real(0), true, get_channels(4), others.w);
    vec4 filtered[] = bilinear;
    [[unroll]] for (uint n = 0; n < 4; ++n) filtered[n].rgb = mix(filtered[n].rgb, error, detail);
    blend_quad(quad, controls, filtered);
}
