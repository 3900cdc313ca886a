// The 3x3 render samples around a quad's centre, in working space. A workgroup converts each sample once, in the tile.
// The kernel defines what goes with a sample's colour:
float fourth_channel(vec3 working, float alpha);

const float BRIGHTEST_EXPOSED = 65534;  // the most that 16 bits of x / (1 + x) can tell from infinity

struct Window {
    vec2 centre;    // of the quad, in output pixels
    vec2 position;  // of that centre among the render samples
    vec2 offset;    // from there to the middle sample, in render pixels
    int middle;     // in the tile
    int pitch;
};

// Precise, because the workgroup's bounds and each thread's place must come out of the same rounding.
vec2 render_position(ivec2 quad) {
    precise const vec2 position = vec2(2 * quad + 1) * frame.step + frame.jitter;
    return position;
}

ivec2 clamp_to_render(ivec2 texel) { return clamp(texel, ivec2(0), frame.render_size - 1); }

vec3 encode_srgb(vec3 linear) {
    return mix(1.055 * pow(linear, vec3(1 / 2.4)) - 0.055, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

vec4 working_sample(ivec2 texel) {
    vec4 value = texelFetch(colour_image, frame.colour_origin + clamp_to_render(texel), 0);
    value = mix(vec4(0), value, greaterThan(value, vec4(0)));  // also catches NaN
    vec3 colour = value.rgb;
    if (has(FLAG_SRGB_COLOUR)) colour = encode_srgb(colour);
    if (has(FLAG_HDR)) {
        colour = min(colour * exposure.blend, BRIGHTEST_EXPOSED);
        colour /= 1 + colour;
    } else {
        colour = min(colour, 1);
    }
    return vec4(colour, fourth_channel(colour, min(value.a, 1)));
}

// The whole workgroup calls this, when nothing else is using the tile.
Window load_window(ivec2 quad) {
    const ivec2 first = ivec2(floor(render_position(min(first_quad(), last_quad())))) - 1;
    const ivec2 last = ivec2(floor(render_position(min(first_quad() + ivec2(TILE_QUADS) - 1, last_quad())))) + 1;
    const ivec2 size = last - first + 1;
    const float per_row = 1 / float(size.x);
    for (int i = int(gl_LocalInvocationIndex); i < size.x * size.y; i += int(THREADS)) {
        const int row = int((float(i) + 0.5) * per_row);
        tile[i] = floatBitsToUint(working_sample(first + ivec2(i - row * size.x, row)));
    }
    barrier();

    const vec2 position = render_position(quad);
    const ivec2 middle = ivec2(floor(position)) - first;
    return Window(vec2(2 * quad + 1), position, 0.5 - fract(position), middle.y * size.x + middle.x, size.x);
}

vec4 window_sample(Window window, ivec2 tap) {
    return uintBitsToFloat(tile[window.middle + tap.y * window.pitch + tap.x]);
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

// Where the point that a tap shows was in the previous output.
vec2 tap_in_history(Window window, ivec2 tap, vec2 motion) {
    return window.centre + motion + (window.offset + vec2(tap)) * frame.ratio;
}
