// The 32 features of a quad, for presets E, F and M.

#include "stages/past.glsl"

const float MISSED_DEPTH = 0.99;  // in log2: only a surface at half the samples' distance counts as missed

vec3 read_old_guide(ivec2 quad) { return texelFetch(old_guide, clamp(quad, ivec2(0), last_quad()), 0).xyz; }

// The samples often miss a wire. Its history would then follow the background and tear into dashes, so a much nearer
// surface of the previous frame wins, if its motion brings it to this quad.
Surface front_surface(ivec2 quad) {
    vec3 front = read_old_guide(quad - 1);
    [[unroll]] for (uint n = 1; n < 4; ++n) {
        const vec3 other = read_old_guide(quad + 2 * pixel_of(n) - 1);
        front = other.z > front.z ? other : front;
    }
    const Surface sampled = sampled_surface(render_position(quad));
    [[dont_flatten]] if (exposure.reset != 0 || has(FLAG_RESIZED) || !(front.z > sampled.depth + MISSED_DEPTH)) return sampled;
    const vec3 source = read_old_guide(ivec2(floor(vec2(quad) + 0.5 + 0.5 * front.xy)));
    const bool missed = apart(source.xy, front.xy) < 0.5 && source.z > sampled.depth + MISSED_DEPTH;
    // A surface that stays unseen sinks into the background.
    return missed ? Surface(source.xy, 0.5 * (sampled.depth + source.z),
                            max(sampled.split, 0.25 * apart(source.xy, sampled.motion)), true)
                  : sampled;
}

// `olds` is the history of the quad's pixels. The whole workgroup calls this, with the tile free.
uvec4[FEATURES / GROUP] describe_quad(Patch samples, ivec2 quad, Surface surface, Past past, vec4 olds[4]) {
    const vec3 expected = read_history(middle_in_history(quad, past.was)).rgb;
    const Window window = finish_patch(samples, quad);
    const vec4 middle_sample = window_sample(window, ivec2(0));
    const Contrast contrast = measure_contrast(window_range(window));

    const uvec4 of_pixels[] = pixel_features(window, contrast, olds, past.valid);
    const float surprise = float(past.valid) * squash(contrast.gain * (sample_lightness(middle_sample) - lightness(expected)));
    return uvec4[](
        of_pixels[0], of_pixels[1],
        pack_group(Four(4, -0.08, 3, 4) * Four(contrast.middle, contrast.gain, surprise, abs(surprise)) + Four(-2, 2, 0, -1),
                   doubts(contrast, middle_sample.rgb - expected, mean_colour(olds), past, surface)),
        pack_group(Four(uncovered(past, surface), 3 - 3 * past.trust - 2 * float(surface.missed), 4 * frame.step.x - 2),
                   Real(2) * Four(past.state)));
}
