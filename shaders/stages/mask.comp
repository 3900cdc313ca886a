#version 450
// Makes a bias mask for a game: how far its translucent things have changed each pixel.
#extension GL_EXT_samplerless_texture_functions : require

#include "stages/interface.h"

layout(local_size_x = MASK_GROUP, local_size_y = MASK_GROUP) in;
layout(push_constant) uniform Push { MaskConstants recipe; };
layout(binding = 0) uniform texture2D colour_image;
layout(binding = 1) uniform texture2D opaque_image;
#ifdef TYPED_OUTPUT
layout(binding = 2, r8) writeonly uniform image2D mask_image;
#else
layout(binding = 2) writeonly uniform image2D mask_image;
#endif

bool has(uint flag) { return (recipe.flags & flag) != 0; }
float largest(vec3 colour) { return max(colour.r, max(colour.g, colour.b)); }

vec3 mapped(vec3 colour) {
    if (has(MASK_TONE_MAP)) colour /= 1 + max(largest(colour), 0);
    if (has(MASK_INVERSE_TONE_MAP)) colour /= max(1 - largest(colour), 1.0 / 65504);
    return colour;
}

void main() {
    const ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, recipe.size))) return;
    const vec3 change = abs(mapped(texelFetch(colour_image, texel, 0).rgb) - mapped(texelFetch(opaque_image, texel, 0).rgb));
    const float strength = recipe.scale * (has(MASK_LARGEST_CHANNEL) ? largest(change) : length(change));
    imageStore(mask_image, texel, vec4(!has(MASK_THRESHOLD) ? strength : strength >= recipe.cutoff ? recipe.binary_value : 0));
}
