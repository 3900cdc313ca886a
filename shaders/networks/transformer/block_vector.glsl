// The steps of a block on plain FMAs. Each way in leaves the residual in the tile too.

const uint ATTENDED = HEADS * HEAD_CHANNELS;
const uint HEAD_GROUPS = HEAD_CHANNELS / GROUP;

// The same for all of a thread's tokens, so that they share the weights of a merge or an expand.
uint place_in_patch() { return token_lane() % PATCH_TOKENS; }

void load_residual() {
    show_held();
    FOR_EACH_PAIR(CHANNELS) residual[token * RESIDUAL_PAIRS + pair] = unpack_pair(tile[pair_place(token, pair)][pair_word()]);
}

void load_plain() {
    start_weights();
    read_tokens(false);
    load_residual();
    barrier();
}

void expand_onto_skip() {
    start_weights();
    read_tokens(true);
    load_patches();
    const uint pitch = token_pitch(NEXT_CHANNELS);
    const uint first_output = place_in_patch() * CHANNELS;
    start_sums(CHANNELS, true, block.places.patch_biases + first_output / GROUP);
    barrier();
    accumulate(Product(token_lane() / PATCH_TOKENS * pitch, TOKEN_LANES / PATCH_TOKENS * pitch, NEXT_CHANNELS, CHANNELS,
                       block.places.patch_matrices + first_output / 2, PATCH_TOKENS * CHANNELS));
    load_residual();
    add_sums_to_residual();
    show_residual();
}

// In place, with one thread for each token. Unrolled, it holds the whole token, and a tiling with spare threads is for a
// GPU that has too few registers for that.
void normalise() {
    const uint groups = ROLLED || ROUND_ROWS > TOKENS ? rolled(CHANNELS / GROUP) : CHANNELS / GROUP;
    for (uint token = gl_LocalInvocationIndex; token < TOKENS; token += THREADS) {
        float squares = 0;
        [[unroll]] for (uint group = 0; group < groups; ++group) squares += group_squares(tile[token * PITCH + group]);
        const float scale = norm_scale(squares);
        [[unroll]] for (uint group = 0; group < groups; ++group) {
            tile[token * PITCH + group] = group_scaled(tile[token * PITCH + group], scale);
        }
    }
    barrier();
}

// In each round of the attention a thread takes one head of one token.
const uint HEAD_ROUNDS = (TOKENS * HEADS + THREADS - 1) / THREADS;

struct Query {
    uint token;
    uint head;
    uint place;   // in the tile
    uint window;  // the place of the same head of the window's first token
    bool exists;
};

Query query_of(uint round) {
    const uint item = round * THREADS + gl_LocalInvocationIndex;
    const uint token = item % TOKENS;
    const uint head = item / TOKENS % HEADS;
    return Query(token, head, token * PITCH + head * HEAD_GROUPS,
                 token / WINDOW_TOKENS * WINDOW_TOKENS * PITCH + head * HEAD_GROUPS,
                 TOKENS * HEADS % THREADS == 0 || item < TOKENS * HEADS);
}

Pair shares[HEAD_ROUNDS * WINDOW_PAIRS];

// From the queries in the tile.
void weigh(uint round) {
    const Query query = query_of(round);
    Pair dots[WINDOW_TOKENS];
    FOR_EACH(key, WINDOW_TOKENS) dots[key] = Pair(0);
    [[dont_unroll]] for (uint group = 0; group < rolled(HEAD_GROUPS); ++group) {
        const uvec4 own = tile[query.place + group];
        FOR_EACH(key, WINDOW_TOKENS) {
            const uvec4 bits = tile[query.window + key * PITCH + group];
            [[unroll]] for (uint i = 0; i < 4; ++i) dots[key] = fma(unpack_pair(own[i]), unpack_pair(bits[i]), dots[key]);
        }
    }
    Pair scores[WINDOW_PAIRS];
    FOR_EACH(i, WINDOW_PAIRS) scores[i] = Pair(dots[2 * i].x, dots[2 * i + 1].x) + Pair(dots[2 * i].y, dots[2 * i + 1].y);
    softmax(scores, query.head, query.token);
    FOR_EACH(i, WINDOW_PAIRS) shares[round * WINDOW_PAIRS + i] = scores[i];
}

// Replaces the values in the tile with their mix.
void mix_values(uint round) {
    const Query query = query_of(round);
    [[dont_unroll]] for (uint group = 0; group < rolled(HEAD_GROUPS); ++group) {
        Pair mixed[4] = {Pair(0), Pair(0), Pair(0), Pair(0)};
        FOR_EACH(key, WINDOW_TOKENS) {
            const Pair two = shares[round * WINDOW_PAIRS + key / 2];
            const Pair share = key % 2 == 0 ? two.xx : two.yy;
            const uvec4 bits = tile[query.window + key * PITCH + group];
            [[unroll]] for (uint i = 0; i < 4; ++i) mixed[i] = fma(share, unpack_pair(bits[i]), mixed[i]);
        }
        barrier();
        if (query.exists) {
            tile[query.place + group] = pack_pairs(mixed);
        }
    }
}

void attend() {
    [[dont_unroll]] for (uint values = 0; values < rolled(2); ++values) {
        apply_layer(CHANNELS, ATTENDED, false);
        if (values == 0) keep_sums(ATTENDED);
    }
    show_kept(0, ATTENDED);
    IN_TURN(round, HEAD_ROUNDS, weigh(round))
    show_sums(0, ATTENDED);
    IN_TURN(round, HEAD_ROUNDS, mix_values(round))
    barrier();
    apply_layer(ATTENDED, CHANNELS, true);
    add_sums_to_residual();
}

// The hidden channels come in chunks as wide as the block. The way back has its bias in the first chunk.
void feed_forward() {
    FOR_EACH_PAIR(CHANNELS) kept[token * MOST_PAIRS + pair] = tile[pair_place(token, pair)][pair_word()];
    [[dont_unroll]] for (uint chunk = 0; chunk < rolled(MLP_GROWTH); ++chunk) {
        if (chunk > 0) show_kept(0, CHANNELS);
        apply_layer(CHANNELS, CHANNELS, true);
        activate_sums(CHANNELS);
        show_sums(0, CHANNELS);
        apply_layer(CHANNELS, CHANNELS, chunk == 0);
        add_sums_to_residual();
    }
}

void attend_and_feed_forward() {
    normalise();
    attend();
    show_residual();
    normalise();
    feed_forward();
}

// Each token makes its own term of the merged one.
void merge() {
    start_sums(NEXT_CHANNELS, place_in_patch() == 0, block.places.patch_biases);
    const uint matrix = block.places.patch_matrices + place_in_patch() * (CHANNELS * NEXT_CHANNELS / GROUP);
    accumulate(product_of_tokens(CHANNELS, NEXT_CHANNELS, matrix));
    IN_TURN(slice, NEXT_CHANNELS / SLICE, show_sums(slice * SLICE, SLICE); write_patches(slice, 0, PITCH, PATCH_TOKENS))
}
