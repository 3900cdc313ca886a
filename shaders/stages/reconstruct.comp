#version 450
// Blends the warped history with a filter of the new samples, as the network's controls say.

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/controls.glsl"
#include "stages/output.glsl"

const float MAX_WEIGHT = 16;  // of the samples gathered in a history pixel; its alpha holds the weight over this
const float FALLOFF = 3.75;   // the nearest sample's weight halves this many times per squared output pixel

layout(constant_id = 7) const bool UPSCALE_ALPHA = false;
// Preset M's controls. They also correct what is shown, which therefore differs from the history.
layout(constant_id = 8) const bool FINE = false;

layout(set = 0, binding = BIND_OLD_ALPHA) uniform sampler2D old_alpha;
layout(set = 0, binding = BIND_NEW_HISTORY, rgba16) writeonly uniform image2D new_history;
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) readonly uniform image2D guide;
layout(set = 0, binding = BIND_NEW_STATE, rgba8_snorm) writeonly uniform image2D new_state;
layout(set = 0, binding = BIND_NEW_ALPHA, r16) writeonly uniform image2D new_alpha;

float fourth_channel(vec3 working, float alpha) { return alpha; }

bool is_in_picture(ivec2 pixel) { return all(lessThan(pixel, frame.output_size)); }

// Bilinear reads, then a cross of five taps each way that undoes their blur and phase error.
void warp_history(vec2 start, vec2 motion, float sharpen, vec4 reads[4], out vec3 warped[4]) {
    const vec2 variance = fract(motion) * (1 - fract(motion));
    const vec2 second = sharpen * variance;
    const vec2 third = 0.25 * variance * (1 - 2 * fract(motion));
    const vec2 fourth = 0.95 * variance * variance;
    const vec2 inner = -second - 4 * fourth;
    const vec2 taps[5] = {fourth + third, inner - 2 * third, vec2(0), inner + 2 * third, fourth - third};
    const float own = 1 - 2 * (fourth.x + inner.x + fourth.y + inner.y);

    [[unroll]] for (uint n = 0; n < 4; ++n) warped[n] = own * reads[n].rgb;
    [[unroll]] for (uint axis = 0; axis < 2; ++axis) {
        const uint along = 1 + axis;  // from a pixel's number to the next along the axis
        const vec2 unit = vec2(pixel_of(along));
        [[unroll]] for (uint line = 0; line < 2; ++line) {
            const uint n = line * (2 - axis);
            const vec2 at = start + vec2(pixel_of(n));
            const vec3 row[6] = {read_history(at - 2 * unit).rgb, read_history(at - unit).rgb,
                                 reads[n].rgb, reads[n + along].rgb,
                                 read_history(at + 2 * unit).rgb, read_history(at + 3 * unit).rgb};
            [[unroll]] for (uint tap = 0; tap < 5; ++tap) {
                if (tap == 2) continue;
                warped[n] += taps[tap][axis] * row[tap];
                warped[n + along] += taps[tap][axis] * row[tap + 1];
            }
        }
    }
}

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
    const vec2 along = exp2(0.5 * clamp(controls.narrowness, -3, 1.5) + 1);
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
}

// `blend` is colour in the old history's space, and the gathered weight.
void write_pixel(ivec2 pixel, vec4 blend, float alpha, bool to_history, bool to_output) {
    if (!is_in_picture(pixel)) return;
    vec3 shown = blend.rgb;
    vec3 stored = blend.rgb;
    if (has(FLAG_HDR)) {
        const vec3 rest = max(1 - blend.rgb, 1 / (1 + BRIGHTEST_EXPOSED));
        shown = min(blend.rgb / (rest * exposure.blend), frame.output_limit);
        [[dont_flatten]] if (exposure.to_stored != 1) {
            stored = exposure.to_stored * blend.rgb / (rest + exposure.to_stored * blend.rgb);
        }
    }
    if (to_history) imageStore(new_history, pixel, vec4(stored, blend.a));
    if (to_history && UPSCALE_ALPHA) imageStore(new_alpha, pixel, vec4(alpha));
    if (to_output) write_output(frame.output_origin + pixel, vec4(shown, alpha));
}

// Pixels change hands first, so that neighbouring threads write neighbouring pixels and fill whole memory sectors.
void write_pixels(vec4 blends[4], vec4 alphas, bool to_history, bool to_output) {
    const uint pitch = THREADS + 2;
    barrier();
    [[unroll]] for (uint n = 0; n < 4; ++n) tile[n * pitch + gl_LocalInvocationIndex] = floatBitsToUint(blends[n]);
    if (UPSCALE_ALPHA) tile[4 * pitch + gl_LocalInvocationIndex] = floatBitsToUint(alphas);
    barrier();
    const uint pixel = gl_LocalInvocationIndex % 4;
    [[unroll]] for (uint round = 0; round < 4; ++round) {
        const uint owner = round * TOKENS + gl_LocalInvocationIndex / 4;
        write_pixel(2 * (first_quad() + local_quad(owner)) + pixel_of(pixel),
                    uintBitsToFloat(tile[pixel * pitch + owner]),
                    UPSCALE_ALPHA ? uintBitsToFloat(tile[4 * pitch + owner][pixel]) : 1, to_history, to_output);
    }
}

void main() {
    const ivec2 own_quad = first_quad() + local_quad(gl_LocalInvocationIndex);
    const ivec2 quad = min(own_quad, last_quad());
    const vec4 guide_texel = imageLoad(guide, quad);
    const Patch samples = start_patch();
    Controls controls;
    if (FINE) {
        controls = read_fine_controls();
    } else {
        load_tokens();
    }

    // These four bring most of the history that the quad needs into the cache while the network runs.
    const vec2 motion = guide_texel.xy;
    const float trust = guide_texel.w;
    const vec2 start = vec2(2 * quad) + 0.5 + motion;
    vec4 reads[4];
    [[unroll]] for (uint n = 0; n < 4; ++n) reads[n] = read_history(start + vec2(pixel_of(n)));

    if (!FINE) controls = predict_controls();
    if (quad == own_quad) imageStore(new_state, quad, controls.state / (1 + abs(controls.state)));
    const Window window = finish_patch(samples, quad);
    const Range range = window_range(window);
    const float detail = trust * sigmoid(controls.detail);
    vec4 filtered[4];
    filter_samples(window, start + 0.5, controls, detail, filtered);
    vec3 olds[4];
    warp_history(start, motion, sigmoid(controls.sharpen - 1), reads, olds);

    const vec4 low = range.low;
    const vec4 high = range.high;
    const vec3 old_peak = trust * max(max(reads[0].rgb, reads[1].rgb), max(reads[2].rgb, reads[3].rgb));
    const float contrast = luma(high.rgb) - luma(low.rgb) + 0.02;
    const float decay = sigmoid(controls.decay + 3);
    const float restrain = sigmoid(controls.restrain - 2);
    const float prior = exp2(clamp(controls.prior + 1, -6, 5));
    const vec3 peak = max(high.rgb, old_peak);
    const vec3 limit = peak * (1.5 - 0.5 * peak);
    vec4 blends[4], corrected[4];
    vec4 alphas = vec4(1);
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const ivec2 pixel = pixel_of(n);
        float distance;
        const vec4 near = nearest_sample(window, pixel, distance);
        const float gap = trust * abs(luma(near.rgb) - luma(olds[n]));
        const float mismatch = 4 * gap / (gap + contrast);
        const float base_keep = FINE ? controls.keep + controls.pixel_keep[n] : controls.keep;
        const float keep = trust * sigmoid(base_keep + 3 + controls.doubt * mismatch);
        const float gathered = MAX_WEIGHT * decay * reads[n].a * keep;
        const float added = exp2(min(controls.gain + (controls.outlier - 1) * mismatch, 3) - FALLOFF * distance);

        // mix(mix(filtered + detail * old, mix(old, clamped, restrain), keep), near, share), as one weighted sum.
        const float share = added / (gathered + added + prior);
        const float kept = keep - keep * share;
        const float fresh = 1 - share - kept;
        const float clamped = kept * restrain;
        const vec4 current = share * near + fresh * filtered[n];
        const vec3 colour = current.rgb + clamped * clamp(olds[n], low.rgb, high.rgb) +
                            (kept - clamped + fresh * detail) * olds[n];
        blends[n] = vec4(min(clamp(colour, 0, 1), limit), (gathered + added) / MAX_WEIGHT);
        const vec3 correction = 0.125 * controls.correction[n] * (high.rgb - low.rgb);
        corrected[n] = vec4(min(clamp(colour + correction, 0, 1), limit), 0);
        if (UPSCALE_ALPHA) {
            // The network never sees alpha, so its history is always held within the new samples.
            const float old = textureLod(old_alpha, (start + vec2(pixel)) * frame.pixel_uv, 0).x;
            alphas[n] = current.a + kept * clamp(old, low.a, high.a);
        }
    }
    write_pixels(blends, alphas, true, !FINE);
    if (FINE) write_pixels(corrected, alphas, false, true);
}
