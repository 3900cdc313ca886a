// Writes a quad's finished pixels to the history and to the game's output.

#include "stages/output.glsl"

layout(set = 0, binding = BIND_NEW_HISTORY, rgba16) writeonly uniform image2D new_history;
layout(set = 0, binding = BIND_NEW_ALPHA, r16) writeonly uniform image2D new_alpha;

const float STEP = 1.0 / 65535;   // of the history
const float COARSE = 192 * STEP;  // this near to either end, a step is over half a percent of the linear value
const float DOUBT = 32 * STEP;    // how far rounding can leave a history behind, when each frame has a small share
const float FINEST = 1e-5;        // the same for a float, near 1

// The kernel defines this: the samples at each pixel's place, exact on a ramp and within their range.
vec3[4] interpolate_samples(Window window, Range range);

// Moves colours that the history holds too coarsely towards the samples, as far as they are in doubt.
void repair(Window window, Range range, inout vec4 shown[4]) {
    const vec3 sampled[] = interpolate_samples(window, range);
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const vec3 colour = shown[n].rgb;
        const vec3 doubt = clamp(DOUBT + colour * (float(exposure.curved) * DOUBT / COARSE * colour - DOUBT / COARSE), 0, 1);
        shown[n].rgb = clamp(sampled[n], colour - doubt, colour + doubt);
    }
}

// From working space to the game's.
void finish_colours(ivec2 quad, Window window, Range range, inout vec4 shown[4]) {
    const float most = largest(range.high.rgb);
    const bool curved = exposure.curved != 0;
    [[dont_flatten]] if ((most > 0 && largest(range.low.rgb) < COARSE) || (most > 1 - COARSE && curved)) repair(window, range, shown);
    [[dont_flatten]] if (!curved) return;
    const vec3 limit = vec3(min(frame.output_limit, exposure.per_blend / FINEST));
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        precise const vec3 rest = fma(shown[n].rgb, vec3(-exposure.blend), vec3(exposure.blend));
        shown[n].rgb = min(shown[n].rgb / abs(rest), limit);
    }
    // What lies beyond that limit takes the middle sample's value.
    [[dont_flatten]] if (most < 1 - FINEST) return;
    const vec3 middle = not_negative(read_colour(ivec2(floor(render_position(quad))))).rgb;
    const vec3 top = clamp(middle, limit, max(limit, min(frame.output_limit, LARGEST_HALF)));
    [[unroll]] for (uint n = 0; n < 4; ++n) shown[n].rgb = mix(top, shown[n].rgb, lessThan(shown[n].rgb, limit));
}

// Pixels change hands before they are written, so that four neighbouring threads write a quad and fill a memory sector.
// The tile holds them by their number in the quad, and then by thread.
#ifdef WITHIN_TOKENS
// Those four take the quads of their own token. They are lanes of one subgroup, so the rest need not wait for them.
const uint PIXEL_PITCH = THREADS + 1;  // keeps a quad's pixels in different banks

void wait_for_partners() {
    subgroupMemoryBarrierShared();
    subgroupBarrier();
}

uint owner_in(uint round) { return (gl_LocalInvocationIndex & ~3u) + round; }
ivec2 quad_in(uint round) { return 2 * local_token(gl_LocalInvocationIndex / 4) + pixel_of(round); }
#else
// In each round the workgroup takes a quarter of its quads, which is whole rows of tokens or part of one.
const uint PIXEL_PITCH = THREADS + 2;

void wait_for_partners() { barrier(); }
uint owner_in(uint round) { return gl_LocalInvocationIndex / 4 + round * TOKENS; }
ivec2 quad_in(uint round) { return local_quad(gl_LocalInvocationIndex / 4) + 2 * local_token(round * TOKENS / 4); }
#endif

// Nothing else may be using this thread's part of the tile.
void hand_over(Window window, vec4 pixels[4]) {
    const uint flips = uint(window.mirror.x < 0) + 2 * uint(window.mirror.y < 0);
    [[unroll]] for (uint n = 0; n < 4; ++n) tile[(n ^ flips) * PIXEL_PITCH + gl_LocalInvocationIndex] = floatBitsToUint(pixels[n]);
    wait_for_partners();
}

// Returns whether the pixel is in the picture.
bool take_over(uint round, out ivec2 pixel, out vec4 value) {
    const uint n = gl_LocalInvocationIndex % 4;
    pixel = 2 * (first_quad() + quad_in(round)) + pixel_of(n);
    value = uintBitsToFloat(tile[n * PIXEL_PITCH + owner_in(round)]);
    return all(lessThan(pixel, frame.output_size));
}

// `blends` are colour in the old history's space, and the gathered weight. The store makes a negative value 0.
void write_history(Window window, vec4 blends[4]) {
    [[dont_flatten]] if (exposure.to_stored != 1) {
        [[unroll]] for (uint n = 0; n < 4; ++n) {
            blends[n].rgb /= abs(fma(blends[n].rgb, vec3(1 - 1 / exposure.to_stored), vec3(1 / exposure.to_stored)));
        }
    }
    barrier();  // the samples are still in the tile
    hand_over(window, blends);
    [[unroll]] for (uint round = 0; round < 4; ++round) {
        ivec2 pixel;
        vec4 value;
        if (take_over(round, pixel, value)) imageStore(new_history, pixel, value);
    }
}

void write_shown(Window window, vec4 shown[4]) {
    wait_for_partners();
    hand_over(window, shown);
    [[unroll]] for (uint round = 0; round < 4; ++round) {
        ivec2 pixel;
        vec4 value;
        if (!take_over(round, pixel, value)) continue;
        write_output(frame.output_origin + pixel, value);
        if (UPSCALE_ALPHA) imageStore(new_alpha, pixel, vec4(value.a));
    }
}
