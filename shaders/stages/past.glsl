// Follows a quad's motion to what the previous frame left there, and how that differs from what the quad shows now.

#include "stages/motion.glsl"

const float MASK_STRENGTH = 0.85;

layout(set = 0, binding = BIND_OLD_GUIDE) uniform sampler2D old_guide;
layout(set = 0, binding = BIND_OLD_STATE) uniform sampler2D old_state;
layout(set = 1, binding = BIND_MASK) uniform texture2D mask_image;

float read_mask(vec2 position) {
    if (!has(FLAG_MASK)) return 0;
    const float mask = texelFetch(mask_image, frame.mask_origin + clamp_to_render(ivec2(floor(position))), 0).x;
    return mask > 0 ? min(mask, 1 - float(frame.flags >> MASK_CUT_BIT) / 255) : 0;
}

// As the guide will hold it; an image store might round another way.
vec2 round_to_half(vec2 value) { return unpackHalf2x16(packHalf2x16(value)); }

struct Past {
    vec2 motion;
    vec2 was;  // where the quad's centre was, in output pixels
    bool valid;
    float trust;
    vec3 guide;  // motion and depth there
    vec4 state;
};

Past follow(ivec2 quad, Surface surface, float mask) {
    Past past;
    past.motion = round_to_half(surface.motion);
    past.was = vec2(2 * quad + 1) + past.motion;
    past.valid = exposure.reset == 0 && all(greaterThan(past.was, vec2(0))) &&
                 all(lessThan(past.was, vec2(frame.output_size) + 0.5));
    past.trust = past.valid ? 1 - MASK_STRENGTH * mask : 0;
    // Without a previous frame the guide holds anything, NaN included. The other images have no such values.
    const vec2 uv = past.was * frame.guide_uv;
    const vec3 stored = textureLod(old_guide, uv, 0).xyz;
    past.guide = past.valid ? stored : vec3(past.motion, surface.depth);
    past.state = float(past.valid) * (STATE_IN_GUIDE ? vec4(read_packed_state(old_guide, uv), 0) : textureLod(old_state, uv, 0));
    return past;
}

// A difference of motion or depth may be past what a half holds.
Four squash_any(vec4 x) { return squash(Four(clamp(x, -1024, 1024))); }

vec3 mean_colour(vec4 pixels[4]) { return 0.25 * (pixels[0].rgb + pixels[1].rgb + pixels[2].rgb + pixels[3].rgb); }

// How the colour of the middle sample differs from what the history expects, and how far the mean of the quad's history
// is outside the window's range.
vec2 misfits(Range range, vec3 error, vec3 mean) {
    const vec3 outside = abs(mean - clamp(mean, range.low.rgb, range.high.rgb));
    return vec2(abs(error.r - error.g) + abs(error.b - error.g), outside.r + outside.g + outside.b);
}

float warp_blur(Past past) {
    const vec2 variance = fract(past.motion) * (1 - fract(past.motion));
    return variance.x + variance.y;
}

// Those three, and how the samples' motions differ.
Four doubts(Contrast contrast, vec3 error, vec3 mean, Past past, Surface surface) {
    const float gain = past.valid ? contrast.gain * 0.5 / contrast.middle : 0;  // for differences before the square root
    const Four sizes = Four(3, 4, 0, 3) * squash_any(vec4(gain * misfits(contrast.range, error, mean), 0, surface.split));
    return Four(sizes.xy, 4 * warp_blur(past) - 1, sizes.w);
}

// Whether something nearer was here, or something that moved otherwise.
Pair uncovered(Past past, Surface surface) {
    return Pair(2, 3) * squash_any(vec4(4 * (past.guide.z - surface.depth), apart(past.guide.xy, past.motion), 0, 0)).xy;
}
