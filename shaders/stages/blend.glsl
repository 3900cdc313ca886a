// The body of both reconstructions: blends the warped history with a filter of the new samples, as the controls say.

const float MAX_WEIGHT = 16;  // of the samples gathered in a history pixel; its alpha holds the weight over this
const float OVERSHOOT = 0.45;
const float FALLOFF = 3.75;   // the nearest sample's weight halves this many times per squared output pixel

layout(constant_id = 6) const uint HIDDEN_WEIGHTS = 0;
layout(constant_id = 7) const uint HEAD_WEIGHTS = 0;

layout(set = 0, binding = BIND_OLD_ALPHA) uniform sampler2D old_alpha;
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) readonly uniform image2D guide;
layout(set = 0, binding = BIND_NEW_STATE, rgba8_snorm) writeonly uniform image2D new_state;

// tools/train/stages.py says what each does.
struct Controls {
    vec2 narrowness;
    float slant;
    vec4 keep;  // for each pixel
    float decay, gain, outlier;
    float detail;  // after its sigmoid
    vec2 sharpen;
    float restrain, doubt, prior;
    vec4 state;
    vec4 correction;  // for each pixel, of what is shown but not of the history
};

// The kernel defines these. The whole workgroup calls the first two, with the tile free, and it is free after the second.
void load_tokens();
void run_head();
Controls quad_controls(Window window, Range range, vec4 reads[4], bool valid);
void filter_samples(Window window, vec2 was, Controls controls, float detail, out vec4 filtered[4]);

float fourth_channel(vec3 working, float alpha) { return alpha; }
float sample_lightness(vec4 working) { return lightness(working.rgb); }
void note_clipping() {}

// For each axis, the square root of the exponent at a distance of one render pixel.
vec2 filter_narrowness(Controls controls) { return exp2(0.5 * clamp(controls.narrowness, -3, 1.5) + 1); }

// Bilinear reads, then a cross of five taps each way that undoes their blur and phase error.
void warp_history(vec2 start, vec2 motion, vec2 sharpen, vec4 reads[4], out vec3 warped[4]) {
    const vec2 variance = fract(motion) * (1 - fract(motion));
    const vec2 second = min(sharpen, 0.5 + 2 * variance) * variance;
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

void reconstruct(bool corrects) {
    const ivec2 quad = quad_in_picture();
    const vec4 guide_texel = imageLoad(guide, quad);
    const Patch samples = start_patch();
    load_tokens();

    // These four bring most of the history that the quad needs into the cache while the network runs.
    const vec2 motion = guide_texel.xy;
    const float trust = guide_texel.w;
    const vec2 start = vec2(2 * quad) + 0.5 + motion;
    vec4 reads[4];
    [[unroll]] for (uint n = 0; n < 4; ++n) reads[n] = read_history(start + vec2(pixel_of(n)));

    run_head();
    const Window window = finish_patch(samples, quad);
    const Range range = window_range(window);
    const Controls controls = quad_controls(window, range, reads, trust > 0);
    if (quad == own_quad()) imageStore(new_state, quad, controls.state / (1 + abs(controls.state)));
    const float detail = trust * controls.detail;
    vec4 filtered[4];
    filter_samples(window, start + 0.5, controls, detail, filtered);
    vec3 olds[4];
    // A stretched history is read between its texels, even at rest.
    const vec2 shift = has(FLAG_RESIZED) ? start * frame.pixel_uv * vec2(imageSize(new_history)) - 0.5 : motion;
    warp_history(start, shift, 1 / (1 + exp2(1 - controls.sharpen)), reads, olds);

    const vec4 low = range.low;
    const vec4 high = range.high;
    const vec3 old_peak = trust * max(max(reads[0].rgb, reads[1].rgb), max(reads[2].rgb, reads[3].rgb));
    const float contrast = luma(high.rgb) - luma(low.rgb) + 0.02;
    const float decay = sigmoid(controls.decay + 3);
    const float restrain = sigmoid(controls.restrain - 2);
    const float prior = exp2(clamp(controls.prior + 1, -6, 5));
    const vec3 limit = min(max(high.rgb * (1 + OVERSHOOT - OVERSHOOT * high.rgb), old_peak), 1);
    const vec3 least = min(high.rgb, STEP);  // a pixel that is 0 is known to be black, and needs no repair
    vec4 blends[4], corrected[4];
    vec4 alphas = vec4(1);
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const ivec2 pixel = pixel_of(n);
        float distance;
        const vec4 near = nearest_sample(window, pixel, distance);
        const float gap = trust * abs(luma(near.rgb) - luma(olds[n]));
        const float mismatch = 4 * gap / (gap + contrast);
        const float keep = trust * sigmoid(controls.keep[n] + 3 + controls.doubt * mismatch);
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
        blends[n] = vec4(min(max(colour, least), limit), clamp((gathered + added) / MAX_WEIGHT, 0, 1));
        const vec3 correction = 0.125 * controls.correction[n] * (high.rgb - low.rgb);
        corrected[n] = vec4(min(max(colour + correction, least), limit), 0);
        if (UPSCALE_ALPHA) {
            // The network never sees alpha, so its history is always held within the new samples.
            const float old = textureLod(old_alpha, (start + vec2(pixel)) * frame.pixel_uv, 0).x;
            alphas[n] = current.a + kept * clamp(old, low.a, high.a);
        }
    }
    write_pixels(blends, alphas, true, !corrects);
    if (corrects) write_pixels(corrected, alphas, false, true);
}
