// The end of every reconstruction: blends the warped history with a filter of the new samples, as the controls say.

#include "stages/pixels.glsl"

const float MAX_WEIGHT = 16;  // of the samples gathered in a history pixel; its alpha holds the weight over this
const float OVERSHOOT = 0.45;
const bool FORGETS = MOST_KEEP < ANY_KEEP;  // such stages also limit `detail`, and how dark a correction may make a pixel
const float MOST_DETAIL = 0.6;
const float FALLOFF = 3.75;   // the nearest sample's weight halves this many times per squared output pixel

const float SHARPENING_GAIN = 2;      // on a pixel's difference from its neighbours, at full sharpness
const float SHARPENING_LIMIT = 0.25;  // of its linear value, so that edges get no halo and lamps no dark ring

layout(set = 0, binding = BIND_OLD_ALPHA) uniform sampler2D old_alpha;

// tools/train/stages.py says what each does.
struct Controls {
    Four keep;  // for each pixel
    Real decay, gain, spread;
    float detail;  // from detail_of()
    Pair sharpen;
    Real restrain, prior;
    bool compares;  // each pixel's nearest sample with its history, for these two
    Real outlier, doubt;
    // Of what is shown, but not of the history.
    bool corrects;
    Four correction;  // for each pixel
    Real crispness;
};

struct Quad {
    ivec2 place;
    vec2 motion;
    float trust;
    vec4 reads[4];  // from read_pixels()
    Window window;
    Range range;
};

vec2 centre_in_history(Quad quad) { return vec2(2 * quad.place + 1) + quad.motion; }

float fourth_channel(vec3 working, float alpha) { return alpha; }
float sample_lightness(vec4 working) { return lightness(working.rgb); }

float detail_of(Real control, float trust) { return trust * min(sigmoid(float(control)), FORGETS ? MOST_DETAIL : 1); }

// For each axis, the square root of the exponent at a distance of one render pixel.
vec2 filter_narrowness(Pair control) { return exp2(0.5 * clamp(vec2(control), -3, 1.5) + 1); }

// Bilinear reads, then a cross of five taps each way that undoes their blur and phase error. `around` is the green of
// each pixel's four neighbours.
void warp_history(Quad quad, vec2 sharpen, out vec3 warped[4], out vec4 around) {
    const vec2 was = centre_in_history(quad);
    const vec2 mirror = quad.window.mirror;
    // A stretched history is read between its texels, even at rest.
    const vec2 shift = has(FLAG_RESIZED) ? (was - 0.5) * frame.pixel_uv * vec2(imageSize(new_history)) - 0.5 : quad.motion;
    const vec2 variance = fract(shift) * (1 - fract(shift));
    const vec2 second = min(sharpen, 0.5 + 2 * variance) * variance;
    const vec2 third = 0.25 * variance * (1 - 2 * fract(shift)) * mirror;
    const vec2 fourth = 0.95 * variance * variance;
    const vec2 inner = -second - 4 * fourth;
    const vec2 taps[5] = {fourth + third, inner - 2 * third, vec2(0), inner + 2 * third, fourth - third};
    const float own = 1 - 2 * (fourth.x + inner.x + fourth.y + inner.y);

    [[unroll]] for (uint n = 0; n < 4; ++n) warped[n] = own * quad.reads[n].rgb;
    around[0] = around[3] = quad.reads[1].g + quad.reads[2].g;
    around[1] = around[2] = quad.reads[0].g + quad.reads[3].g;
    [[unroll]] for (uint axis = 0; axis < 2; ++axis) {
        const uint along = 1 + axis;  // from a pixel's number to the next along the axis
        const vec2 unit = vec2(pixel_of(along));
        [[unroll]] for (uint line = 0; line < 2; ++line) {
            const uint n = line * (2 - axis);
            const vec2 at = vec2(pixel_of(n)) - 0.5;
            const vec3 row[6] = {read_history(was + mirror * (at - 2 * unit)).rgb, read_history(was + mirror * (at - unit)).rgb,
                                 quad.reads[n].rgb, quad.reads[n + along].rgb,
                                 read_history(was + mirror * (at + 2 * unit)).rgb, read_history(was + mirror * (at + 3 * unit)).rgb};
            [[unroll]] for (uint tap = 0; tap < 5; ++tap) {
                if (tap == 2) continue;
                warped[n] += taps[tap][axis] * row[tap];
                warped[n + along] += taps[tap][axis] * row[tap + 1];
            }
            around[n] += row[1].g;
            around[n + along] += row[4].g;
        }
    }
}

// For each pixel.
struct Shares {
    Four keep;    // of the history, against the filter
    Four share;   // of the nearest sample, against both
    Four weight;  // for the new history
};

Shares weigh(Quad quad, Controls controls, Four gaps, vec4 distances) {
    const Real trust = Real(quad.trust);
    const Four gap = trust * abs(gaps);
    const Four mismatch = Real(4) * gap / (gap + Real(luma(quad.range.high.rgb) - luma(quad.range.low.rgb) + 0.02));
    const Four wanted = controls.compares ? controls.keep + Real(3) + controls.doubt * mismatch : controls.keep + Real(3);
    const Four keep = trust * sigmoid(min(wanted, Real(MOST_KEEP)));
    const vec4 gain = controls.compares ? vec4(controls.gain + (controls.outlier - Real(1)) * mismatch)
                                        : float(controls.gain) + float(controls.spread) * distances;
    const Four before = Four(quad.reads[0].a, quad.reads[1].a, quad.reads[2].a, quad.reads[3].a);
    const Four gathered = Real(MAX_WEIGHT * sigmoid(float(controls.decay) + 3)) * before * keep;
    const Four added = Four(exp2(min(gain, 3) - FALLOFF * distances));
    const Real prior = Real(exp2(clamp(float(controls.prior) + 1, -6, 5)));
    return Shares(keep, added / (gathered + added + prior), clamp((gathered + added) * Real(1 / MAX_WEIGHT), Real(0), Real(1)));
}

// As far as the history is not kept, the middle sample's peak stands in for the pixels'.
void sharpen(Window window, Four peaks, Four keep, inout vec4 shown[4]) {
    const float around = window_sample(window, ivec2(-1, 0)).g + window_sample(window, ivec2(1, 0)).g +
                         window_sample(window, ivec2(0, -1)).g + window_sample(window, ivec2(0, 1)).g;
    const float coarse = frame.step.x * frame.step.y * (window_sample(window, ivec2(0)).g - 0.25 * around);
    const Four wanted = Real(SHARPENING_GAIN / SHARPENING_LIMIT) * (peaks + (Real(1) - keep) * Real(coarse));
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const vec3 room = shown[n].rgb - shown[n].rgb * shown[n].rgb;
        shown[n].rgb += SHARPENING_LIMIT * frame.sharpness * clamp(vec3(wanted[n]), -room, room);
    }
}

// `filtered` is the filter of the samples, less the detail's share of what the history expects of them. The whole
// workgroup calls this.
void blend_quad(Quad quad, Controls controls, vec4 filtered[4]) {
    vec3 olds[4];
    vec4 around;
    warp_history(quad, 1 / (1 + exp2(1 - vec2(controls.sharpen))), olds, around);
    vec4 nears[4];
    vec4 gaps, distances;
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        nears[n] = nearest_sample(quad.window, pixel_of(n), distances[n]);
        gaps[n] = luma(nears[n].rgb) - luma(olds[n]);
    }
    const Shares shares = weigh(quad, controls, Four(gaps), distances);

    const vec4 low = quad.range.low;
    const vec4 high = quad.range.high;
    const vec3 old_peak = quad.trust * max(max(quad.reads[0].rgb, quad.reads[1].rgb), max(quad.reads[2].rgb, quad.reads[3].rgb));
    const vec3 limit = min(max(high.rgb * (1 + OVERSHOOT - OVERSHOOT * high.rgb), old_peak), 1 - float(exposure.curved) * STEP);
    const vec3 valley = min(min(min(min(low.rgb, quad.reads[0].rgb), quad.reads[1].rgb), quad.reads[2].rgb), quad.reads[3].rgb);
    const vec3 least = !FORGETS ? vec3(0) : quad.trust > 0 ? valley : low.rgb;
    const float restrain = sigmoid(float(controls.restrain) - 2);
    vec4 blends[4], shown[4];
    // How far each pixel stands above its neighbours. That is the history's, since this frame's belong to other threads.
    const Four peaks = shares.keep * Four(vec4(olds[0].g, olds[1].g, olds[2].g, olds[3].g) - 0.25 * around);
    const Four corrections = Real(0.125) * controls.correction;
    const Four crisper = Real(0.25) * controls.crispness * peaks;
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        // mix(mix(filtered + detail * old, mix(old, clamped, restrain), keep), near, share), as one sum. Its weights are
        // floats, which add up to 1 closely enough for hundreds of frames.
        const float keep = shares.keep[n];
        const float share = shares.share[n];
        const float kept = keep - keep * share;
        const float fresh = 1 - share - kept;
        const float clamped = kept * restrain;
        const vec4 current = share * nears[n] + fresh * filtered[n];
        const vec3 colour = current.rgb + clamped * clamp(olds[n], low.rgb, high.rgb) +
                            (kept - clamped + fresh * controls.detail) * olds[n];
        blends[n] = vec4(min(colour, limit), shares.weight[n]);
        const vec3 change = controls.corrects ? corrections[n] * (high.rgb - low.rgb) + crisper[n] : vec3(0);
        shown[n] = vec4(min(max(colour + change, least), limit), 1);
        if (UPSCALE_ALPHA) {
            // The network never sees alpha, so its history is always held within the new samples.
            const vec2 was = centre_in_history(quad) + quad.window.mirror * (vec2(pixel_of(n)) - 0.5);
            shown[n].a = current.a + kept * clamp(textureLod(old_alpha, was * frame.pixel_uv, 0).x, low.a, high.a);
        }
    }
    [[dont_flatten]] if (frame.sharpness > 0) sharpen(quad.window, peaks, shares.keep, shown);
    finish_colours(quad.place, quad.window, quad.range, shown);
    write_history(quad.window, blends);
    write_shown(quad.window, shown);
}
