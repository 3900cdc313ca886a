// Writes finished pixels to the history and to the game's output.

layout(constant_id = 8) const bool UPSCALE_ALPHA = false;

layout(set = 0, binding = BIND_NEW_HISTORY, rgba16) writeonly uniform image2D new_history;
layout(set = 0, binding = BIND_NEW_ALPHA, r16) writeonly uniform image2D new_alpha;

bool is_in_picture(ivec2 pixel) { return all(lessThan(pixel, frame.output_size)); }

const float STEP = 1.0 / 65535;  // of the history
const float COARSE = 192 * STEP;  // this near to either end, a step is over half a percent of the linear value
const float DOUBT = 32 * STEP;    // how far rounding can leave a history behind, when each frame has a small share

// Moves a colour that the history holds too coarsely towards a bilinear filter of the samples, as far as it is in doubt.
// `rest` is 1 - colour, which near 1 is exact only if it is summed apart.
void repair(ivec2 pixel, inout vec3 colour, inout vec3 rest) {
    const vec2 position = (vec2(pixel) + 0.5) * frame.step + frame.jitter - 0.5;
    vec3 filtered = vec3(0), filtered_rest = vec3(0);
    [[dont_unroll]] for (uint n = 0; n < 4; ++n) {
        const vec2 sides = mix(1 - fract(position), fract(position), bvec2(pixel_of(n)));
        const vec3 value = to_exposed(read_colour(ivec2(floor(position)) + pixel_of(n))).rgb;
        const vec3 weight = sides.x * sides.y / (1 + float(exposure.curved) * value);
        filtered += weight * value;
        filtered_rest += weight;
    }
    const vec3 doubt = DOUBT * clamp(1 - (exposure.curved != 0 ? min(colour, rest) : colour) / COARSE, 0, 1);
    const bvec3 agrees = lessThan(abs(filtered - colour), doubt);
    colour += clamp(filtered - colour, -doubt, doubt);
    rest = mix(max(1 - colour, STEP), filtered_rest, agrees);
}

void show_pixel(ivec2 pixel, vec3 colour, float alpha) {
    vec3 rest = 1 - colour;
    const float most = max(colour.r, max(colour.g, colour.b));
    [[dont_flatten]] if ((most > 0 && most < COARSE) || (most > 1 - COARSE && exposure.curved != 0)) repair(pixel, colour, rest);
    if (exposure.curved != 0) colour = min(colour / (rest * exposure.blend), frame.output_limit);
    write_output(frame.output_origin + pixel, vec4(colour, alpha));
}

// `blend` is colour in the old history's space, and the gathered weight.
void write_pixel(ivec2 pixel, vec4 blend, float alpha, bool to_history, bool to_output) {
    if (!is_in_picture(pixel)) return;
    vec3 stored = blend.rgb;
    [[dont_flatten]] if (exposure.to_stored != 1) {
        stored = exposure.to_stored * stored / (max(1 - stored, STEP) + exposure.to_stored * stored);
    }
    if (to_history) imageStore(new_history, pixel, vec4(stored, blend.a));
    if (to_history && UPSCALE_ALPHA) imageStore(new_alpha, pixel, vec4(alpha));
    if (to_output) show_pixel(pixel, blend.rgb, alpha);
}

// Adding this leaves a value from 0 to 1 in the low 16 bits of the mantissa, rounded. NVIDIA's own conversion runs at
// a quarter of the rate.
const float UNORM_BIAS = 1 << 23;

uvec2 pack_blend(vec4 blend) {
    const uvec4 bits = floatBitsToUint(fma(blend, vec4(65535), vec4(UNORM_BIAS)));
    return bits.xz & 0xFFFF | bits.yw << 16;
}

vec4 unpack_blend(uvec2 bits) {
    const uvec4 biased = uvec4(bits & 0xFFFF, bits >> 16).xzyw | floatBitsToUint(UNORM_BIAS);
    precise const vec4 steps = uintBitsToFloat(biased) - UNORM_BIAS;
    return steps * STEP;
}

// Pixels change hands first, so that neighbouring threads write neighbouring pixels and fill whole memory sectors.
// The blends are from 0 to 1.
void write_pixels(vec4 blends[4], vec4 alphas, bool to_history, bool to_output) {
    const uint pitch = 2 * TILE_WIDTH + 2;  // a vector holds two pixels of a row
    const uint first_alpha = 4 * TILE_ROWS * pitch;
    const uint thread = gl_LocalInvocationIndex;
    const ivec2 quad = local_quad(thread);
    barrier();
    [[unroll]] for (uint row = 0; row < 2; ++row) {
        tile[(2 * quad.y + row) * pitch + quad.x] = uvec4(pack_blend(blends[2 * row]), pack_blend(blends[2 * row + 1]));
    }
    if (UPSCALE_ALPHA) tile[first_alpha + quad.y * 2 * TILE_WIDTH + quad.x] = floatBitsToUint(alphas);
    barrier();
    const ivec2 first = 2 * ivec2(thread / 4 % (2 * TILE_WIDTH), thread / (8 * TILE_WIDTH)) + pixel_of(thread % 4);
    [[unroll]] for (uint round = 0; round < 4; ++round) {
        const ivec2 at = first + ivec2(0, round * TILE_ROWS);
        const uint pair = at.y * pitch + at.x / 2;
        const uvec2 bits = uvec2(tile[pair][at.x % 2 * 2], tile[pair][at.x % 2 * 2 + 1]);
        const uint alphas_at = first_alpha + at.y / 2 * 2 * TILE_WIDTH + at.x / 2;
        write_pixel(2 * first_quad() + at, unpack_blend(bits),
                    UPSCALE_ALPHA ? uintBitsToFloat(tile[alphas_at][thread % 4]) : 1, to_history, to_output);
    }
}
