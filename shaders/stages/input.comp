#version 450
// Compares the new samples with the warped history, and writes the result as the trunk's tokens.

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/motion.glsl"

const float MASK_STRENGTH = 0.85;

layout(constant_id = 5) const uint EMBED_WEIGHTS = 0;
layout(constant_id = 6) const bool EMBEDS = true;  // the transformer takes the features as they are

layout(set = 0, binding = BIND_TOKENS) restrict writeonly buffer Tokens { uvec4 tokens[]; };
layout(set = 0, binding = BIND_OLD_STATE) uniform sampler2D old_state;
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) writeonly uniform image2D new_guide;
layout(set = 1, binding = BIND_MASK) uniform texture2D mask_image;

float fourth_channel(vec3 working, float alpha) { return lightness(working); }

float read_mask(vec2 position) {
    if (!has(FLAG_MASK)) return 0;
    const float mask = texelFetch(mask_image, frame.mask_origin + clamp_to_render(ivec2(floor(position))), 0).x;
    return mask > 0 ? min(mask, 1) : 0;
}

// As the guide will hold it; an image store might round another way.
vec2 round_to_half(vec2 value) { return unpackHalf2x16(packHalf2x16(value)); }

uvec4 pack_group(vec4 first, vec4 second) {
    return uvec4(packHalf2x16(first.xy), packHalf2x16(first.zw), packHalf2x16(second.xy), packHalf2x16(second.zw));
}

void describe_quad(out uvec4 features[FEATURES / GROUP]) {
    // The trunk's grid is padded; quads beyond the picture repeat the last one.
    const ivec2 own_quad = first_quad() + local_quad(gl_LocalInvocationIndex);
    const ivec2 quad = min(own_quad, last_quad());
    const Patch samples = start_patch();
    const float mask = read_mask(render_position(quad));
    const Surface surface = front_surface(quad);

    const vec2 motion = round_to_half(surface.motion);
    const vec2 was = vec2(2 * quad + 1) + motion;
    const bool valid = exposure.reset == 0 && all(greaterThan(was, vec2(0))) &&
                       all(lessThan(was, vec2(frame.output_size) + 0.5));
    const float trust = float(valid) * (1 - MASK_STRENGTH * mask);
    if (quad == own_quad) imageStore(new_guide, quad, vec4(motion, round_to_half(vec2(surface.depth, trust))));

    vec4 olds[4];
    [[unroll]] for (uint n = 0; n < 4; ++n) olds[n] = read_history(was + (vec2(pixel_of(n)) - 0.5));
    const vec3 expected = read_history(middle_in_history(quad, was)).rgb;
    const vec3 stored_guide = textureLod(old_guide, was * frame.guide_uv, 0).xyz;
    const vec4 state = textureLod(old_state, was * frame.guide_uv, 0);
    const Window window = finish_patch(samples, quad);
    // Without a previous frame the guide holds anything, NaN included. The other images have no such values.
    const vec3 before = valid ? stored_guide : vec3(motion, surface.depth);

    const vec4 middle_sample = window_sample(window, ivec2(0));
    const Range range = window_range(window);
    const vec3 low = range.low.rgb;
    const vec3 high = range.high.rgb;
    const float middle = 0.5 * (lightness(low) + lightness(high));
    const float gain = 2 / (lightness(high) - lightness(low) + 0.04);
    const float linear_gain = valid ? gain * 0.5 / middle : 0;

    vec4 shapes, changes, closeness, gathered;
    vec3 mean = vec3(0);
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        float distance;
        const float near = nearest_sample(window, pixel_of(n), distance).w;
        const float old = valid ? lightness(olds[n].rgb) : near;
        shapes[n] = 2 * squash(gain * (old - middle));
        changes[n] = 3 * squash(gain * (near - old));
        closeness[n] = 2 / (1 + 2 * distance) - 1;
        gathered[n] = 3 * squash(4 * float(valid) * olds[n].a) - 1;
        mean += 0.25 * olds[n].rgb;
    }

    const float surprise = float(valid) * squash(gain * (middle_sample.w - lightness(expected)));
    const vec3 error = middle_sample.rgb - expected;
    const float chroma = squash(linear_gain * (abs(error.r - error.g) + abs(error.b - error.g)));
    const vec3 outside = abs(mean - clamp(mean, low, high));
    const vec2 blur = fract(motion) * (1 - fract(motion));

    features[0] = pack_group(shapes, changes);
    features[1] = pack_group(closeness, gathered);
    features[2] = pack_group(vec4(4 * middle - 2, 2 - 0.08 * gain, 3 * surprise, 4 * abs(surprise) - 1),
                             vec4(3 * chroma, 4 * squash(linear_gain * (outside.r + outside.g + outside.b)),
                                  4 * (blur.x + blur.y) - 1, 3 * squash(surface.split)));
    features[3] = pack_group(vec4(2 * squash(4 * (before.z - surface.depth)), 3 * squash(apart(before.xy, motion)),
                                  3 - 3 * trust - 2 * float(surface.missed), 4 * frame.step.x - 2),
                             2 * float(valid) * state);
}

// Neighbouring threads write neighbouring groups.
void write_features() {
    const uint groups = 4 * FEATURES / GROUP;
    barrier();
    [[unroll]] for (uint round = 0; round < FEATURES / GROUP; ++round) {
        const uint token = (round * THREADS + gl_LocalInvocationIndex) / groups;
        const uint group = gl_LocalInvocationIndex % groups;
        const ivec2 at = first_token() + local_token(token);
        tokens[(at.y * frame.token_columns + at.x) * groups + group] = tile[token * token_pitch(4 * FEATURES) + group];
    }
}

void main() {
    uvec4 features[FEATURES / GROUP];
    describe_quad(features);
    barrier();
    [[unroll]] for (uint group = 0; group < FEATURES / GROUP; ++group) {
        tile[quad_groups(FEATURES) + group] = features[group];
    }
    if (!EMBEDS) {
        write_features();
        return;
    }
    const uint embedded = TOKENS * token_pitch(4 * FEATURES);
    multiply(Layer(4 * FEATURES, TOKEN_CHANNELS, false, EMBED_WEIGHTS), 0, embedded);
    barrier();

    const uint groups = TOKEN_CHANNELS / GROUP;
    const uint token = gl_LocalInvocationIndex / groups;
    const uint group = gl_LocalInvocationIndex % groups;
    if (token < TOKENS) {
        const ivec2 at = first_token() + local_token(token);
        tokens[(at.y * frame.token_columns + at.x) * groups + group] = tile[embedded + token * token_pitch(TOKEN_CHANNELS) + group];
    }
}
