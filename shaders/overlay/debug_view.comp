#version 450
// Shows the game's motion or depth, where the history was dropped, or half of a plain stretch, in place of the picture.
#extension GL_EXT_samplerless_texture_functions : require

#include "stages/interface.h"
#include "overlay/interface.h"

layout(push_constant) uniform Push { PictureConstants frame; };
layout(set = 0, binding = OVERLAY_BIND_PICTURE) uniform sampler2D picture;
layout(set = 0, binding = OVERLAY_BIND_OLD_HISTORY) uniform sampler2D old_history;
layout(set = 0, binding = OVERLAY_BIND_NEW_HISTORY) uniform sampler2D new_history;
layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;
layout(set = 1, binding = BIND_DEPTH) uniform texture2D depth_image;
layout(set = 1, binding = BIND_MOTION) uniform texture2D motion_image;

#include "overlay/overlay.glsl"
#include "stages/srgb.glsl"

const vec3 BROKEN = vec3(1, 0, 1);
const float HALF_MOTION = 4;     // output pixels in a frame that show at half strength
const float DEPTH_STOPS = 16;    // from white to black

bool is_finite(float value) { return abs(value) < 1e30; }

// The render texel nearest to a pixel, jitter included.
ivec2 render_texel(ivec2 pixel) {
    const vec2 position = (vec2(pixel) + 0.5) * vec2(frame.render_size) / vec2(frame.output_size) + frame.jitter;
    return clamp(ivec2(floor(position)), ivec2(0), frame.render_size - 1);
}

// In output pixels, to where the pixel was.
vec2 read_motion(ivec2 pixel) {
    const ivec2 texel = has(FLAG_OUTPUT_SIZE_MOTION) ? pixel : render_texel(pixel);
    return texelFetch(motion_image, frame.motion_origin + texel, 0).xy * frame.motion_scale + frame.motion_bias;
}

float grey_of(vec3 colour) {
    const float grey = dot(colour, vec3(0.25, 0.5, 0.25));
    return has(FLAG_HDR) ? sqrt(grey * exposure.blend / (1 + grey * exposure.blend)) : grey;
}

// Grows fastest at first, so that a fraction of a pixel shows, and stays below 1.
vec2 shown_movement(vec2 movement) {
    const float speed = length(movement);
    return movement / (sqrt(HALF_MOTION * speed) + speed + 1e-9);
}

// Red grows with movement to the right, and green with movement down; blue is the scene. In each cell of a grid, a white
// needle points from a black dot to where that place is going.
vec3 show_motion(ivec2 pixel, vec3 colour) {
    const vec2 movement = -read_motion(pixel);
    if (!is_finite(movement.x + movement.y)) return BROKEN;
    const int cell = 24 * (1 + frame.output_size.y / 1000);
    const ivec2 centre = min(pixel / cell * cell + cell / 2, frame.output_size - 1);
    const vec2 place = vec2(pixel - centre) * 24 / cell;
    const vec2 needle = 16 * shown_movement(-read_motion(centre));
    if (length(place) < 1.5) return vec3(0);
    if (length(place - needle * clamp(dot(place, needle) / (dot(needle, needle) + 1e-9), 0, 1)) < 0.8) return vec3(1);
    return vec3(0.5 + 0.5 * shown_movement(movement), grey_of(colour));
}

// Near is white. Depth buffers hold about 1 / distance, so each doubling of the distance is one even step.
vec3 show_depth(ivec2 pixel) {
    const float depth = texelFetch(depth_image, frame.depth_origin + render_texel(pixel), 0).x;
    if (has(FLAG_NO_DEPTH)) return vec3(0);
    if (!(depth >= 0 && depth <= 1)) return BROKEN;
    const float nearness = has(FLAG_DEPTH_INVERTED) ? depth : 1 - depth;
    return vec3(max(1 + log2(max(nearness, 1e-30)) / DEPTH_STOPS, 0));
}

// Red, over a grey picture, for the share of its gathered weight that a pixel has lost in this frame.
vec3 show_rejection(ivec2 pixel, vec3 colour) {
    const vec2 was = vec2(pixel) + 0.5 + read_motion(pixel);
    float lost = 1;
    if (exposure.reset == 0 && all(greaterThan(was, vec2(0))) && all(lessThan(was, vec2(frame.output_size)))) {
        const float before = textureLod(old_history, was * frame.pixel_uv, 0).a;
        lost = clamp(1 - texelFetch(new_history, pixel, 0).a / max(before, 1e-4), 0, 1);
    }
    return mix(vec3(0.7 * grey_of(colour)), vec3(1, 0, 0), smoothstep(0.25, 0.75, lost));
}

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

    const vec4 own = texelFetch(picture, pixel, 0);
    if (frame.view == VIEW_SPLIT) {
        const int divider = frame.output_size.x / 2;
        const vec3 colour = pixel.x < divider ? stretch(pixel) : pixel.x == divider ? in_game_units(vec3(1)) : own.rgb;
        write_output(frame.output_origin + pixel, vec4(min(colour, frame.output_limit), own.a));
        return;
    }
    const vec3 shown = frame.view == VIEW_MOTION  ? show_motion(pixel, own.rgb)
                       : frame.view == VIEW_DEPTH ? show_depth(pixel)
                                                  : show_rejection(pixel, own.rgb);
    write_output(frame.output_origin + pixel, vec4(in_game_units(shown), own.a));
}
