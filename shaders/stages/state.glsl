// Three channels of recurrent state in the guide's last half, so that they need no image of their own. Each has 5 bits.
// The third is the exponent, and is never all zeros or all ones: an image might change a denormal or a NaN.

const float STATE_STEPS = 14;
const float STATE_ZERO = 15;

// From -1 to 1.
float pack_state(vec3 state) {
    const uvec3 codes = uvec3(STATE_STEPS * clamp(state, -1, 1) + (STATE_ZERO + 0.5));
    return unpackHalf2x16(codes.x | codes.y << 5 | codes.z << 10).x;
}

// Bilinear.
vec3 read_packed_state(sampler2D guide, vec2 uv) {
    const vec2 size = vec2(textureSize(guide, 0));
    const vec2 corner = floor(uv * size - 0.5);
    const vec4 texels = textureGather(guide, (corner + 1) / size, 3);
    const uvec2 rows = uvec2(packHalf2x16(texels.wz), packHalf2x16(texels.xy));
    const Pair fraction = Pair(uv * size - 0.5 - corner);
    vec3 state;
    [[unroll]] for (uint channel = 0; channel < 3; ++channel) {
        // In the low bits of 1024, a half counts in ones.
        const Four codes = unpack_four(rows >> 5 * channel & 0x1F001F | 0x64006400) - Real(1024 + STATE_ZERO);
        const Pair row = mix(codes.xy, codes.zw, fraction.y);
        state[channel] = mix(row.x, row.y, fraction.x);
    }
    return state / STATE_STEPS;
}
