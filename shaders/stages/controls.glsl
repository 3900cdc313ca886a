// Each quad's controls: from the U-Net's last decoder level and head, which run here, or as the transformer left them.

layout(constant_id = 5) const uint HIDDEN_WEIGHTS = 0;
layout(constant_id = 6) const uint HEAD_WEIGHTS = 0;

layout(set = 0, binding = BIND_SKIP) restrict readonly buffer Skip { uvec4 skip[]; };
layout(set = 0, binding = BIND_DECODED) restrict readonly buffer Decoded { uvec4 decoded[]; };

#ifdef SPLIT_SKIP
layout(set = 0, binding = BIND_SKIP_REST) restrict readonly buffer SkipRest { uvec4 skip_rest[]; };

uvec4 read_split_skip(uint index) {
    const uint split = skip.length();
    if (index < split) return skip[index];
    return skip_rest[index - split];
}
#define READ_SKIP(index) read_split_skip(index)
#else
#define READ_SKIP(index) skip[index]
#endif

const uint DECODED_GROUPS = DECODED_CHANNELS / GROUP;

// One group of the bilinear upsample of level 1, plus the skip.
uvec4 upsample_and_add(ivec2 token, uint group) {
    const ivec2 size = ivec2(frame.token_columns, (frame.output_size.y + 127) / 128 * 32) / 2;
    const ivec2 near = token >> 1;
    const ivec2 far = clamp(near + 2 * (token & 1) - 1, ivec2(0), size - 1);
    const uvec4 own = decoded[(near.y * size.x + near.x) * DECODED_GROUPS + group];
    const uvec4 beside = decoded[(near.y * size.x + far.x) * DECODED_GROUPS + group];
    const uvec4 above = decoded[(far.y * size.x + near.x) * DECODED_GROUPS + group];
    const uvec4 across = decoded[(far.y * size.x + far.x) * DECODED_GROUPS + group];
    uvec4 sum = READ_SKIP((token.y * frame.token_columns + token.x) * DECODED_GROUPS + group);
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        sum[i] = pack_pair(unpack_pair(sum[i]) + Pair(9.0 / 16) * unpack_pair(own[i]) +
                           Pair(3.0 / 16) * unpack_pair(beside[i]) + Pair(3.0 / 16) * unpack_pair(above[i]) +
                           Pair(1.0 / 16) * unpack_pair(across[i]));
    }
    return sum;
}

// The whole workgroup calls this, with the tile free.
void load_tokens() {
    const uint token = gl_LocalInvocationIndex / DECODED_GROUPS;
    const uint group = gl_LocalInvocationIndex % DECODED_GROUPS;
    tile[token * token_pitch(DECODED_CHANNELS) + group] =
        upsample_and_add(first_token() + local_token(token), group);
}

// In the order of the head's channels.
struct Controls {
    vec2 narrowness;
    float slant, keep, decay, gain, outlier, detail, sharpen, restrain, doubt, prior;
    vec4 state;
    vec4 pixel_keep, correction;  // preset M's, for each pixel
};

Controls unpack_controls(uvec4 bits[FINE_CONTROLS / GROUP]) {
    vec2 pairs[FINE_CONTROLS / 2];
    [[unroll]] for (uint i = 0; i < FINE_CONTROLS / 2; ++i) pairs[i] = unpackHalf2x16(bits[i / 4][i % 4]);
    return Controls(pairs[0], pairs[1].x, pairs[1].y, pairs[2].x, pairs[2].y, pairs[3].x, pairs[3].y, pairs[4].x,
                    pairs[4].y, pairs[5].x, pairs[5].y, vec4(pairs[6], pairs[7]), vec4(pairs[8], pairs[9]),
                    vec4(pairs[10], pairs[11]));
}

Controls read_fine_controls() {
    const ivec2 token = first_token() + local_token(gl_LocalInvocationIndex / 4);
    const uint first = (token.y * frame.token_columns + token.x) * (4 * FEATURES / GROUP) +
                       gl_LocalInvocationIndex % 4 * (FINE_CONTROLS / GROUP);
    return unpack_controls(uvec4[](skip[first], skip[first + 1], skip[first + 2]));
}

// Follows load_tokens(). The tile is free again when it returns.
Controls predict_controls() {
    const uint hidden = TOKENS * token_pitch(4 * CONTROLS);
    multiply(Layer(DECODED_CHANNELS, DECODED_CHANNELS, true, HIDDEN_WEIGHTS), 0, hidden);
    multiply(Layer(DECODED_CHANNELS, 4 * CONTROLS, false, HEAD_WEIGHTS), hidden, 0);
    barrier();
    const uint first = quad_groups(CONTROLS);
    const Controls controls = unpack_controls(uvec4[](tile[first], tile[first + 1], uvec4(0)));
    barrier();
    return controls;
}
