// A plane through the window's middle sample, for a reconstruction whose own filter is not exact on a ramp.
vec3[4] interpolate_samples(Window window, Range range) {
    const vec3 middle = window_sample(window, ivec2(0)).rgb;
    const vec3 across = window_sample(window, ivec2(-1, 0)).rgb - window_sample(window, ivec2(1, 0)).rgb;
    const vec3 down = window_sample(window, ivec2(0, -1)).rgb - window_sample(window, ivec2(0, 1)).rgb;
    vec3 plane[4];
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const vec2 offset = 0.5 * pixel_offset(window, pixel_of(n));
        plane[n] = clamp(middle + offset.x * across + offset.y * down, range.low.rgb, range.high.rgb);
    }
    return plane;
}
