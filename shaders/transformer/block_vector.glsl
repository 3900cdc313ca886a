// The steps of a block on plain FMAs. The tile holds two sets of tokens: the normalised ones or the values in the
// first, and the queries or the hidden channels in the second. Each way in leaves the residual in the first.

const uint SECOND = TOKENS * PITCH;
const uint ATTENDED = HEADS * HEAD_CHANNELS;
const uint HEAD_GROUPS = HEAD_CHANNELS / GROUP;

// The same for all of a thread's tokens, so that they share the weights of a merge or an expand.
uint place_in_patch() { return token_lane() % PATCH_TOKENS; }

void load_residual() {
    barrier();
    FOR_EACH_PAIR(CHANNELS) residual[token * RESIDUAL_PAIRS + pair] = unpack_pair(tile[pair_place(0, PITCH, token, pair)][pair_word()]);
}

void load_plain() {
    start_weights();
    load_tokens(whole(false, CHANNELS), 0);
    load_residual();
    barrier();
}

void embed() {
    start_weights();
    load_tokens(Slice(false, FEATURE_CHANNELS, 0, CHANNELS), 0);
    load_tokens(Slice(false, FEATURE_CHANNELS, CHANNELS, CHANNELS), SECOND * GROUP);
    barrier();
    clear_residual();
    [[dont_unroll]] for (uint part = 0; part < rolled(2); ++part) {
        apply_layer(part * SECOND, CHANNELS, CHANNELS, part == 0);
        add_sums_to_residual();
    }
    publish_residual();
}

void expand_onto_skip() {
    start_weights();
    load_tokens(whole(true, CHANNELS), 0);
    load_patches(SECOND);
    load_residual();
    const uint pitch = token_pitch(NEXT_CHANNELS);
    const uint first_output = place_in_patch() * CHANNELS;
    start_sums(CHANNELS, true, block.places.patch_biases + first_output / GROUP);
    accumulate(Product(SECOND + token_lane() / PATCH_TOKENS * pitch, TOKEN_LANES / PATCH_TOKENS * pitch, NEXT_CHANNELS,
                       CHANNELS, block.places.patch_matrices + first_output / 2, PATCH_TOKENS * CHANNELS));
    add_sums_to_residual();
    publish_residual();
}

// In place, with one thread for each token.
void normalise() {
    for (uint token = gl_LocalInvocationIndex; token < TOKENS; token += THREADS) {
        vec2 squares = vec2(0);
        FOR_EACH(group, CHANNELS / GROUP) {
            const uvec4 bits = tile[token * PITCH + group];
            [[unroll]] for (uint i = 0; i < 4; ++i) squares = fma(unpackHalf2x16(bits[i]), unpackHalf2x16(bits[i]), squares);
        }
        const Pair scale = Pair(norm_scale(squares.x + squares.y));
        FOR_EACH(group, CHANNELS / GROUP) {
            uvec4 bits = tile[token * PITCH + group];
            [[unroll]] for (uint i = 0; i < 4; ++i) bits[i] = pack_pair(scale * unpack_pair(bits[i]));
            tile[token * PITCH + group] = bits;
        }
    }
    barrier();
}

// One head of one token: its mix of the values, which replaces its query once the whole window has read that.
void attend_once(uint token, uint head, bool exists) {
    const uint window = token / WINDOW_TOKENS * WINDOW_TOKENS * PITCH + head * HEAD_GROUPS;
    const uint own = SECOND + token * PITCH + head * HEAD_GROUPS;
    Pair dots[WINDOW_TOKENS];
    FOR_EACH(key, WINDOW_TOKENS) dots[key] = Pair(0);
    [[dont_unroll]] for (uint group = 0; group < rolled(HEAD_GROUPS); ++group) {
        const uvec4 query = tile[own + group];
        FOR_EACH(key, WINDOW_TOKENS) {
            const uvec4 bits = tile[SECOND + window + key * PITCH + group];
            [[unroll]] for (uint i = 0; i < 4; ++i) dots[key] = fma(unpack_pair(query[i]), unpack_pair(bits[i]), dots[key]);
        }
    }
    Pair shares[WINDOW_PAIRS];
    [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) {
        shares[i] = Pair(dots[2 * i].x, dots[2 * i + 1].x) + Pair(dots[2 * i].y, dots[2 * i + 1].y);
    }
    softmax(shares, head, token);
    barrier();
    [[dont_unroll]] for (uint group = 0; group < rolled(HEAD_GROUPS); ++group) {
        Pair mixed[4] = {Pair(0), Pair(0), Pair(0), Pair(0)};
        FOR_EACH(key, WINDOW_TOKENS) {
            const uvec4 bits = tile[window + key * PITCH + group];
            [[unroll]] for (uint i = 0; i < 4; ++i) mixed[i] = fma(Pair(shares[key / 2][key % 2]), unpack_pair(bits[i]), mixed[i]);
        }
        if (exists) tile[own + group] = uvec4(pack_pair(mixed[0]), pack_pair(mixed[1]), pack_pair(mixed[2]), pack_pair(mixed[3]));
    }
}

void attend() {
    [[dont_unroll]] for (uint values = 0; values < rolled(2); ++values) {
        apply_layer(0, CHANNELS, ATTENDED, false);
        barrier();
        store_sums(values == 0 ? SECOND : 0, PITCH, ATTENDED);
    }
    barrier();
    [[dont_unroll]] for (uint done = 0; done < rolled(TOKENS * HEADS); done += THREADS) {
        const uint item = done + gl_LocalInvocationIndex;
        attend_once(item % TOKENS, item / TOKENS % HEADS, item < TOKENS * HEADS);
    }
    barrier();
    apply_layer(SECOND, ATTENDED, CHANNELS, true);
    add_sums_to_residual();
}

// The hidden channels come in chunks as wide as the block. The way back has its bias in the first chunk.
void feed_forward() {
    [[dont_unroll]] for (uint chunk = 0; chunk < rolled(MLP_GROWTH); ++chunk) {
        apply_layer(0, CHANNELS, CHANNELS, true);
        activate_sums(CHANNELS);
        barrier();
        store_sums(SECOND, PITCH, CHANNELS);
        barrier();
        apply_layer(SECOND, CHANNELS, CHANNELS, chunk == 0);
        add_sums_to_residual();
    }
}

void attend_and_feed_forward() {
    normalise();
    attend();
    publish_residual();
    normalise();
    feed_forward();
}

// Each token makes its own term of the merged one.
void merge() {
    start_sums(NEXT_CHANNELS, place_in_patch() == 0, block.places.patch_biases);
    const uint matrix = block.places.patch_matrices + place_in_patch() * (CHANNELS * NEXT_CHANNELS / GROUP);
    accumulate(product_of_tokens(0, CHANNELS, NEXT_CHANNELS, matrix));
    barrier();
    store_sums(0, token_pitch(NEXT_CHANNELS), NEXT_CHANNELS);
    barrier();
    store_patches(PATCH_TOKENS);
}
