#version 450
// Steepens the finished picture's edges, held close to each pixel's neighbours so that they get no halo.
#extension GL_EXT_samplerless_texture_functions : require

#include "stages/interface.h"
#include "overlay/interface.h"

layout(push_constant) uniform Push { PictureConstants frame; };
layout(set = 0, binding = OVERLAY_BIND_PICTURE) uniform sampler2D picture;

layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;

#include "overlay/overlay.glsl"
#include "stages/srgb.glsl"

const float GAIN = 2.5;        // on a pixel's difference from its neighbours, at full sharpness
const float OVERSHOOT = 0.15;  // of the neighbours' range
const float WIDEST_STOPS = 2;  // a lamp is many stops above its surroundings, and must not darken them in proportion
const float TOE = 0.02;        // exposed colour, below which the eye no longer sees ratios

vec4 read_picture(ivec2 pixel) { return texelFetch(picture, clamp(pixel, ivec2(0), frame.output_size - 1), 0); }

vec3 perceived(vec3 colour) { return has(FLAG_HDR) ? log2(colour * exposure.blend + TOE) : colour; }

// Bilinear, with the jitter taken out, so that it holds still.
vec3 stretch(ivec2 pixel) {
    const vec2 position = (vec2(pixel) + 0.5) * vec2(frame.render_size) / vec2(frame.output_size) + frame.jitter - 0.5;
    vec3 sum = vec3(0);
    for (int n = 0; n < 4; ++n) {
        const ivec2 corner = ivec2(n & 1, n >> 1);
        const ivec2 texel = clamp(ivec2(floor(position)) + corner, ivec2(0), frame.render_size - 1);
        const vec3 value = texelFetch(colour_image, frame.colour_origin + texel, 0).rgb;
        const vec2 sides = mix(1 - fract(position), fract(position), bvec2(corner));
        sum += sides.x * sides.y * min(mix(vec3(0), value, greaterThan(value, vec3(0))), frame.output_limit);
    }
    return has(FLAG_SRGB_COLOUR) ? encode_srgb(sum) : sum;
}

void main() {
    const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.output_size))) return;

    const vec4 own = read_picture(pixel);
    const int divider = frame.output_size.x / 2;
    if (frame.view == VIEW_SPLIT && pixel.x <= divider) {
        write_output(frame.output_origin + pixel, vec4(pixel.x == divider ? in_game_units(vec3(1)) : stretch(pixel), own.a));
        return;
    }
    const vec3 middle = perceived(own.rgb);
    const ivec2 neighbours[4] = {ivec2(-1, 0), ivec2(1, 0), ivec2(0, -1), ivec2(0, 1)};
    vec3 low = vec3(0), high = vec3(0), detail = vec3(0);
    for (uint n = 0; n < 4; ++n) {
        const vec3 step = clamp(perceived(read_picture(pixel + neighbours[n]).rgb) - middle, -WIDEST_STOPS, WIDEST_STOPS);
        low = min(low, step);
        high = max(high, step);
        detail -= 0.25 * step;
    }
    const vec3 slack = frame.sharpness * OVERSHOOT * (high - low);
    const vec3 change = clamp(frame.sharpness * GAIN * detail, low - slack, high + slack);
    const vec3 colour = has(FLAG_HDR) ? own.rgb + (own.rgb + TOE / exposure.blend) * (exp2(change) - 1)
                                      : min(own.rgb + change, exposure.curved != 0 ? frame.output_limit : 1);
    write_output(frame.output_origin + pixel, vec4(clamp(colour, 0, frame.output_limit), own.a));
}
