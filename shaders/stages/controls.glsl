// Each quad's controls: from the U-Net's last decoder level and head, which run here, or as the transformer left them.

// Preset M's controls. They also correct what is shown, which therefore differs from the history.
layout(constant_id = 9) const bool FINE = false;
// The second look turns the U-Net's into such controls.
layout(constant_id = 10) const bool LOOKS_AGAIN = false;

layout(set = 0, binding = BIND_RESULT) restrict readonly buffer Skip { uvec2 skip[]; };
layout(set = 0, binding = BIND_RESULT) restrict readonly buffer Fine { uvec4 fine_controls[]; };
layout(set = 0, binding = BIND_DECODED) restrict readonly buffer Decoded { uvec2 decoded[]; };

const uint DECODED_GROUPS = DECODED_CHANNELS / GROUP;

uvec4 control_groups[FINE_CONTROLS / GROUP];

// Undoes group_to_bytes(), but each four channels come in the order 0, 2, 1, 3.
uvec4 widen_shuffled(uvec2 bytes) { return uvec4(bytes << 7, bytes >> 1).xzyw & 0x7F807F80; }

// One group of the bilinear upsample of level 1, plus the skip.
uvec4 upsample_and_add(uint local, uint group) {
    const ivec2 token = first_token() + local_token(local);
    const ivec2 size = ivec2(frame.token_columns, (frame.output_size.y + 127) / 128 * 32) / 2;
    const ivec2 near = token >> 1;
    const ivec2 far = clamp(near + 2 * (token & 1) - 1, ivec2(0), size - 1);
    const uvec4 own = widen_shuffled(decoded[(near.y * size.x + near.x) * DECODED_GROUPS + group]);
    const uvec4 beside = widen_shuffled(decoded[(near.y * size.x + far.x) * DECODED_GROUPS + group]);
    const uvec4 above = widen_shuffled(decoded[(far.y * size.x + near.x) * DECODED_GROUPS + group]);
    const uvec4 across = widen_shuffled(decoded[(far.y * size.x + far.x) * DECODED_GROUPS + group]);
    uvec4 sum = widen_shuffled(skip[token_index(local) * DECODED_GROUPS + group]);
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        sum[i] = pack_pair(unpack_pair(sum[i]) + Pair(9.0 / 16) * unpack_pair(own[i]) +
                           Pair(3.0 / 16) * unpack_pair(beside[i]) + Pair(3.0 / 16) * unpack_pair(above[i]) +
                           Pair(1.0 / 16) * unpack_pair(across[i]));
    }
    return uvec4(transpose_halves(sum.x, sum.y), transpose_halves(sum.z, sum.w));
}

void load_tokens() {
    const uint token = gl_LocalInvocationIndex / 4;
    const uint quarter = gl_LocalInvocationIndex % 4;
    if (FINE) {
        const uint first = token_index(token) * (4 * FEATURES / GROUP) + quarter * (FINE_CONTROLS / GROUP);
        control_groups = uvec4[](fine_controls[first], fine_controls[first + 1], fine_controls[first + 2]);
    } else {
        tile[token * token_pitch(DECODED_CHANNELS) + quarter] = upsample_and_add(token, quarter);
    }
}

void run_head() {
    if (FINE) return;
    const uint hidden = TOKENS * token_pitch(4 * CONTROLS);
    multiply(DECODED_CHANNELS, DECODED_CHANNELS, true, HIDDEN_WEIGHTS, 0, hidden);
    multiply(DECODED_CHANNELS, 4 * CONTROLS, false, HEAD_WEIGHTS, hidden, 0);
    barrier();
    control_groups = uvec4[](tile[quad_groups(CONTROLS)], tile[quad_groups(CONTROLS) + 1], uvec4(0));
    barrier();
}

Controls quad_controls(Window window, Range range, vec4 reads[4], bool valid) {
    if (LOOKS_AGAIN) look_again(pixel_features(window, measure_contrast(range), reads, valid), control_groups);
    vec2 pairs[FINE_CONTROLS / 2];
    [[unroll]] for (uint i = 0; i < FINE_CONTROLS / 2; ++i) pairs[i] = unpackHalf2x16(control_groups[i / 4][i % 4]);
    const vec4 keep = FINE || LOOKS_AGAIN ? pairs[1].y + vec4(pairs[8], pairs[9]) : vec4(pairs[1].y);
    return Controls(pairs[0], pairs[1].x, keep, pairs[2].x, pairs[2].y, pairs[3].x, sigmoid(pairs[3].y), pairs[4].xx,
                    pairs[4].y, pairs[5].x, pairs[5].y, vec4(pairs[6], pairs[7]), vec4(pairs[10], pairs[11]));
}
