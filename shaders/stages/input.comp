#version 450
// Compares the new samples with the warped history, and writes the result as the trunk's tokens.

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/motion.glsl"
#include "stages/features.glsl"

const float MISSED_DEPTH = 0.99;  // in log2: only a surface at half the samples' distance counts as missed

layout(constant_id = 7) const bool EMBEDS = true;  // the transformer takes the features as they are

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

void describe_quad(out uvec4 features[FEATURES / GROUP]) {
    const ivec2 quad = quad_in_picture();
    const Patch samples = start_patch();
    const float mask = read_mask(render_position(quad));
    const Surface surface = front_surface(quad);
    const Past past = follow(quad, surface, mask);
    const float valid = float(past.valid);

    vec4 olds[4];
    [[unroll]] for (uint n = 0; n < 4; ++n) olds[n] = read_history(past.was + (vec2(pixel_of(n)) - 0.5));
    const vec3 expected = read_history(middle_in_history(quad, past.was)).rgb;
    const Window window = finish_patch(samples, quad);
    const vec4 middle_sample = window_sample(window, ivec2(0));
    const Contrast contrast = measure_contrast(window_range(window));

    const uvec4 of_pixels[] = pixel_features(window, contrast, olds, past.valid);
    const vec3 mean = 0.25 * (olds[0].rgb + olds[1].rgb + olds[2].rgb + olds[3].rgb);
    const float surprise = valid * squash(contrast.gain * (middle_sample.w - lightness(expected)));

    features[0] = of_pixels[0];
    features[1] = of_pixels[1];
    features[2] = pack_group(vec4(4 * contrast.middle - 2, 2 - 0.08 * contrast.gain, 3 * surprise, 4 * abs(surprise) - 1),
                             doubts(contrast, middle_sample.rgb - expected, mean, past, surface));
    features[3] = pack_group(
        vec4(uncovered(past, surface), 3 - 3 * past.trust - 2 * float(surface.missed), 4 * frame.step.x - 2),
        2 * past.state);
}

// Threads change hands, so that each pair of them fills a memory sector.
void write_chunk(uint chunk, uvec4 first, uvec4 second) {
    const uint groups = 4 * CHUNK_GROUPS;
    share_chunk(first, second);
    barrier();
    [[unroll]] for (uint round = 0; round < CHUNK_GROUPS; ++round) {
        const uint token = (round * THREADS + gl_LocalInvocationIndex) / groups;
        const uint group = gl_LocalInvocationIndex % groups;
        const uint quad = 4 * token_index(token) + group / CHUNK_GROUPS;
        tokens[quad * (FEATURES / GROUP) + chunk * CHUNK_GROUPS + group % CHUNK_GROUPS] =
            tile[token * token_pitch(4 * EMBED_CHUNK) + group];
    }
}

void main() {
    uvec4 features[FEATURES / GROUP];
    describe_quad(features);
    if (EMBEDS) {
        embed_chunk(FEATURES, 0, features[0], features[1]);
        embed_chunk(FEATURES, 1, features[2], features[3]);
        write_token(FEATURES);
    } else {
        write_chunk(0, features[0], features[1]);
        write_chunk(1, features[2], features[3]);
    }
}
