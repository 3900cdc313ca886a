// The 3x3 render samples around a quad's centre, in working space. A workgroup converts each sample once, in the tile.
// The kernel defines what goes with a sample's colour, how to get its lightness, and what to do on clipping one:
float fourth_channel(vec3 working, float alpha);
float sample_lightness(vec4 working);
void note_clipping();

#include "stages/srgb.glsl"

const float LARGEST_HALF = 65504;

const uint EARLY_SAMPLES = 2;  // for each thread; from ratio 2 up that is all of them

// The render samples that a workgroup needs.
struct Patch {
    ivec2 first;
    ivec2 size;
    ivec2 early_places[EARLY_SAMPLES];
    vec4 early[EARLY_SAMPLES];  // as the game stored them
};

struct Window {
    vec2 offset;  // from the quad's centre to the middle sample, in render pixels
    int middle;   // in the tile
    int pitch;
};

// Precise, because the workgroup's bounds and each thread's place must come out of the same rounding.
vec2 render_position(ivec2 quad) {
    precise const vec2 position = vec2(2 * quad + 1) * frame.step + frame.jitter;
    return position;
}

ivec2 clamp_to_render(ivec2 texel) { return clamp(texel, ivec2(0), frame.render_size - 1); }

ivec2 place_in_patch(ivec2 size, uint index) {
    const int row = int((float(index) + 0.5) / float(size.x));
    return ivec2(int(index) - row * size.x, row);
}

vec4 read_colour(ivec2 texel) { return texelFetch(colour_image, frame.colour_origin + clamp_to_render(texel), 0); }

// Finite, and not negative.
vec4 to_exposed(vec4 value) {
    value = mix(vec4(0), value, greaterThan(value, vec4(0)));  // also catches NaN
    [[dont_flatten]] if (has(FLAG_SRGB_COLOUR)) value.rgb = encode_srgb(value.rgb);
    return vec4(min(value.rgb * exposure.blend, LARGEST_HALF * max(exposure.blend, 1)), min(value.a, 1));
}

vec4 to_working(vec4 value) {
    const vec4 exposed = to_exposed(value);
    vec3 colour = exposed.rgb;
    if (exposure.curved != 0) {
        colour /= 1 + colour;
    } else {
        const float most = max(colour.r, max(colour.g, colour.b));
        if (most > WHITE_LIMIT && most < LARGEST_HALF) note_clipping();
        colour = min(colour, 1);
    }
    return vec4(colour, fourth_channel(colour, exposed.a));
}

// Called first, so that these reads wait for memory together with the kernel's others.
Patch start_patch() {
    Patch samples;
    samples.first = ivec2(floor(render_position(min(first_quad(), last_quad())))) - 1;
    const ivec2 last = ivec2(floor(render_position(min(first_quad() + 2 * tile_size() - 1, last_quad())))) + 1;
    samples.size = last - samples.first + 1;
    [[unroll]] for (uint i = 0; i < EARLY_SAMPLES; ++i) {
        samples.early_places[i] = place_in_patch(samples.size, i * THREADS + gl_LocalInvocationIndex);
        samples.early[i] = read_colour(samples.first + min(samples.early_places[i], samples.size - 1));
    }
    return samples;
}

// The whole workgroup calls this, when nothing else is using the tile.
Window finish_patch(Patch samples, ivec2 quad) {
    // 4 more than a multiple of 8, which puts the two rows of a token in different banks.
    const int pitch = (samples.size.x + 3) / 8 * 8 + 4;
    const uint count = samples.size.x * samples.size.y;
    [[unroll]] for (uint i = 0; i < EARLY_SAMPLES; ++i) {
        const ivec2 place = samples.early_places[i];
        if (place.y < samples.size.y) tile[place.y * pitch + place.x] = floatBitsToUint(to_working(samples.early[i]));
    }
    [[dont_unroll]] for (uint done = EARLY_SAMPLES * THREADS; done < count; done += THREADS) {
        const ivec2 place = place_in_patch(samples.size, done + gl_LocalInvocationIndex);
        if (place.y < samples.size.y) {
            tile[place.y * pitch + place.x] = floatBitsToUint(to_working(read_colour(samples.first + place)));
        }
    }
    barrier();

    const vec2 position = render_position(quad);
    const ivec2 middle = ivec2(floor(position)) - samples.first;
    return Window(0.5 - fract(position), middle.y * pitch + middle.x, pitch);
}

vec4 window_sample(Window window, ivec2 tap) {
    return uintBitsToFloat(tile[window.middle + tap.y * window.pitch + tap.x]);
}

struct Range {
    vec4 low, high;
};

// The samples are not negative, so their bits sort as they do, and GPUs compare three integers at a time.
Range window_range(Window window) {
    uvec4 low = tile[window.middle];
    uvec4 high = low;
    [[unroll]] for (int tap = 0; tap < 4; ++tap) {
        const int offset = (tap / 3 - 1) * window.pitch + tap % 3 - 1;
        const uvec4 one = tile[window.middle + offset];
        const uvec4 opposite = tile[window.middle - offset];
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
    return window_sample(window, mix(ivec2(0), 2 * pixel - 1, off_middle));
}

// Where the middle sample's point was in the previous output, given where the quad's centre was.
vec2 middle_in_history(ivec2 quad, vec2 was) { return was + (0.5 - fract(render_position(quad))) * frame.ratio; }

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

uvec4 pack_group(vec4 first, vec4 second) {
    return uvec4(packHalf2x16(first.xy), packHalf2x16(first.zw), packHalf2x16(second.xy), packHalf2x16(second.zw));
}

// Of each of the quad's pixels, given its history: the old shape, its change, the nearest sample's distance, and the
// weight that is gathered.
uvec4[PIXEL_FEATURES / GROUP] pixel_features(Window window, Contrast contrast, vec4 olds[4], bool valid) {
    vec4 shapes, changes, closeness, gathered;
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        float distance;
        const float near = sample_lightness(nearest_sample(window, pixel_of(n), distance));
        const float old = valid ? lightness(olds[n].rgb) : near;
        shapes[n] = 2 * squash(contrast.gain * (old - contrast.middle));
        changes[n] = 3 * squash(contrast.gain * (near - old));
        closeness[n] = 2 / (1 + 2 * distance) - 1;
        gathered[n] = 3 * squash(4 * float(valid) * olds[n].a) - 1;
    }
    return uvec4[](pack_group(shapes, changes), pack_group(closeness, gathered));
}
