// The 3x3 render samples around a quad's centre, in working space. A workgroup converts each sample once, in the tile.
// The kernel defines what goes with a sample's colour, how to get its lightness, and what to do on clipping one:
float fourth_channel(vec3 working, float alpha);
float sample_lightness(vec4 working);
void note_clipping();

#include "stages/srgb.glsl"

const float LARGEST_HALF = 65504;

// The render samples that a workgroup needs.
struct Patch {
    ivec2 first;
    ivec2 size;
    ivec2 places[2];  // of those that this thread has read; from ratio 2 up that is all of its share
    vec4 values[2];   // as the game stored them
};

// A window may be mirrored, and then so are the numbers of its taps and of its quad's pixels.
struct Window {
    vec2 offset;  // from the quad's centre to the middle sample, in render pixels
    vec2 mirror;  // 1 or -1
    int middle;   // in the tile
    ivec2 steps;  // there, to the next tap along each axis
};

// Precise, because the workgroup's bounds and each thread's place must come out of the same rounding.
vec2 render_position(ivec2 quad) {
    precise const vec2 position = vec2(2 * quad + 1) * frame.step + frame.jitter;
    return position;
}

vec2 middle_offset(ivec2 quad) { return 0.5 - fract(render_position(quad)); }

ivec2 clamp_to_render(ivec2 texel) { return clamp(texel, ivec2(0), frame.render_size - 1); }

// Tells the compiler that a product fits 24 bits. A Radeon takes four times as long for any other.
int small(int value) { return value & 0xFFF; }

ivec2 place_in_patch(ivec2 size, uint index) {
    const int row = int((float(index) + 0.5) / float(size.x));
    return ivec2(int(index) - small(row) * small(size.x), row);
}

vec4 read_colour(ivec2 texel) {
    return texelFetch(colour_image, clamp(texel + frame.colour_origin, frame.colour_origin, frame.colour_origin + frame.render_size - 1), 0);
}

vec4 not_negative(vec4 value) { return mix(vec4(0), value, greaterThan(value, vec4(0))); }  // nor NaN

vec4 to_working(vec4 value) {
    value = not_negative(value);
    [[dont_flatten]] if (has(FLAG_SRGB_COLOUR)) value.rgb = encode_srgb(value.rgb);
    vec3 colour = value.rgb;
    if (exposure.curved != 0) {
        colour = min(colour, LARGEST_HALF * max(exposure.per_blend, 1));
        colour /= colour + exposure.per_blend;
    } else if (largest(colour) > WHITE_LIMIT && largest(colour) < LARGEST_HALF) {
        note_clipping();
    }
    colour = min(colour, 1);
    return vec4(colour, fourth_channel(colour, min(value.a, 1)));
}

// Two for each thread, from this index on.
void read_samples(inout Patch samples, uint first) {
    [[unroll]] for (uint i = 0; i < 2; ++i) {
        const ivec2 place = place_in_patch(samples.size, first + i * THREADS + gl_LocalInvocationIndex);
        samples.places[i] = place;
        samples.values[i] = read_colour(samples.first + ivec2(place.x, min(place.y, samples.size.y - 1)));
    }
}

// Called first, so that these reads wait for memory together with the kernel's others.
Patch start_patch() {
    Patch samples;
    samples.first = ivec2(floor(render_position(min(first_quad(), last_quad())))) - 1;
    const ivec2 last = ivec2(floor(render_position(min(first_quad() + 2 * tile_size() - 1, last_quad())))) + 1;
    samples.size = last - samples.first + 1;
    read_samples(samples, 0);
    return samples;
}

// The whole workgroup calls this, when nothing else is using the tile.
Window finish_patch(Patch samples, ivec2 quad) {
    // 4 more than a multiple of 8, which puts the two rows of a token in different banks.
    const int pitch = small((samples.size.x + 3) / 8 * 8 + 4);
    [[dont_unroll]] for (uint done = 2 * THREADS;; done += 2 * THREADS) {
        [[unroll]] for (uint i = 0; i < 2; ++i) {
            const ivec2 place = samples.places[i];
            if (place.y < samples.size.y) tile[small(place.y) * pitch + place.x] = floatBitsToUint(to_working(samples.values[i]));
        }
        if (done >= samples.size.x * samples.size.y) break;
        read_samples(samples, done);
    }
    barrier();

    const ivec2 middle = ivec2(floor(render_position(quad))) - samples.first;
    return Window(middle_offset(quad), vec2(1), small(middle.y) * pitch + middle.x, ivec2(1, pitch));
}

vec4 window_sample(Window window, ivec2 tap) {
    return uintBitsToFloat(tile[window.middle + tap.y * window.steps.y + tap.x * window.steps.x]);
}

struct Range {
    vec4 low, high;
};

// The samples are not negative, so their bits sort as they do, and GPUs compare three integers at a time.
Range window_range(Window window) {
    uvec4 low = tile[window.middle];
    uvec4 high = low;
    [[unroll]] for (int t = 0; t < 4; ++t) {
        const ivec2 tap = ivec2(t % 3, t / 3) - 1;
        const uvec4 one = floatBitsToUint(window_sample(window, tap));
        const uvec4 opposite = floatBitsToUint(window_sample(window, -tap));
        low = min(min(low, one), opposite);
        high = max(max(high, one), opposite);
    }
    return Range(uintBitsToFloat(low), uintBitsToFloat(high));
}

// From one of the quad's pixels to the middle sample, in render pixels.
vec2 pixel_offset(Window window, ivec2 pixel) { return window.offset + (0.5 - vec2(pixel)) * frame.step; }

// The sample nearest to a pixel, and its squared distance in output pixels.
vec4 nearest_sample(Window window, ivec2 pixel, out float distance) {
    const vec2 offset = pixel_offset(window, pixel);
    const bvec2 off_middle = greaterThan(abs(offset), vec2(0.5));
    const vec2 away = mix(offset, offset + vec2(2 * pixel - 1), off_middle) * frame.ratio;
    distance = dot(away, away);
    const ivec2 moves = mix(ivec2(0), (2 * pixel - 1) * window.steps, off_middle);
    return uintBitsToFloat(tile[window.middle + moves.x + moves.y]);
}

// Where the middle sample's point was in the previous output, given where the quad's centre was.
vec2 middle_in_history(ivec2 quad, vec2 was) { return was + middle_offset(quad) * frame.ratio; }

// The history of each of the quad's pixels.
vec4[4] read_pixels(vec2 was, vec2 mirror) {
    vec4 reads[4];
    [[unroll]] for (uint n = 0; n < 4; ++n) reads[n] = read_history(was + mirror * (vec2(pixel_of(n)) - 0.5));
    return reads;
}

// Differences count relative to the contrast of the window.
struct Contrast {
    Range range;
    float middle;  // lightness
    float gain;
};

Contrast measure_contrast(Range range) {
    const float darkest = lightness(range.low.rgb);
    const float brightest = lightness(range.high.rgb);
    return Contrast(range, 0.5 * (darkest + brightest), 2 / (brightest - darkest + 0.04));
}

Four gathered_features(vec4 olds[4], bool valid) {
    return Real(3) * squash(Real(valid ? 4 : 0) * Four(olds[0].a, olds[1].a, olds[2].a, olds[3].a)) - Real(1);
}

// Of each of the quad's pixels, given its history: the old shape, its change, the nearest sample's distance, and the
// weight that is gathered.
uvec4[PIXEL_FEATURES / GROUP] pixel_features(Window window, Contrast contrast, vec4 olds[4], bool valid) {
    vec4 shapes, changes, distances;
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const float near = sample_lightness(nearest_sample(window, pixel_of(n), distances[n]));
        const float old = valid ? lightness(olds[n].rgb) : near;
        shapes[n] = old - contrast.middle;
        changes[n] = near - old;
    }
    const Real gain = Real(contrast.gain);
    return uvec4[](pack_group(Real(2) * squash(gain * Four(shapes)), Real(3) * squash(gain * Four(changes))),
                   pack_group(Real(1) / (Real(0.5) + Four(distances)) - Real(1), gathered_features(olds, valid)));
}
