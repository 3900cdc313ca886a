// The steps of a block on cooperative matrices. Whatever runs along a row of a matrix (the norm, the softmax) goes
// through the tile, where one lane takes each token.

const uint WINDOW_ROWS = WINDOW_TOKENS / MATRIX_SIZE;
const uint TOKEN_ROUNDS = (OWN_TOKENS + LANES - 1) / LANES;

bool has_token(uint round) { return OWN_TOKENS % LANES == 0 || round * LANES + gl_SubgroupInvocationID < OWN_TOKENS; }
uint lane_token(uint round) { return gl_SubgroupID * OWN_TOKENS + round * LANES + gl_SubgroupInvocationID; }

Sum load_sum(uint row, uint column) {
    Sum sum;
    coopMatLoad(sum, tile, own_place(row, column), PITCH, BY_ROWS);
    return sum;
}

void load_residual() {
    barrier();
    FOR_EACH(row, ROWS) FOR_EACH(column, COLUMNS) residual[row * COLUMNS + column] = load_sum(row, column);
}

void load_plain() {
    start_weights();
    load_tokens(whole(false, CHANNELS), 0);
    load_residual();
}

void embed() {
    start_weights();
    clear_residual();
    FOR_EACH(part, FEATURE_CHANNELS / CHANNELS) {
        if (part > 0) barrier();
        load_tokens(Slice(false, FEATURE_CHANNELS, part * CHANNELS, CHANNELS), 0);
        barrier();
        FOR_EACH(step, STEPS) {
            FOR_EACH(row, ROWS) lefts[row] = load_left(row, step);
            add_lefts_to_residual();
        }
    }
    add_bias_to_residual();
}

// Makes the operands from the residual.
void normalise(bool directly) {
    own_barrier();
    FOR_EACH(row, ROWS) {
        Matrix(float, gl_MatrixUseAccumulator) squares = Matrix(float, gl_MatrixUseAccumulator)(0);
        FOR_EACH(column, COLUMNS) {
            const Matrix(float, gl_MatrixUseAccumulator) wide =
                Matrix(float, gl_MatrixUseAccumulator)(residual[row * COLUMNS + column]);
            [[unroll]] for (int i = 0; i < wide.length(); ++i) squares[i] = fma(wide[i], wide[i], squares[i]);
        }
        coopMatStore(squares, tile, own_place(row, 0), PITCH, BY_ROWS);
    }
    own_barrier();
    FOR_EACH(round, TOKEN_ROUNDS) if (has_token(round)) {
        const uint first = lane_token(round) * PITCH;
        vec4 sum = uintBitsToFloat(tile[first]);
        [[unroll]] for (uint i = 1; i < MATRIX_SIZE / 4; ++i) sum += uintBitsToFloat(tile[first + i]);
        const uvec4 scale = uvec4(pack_pair(Pair(norm_scale(sum.x + sum.y + sum.z + sum.w))));
        [[unroll]] for (uint i = 0; i < MATRIX_GROUPS; ++i) tile[first + i] = scale;
    }
    own_barrier();
    FOR_EACH(row, ROWS) {
        const Sum scale = load_sum(row, 0);
        if (!directly) own_barrier();
        FOR_EACH(column, COLUMNS) {
            const Sum scaled = residual[row * COLUMNS + column] * scale;
            if (directly) {
                operands[row * STEPS + column] = copy_directly(scaled);
            } else {
                store_sum(scaled, row, column);
            }
        }
    }
    if (!directly) {
        own_barrier();
        load_operands();
    }
}

// Replaces the queries, at the start of each token's scratch, with their scores.
void score() {
    Sum scores[ROWS * WINDOW_ROWS];
    FOR_EACH(row, ROWS) FOR_EACH(key, WINDOW_ROWS) {
        Sum sum = Sum(float16_t(0));
        FOR_EACH(part, PARTS) {
            Right keys;
            coopMatLoad(keys, tile, own_place(row / WINDOW_ROWS * WINDOW_ROWS + key, part), PITCH, BY_COLUMNS);
            sum = coopMatMulAdd(load_left(row, part), keys, sum);
        }
        scores[row * WINDOW_ROWS + key] = sum;
    }
    own_barrier();
    FOR_EACH(row, ROWS) FOR_EACH(key, WINDOW_ROWS) store_sum(scores[row * WINDOW_ROWS + key], row, key);
}

void weigh(uint head) {
    FOR_EACH(round, TOKEN_ROUNDS) if (has_token(round)) {
        const uint first = lane_token(round) * PITCH;
        uvec4 bits[2] = {tile[first], tile[first + 1]};
        Pair scores[WINDOW_PAIRS];
        [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) scores[i] = unpack_pair(bits[i / 4][i % 4]);
        softmax(scores, head, lane_token(round));
        [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) bits[i / 4][i % 4] = pack_pair(scores[i]);
        tile[first] = bits[0];
        tile[first + 1] = bits[1];
    }
}

void mix_values() {
    clear_chunk();
    FOR_EACH(row, ROWS) FOR_EACH(key, WINDOW_ROWS) {
        const Left shares = load_left(row, key);
        FOR_EACH(part, PARTS) {
            Right values;
            coopMatLoad(values, tile, own_place(row / WINDOW_ROWS * WINDOW_ROWS + key, PARTS + part), PITCH, BY_ROWS);
            chunk[row * PARTS + part] = coopMatMulAdd(shares, values, chunk[row * PARTS + part]);
        }
    }
}

void attend(bool directly) {
    add_bias_to_residual();
    [[dont_unroll]] for (uint head = 0; head < rolled(HEADS); ++head) {
        own_barrier();
        FOR_EACH(queries_then_values, 2) {
            clear_chunk();
            add_operands_to_chunk();
            store_chunk(queries_then_values * PARTS);
        }
        own_barrier();
        score();
        own_barrier();
        weigh(head);
        own_barrier();
        mix_values();
        add_chunk_to_residual(directly);
    }
}

void run_block(bool directly) {
    normalise(directly);
    attend(directly);
    normalise(directly);
    feed_forward(MLP_GROWTH * CHANNELS, directly);
}

void attend_and_feed_forward() {
    if (may_copy_directly()) {
        run_block(true);
    } else {
        run_block(false);
    }
}

// A subgroup has too few patches to fill a matrix, so for a merge or an expand each takes some outputs of all patches.
const uint PATCH_CHANNELS = PATCH_TOKENS * CHANNELS;
const uint PATCH_INPUTS = MERGES ? PATCH_CHANNELS : NEXT_CHANNELS;
const uint PATCH_OUTPUTS = MERGES ? NEXT_CHANNELS : PATCH_CHANNELS;
const uint PATCH_ROWS = (PATCHES + MATRIX_SIZE - 1) / MATRIX_SIZE;
const uint PATCH_COLUMNS = PATCH_OUTPUTS / MATRIX_SIZE;
const uint OWN_PATCH_COLUMNS = (PATCH_COLUMNS + SUBGROUPS - 1) / SUBGROUPS;

// From the start of the tile to the start of the tile, with barriers at both ends.
void multiply_patches() {
    const uint input_pitch = token_pitch(PATCH_INPUTS);
    const uint output_pitch = token_pitch(PATCH_OUTPUTS);
    // The last subgroup may overlap the one before it.
    const uint first_new = gl_SubgroupID * OWN_PATCH_COLUMNS;
    const uint first = min(first_new, PATCH_COLUMNS - OWN_PATCH_COLUMNS);
    Sum sums[PATCH_ROWS * OWN_PATCH_COLUMNS];
    FOR_EACH(column, OWN_PATCH_COLUMNS) {
        const Sum bias = load_bias(block.places.patch_biases + (first + column) * MATRIX_VECTORS);
        FOR_EACH(row, PATCH_ROWS) sums[column * PATCH_ROWS + row] = bias;
    }
    barrier();
    FOR_EACH(step, PATCH_INPUTS / MATRIX_SIZE) {
        Left patches[PATCH_ROWS];
        FOR_EACH(row, PATCH_ROWS) {
            coopMatLoad(patches[row], tile, row * MATRIX_SIZE * input_pitch + step * MATRIX_GROUPS, input_pitch, BY_ROWS);
        }
        FOR_EACH(column, OWN_PATCH_COLUMNS) {
            const Right right = load_weights(block.places.patch_matrices + (step * PATCH_COLUMNS + first + column) * MATRIX_VECTORS);
            FOR_EACH(row, PATCH_ROWS) {
                sums[column * PATCH_ROWS + row] = coopMatMulAdd(patches[row], right, sums[column * PATCH_ROWS + row]);
            }
        }
    }
    barrier();
    FOR_EACH(column, OWN_PATCH_COLUMNS) if (PATCH_COLUMNS % SUBGROUPS == 0 || first + column >= first_new) {
        FOR_EACH(row, PATCH_ROWS) {
            coopMatStore(sums[column * PATCH_ROWS + row], tile,
                         row * MATRIX_SIZE * output_pitch + (first + column) * MATRIX_GROUPS, output_pitch, BY_ROWS);
        }
    }
    barrier();
}

// Where a token's group lies while each row of the tile is a whole patch.
uint place_in_patch(Move move) {
    return move.row / PATCH_TOKENS * token_pitch(PATCH_CHANNELS) + move.row % PATCH_TOKENS * (CHANNELS / GROUP) + move.group;
}

void expand_onto_skip() {
    FOR_EACH(n, moves(TOKENS, CHANNELS)) held[n] = read_slice(whole(true, CHANNELS), nth_move(n, TOKENS, CHANNELS));
    load_patches(0);
    multiply_patches();
    start_weights();
    FOR_EACH(n, moves(TOKENS, CHANNELS)) held[n] = group_sum(held[n], tile[place_in_patch(nth_move(n, TOKENS, CHANNELS))]);
    barrier();
    FOR_EACH(n, moves(TOKENS, CHANNELS)) {
        const Move move = nth_move(n, TOKENS, CHANNELS);
        tile[move.row * PITCH + move.group] = held[n];
    }
    load_residual();
}

// Follows store_tokens().
void merge() {
    barrier();
    FOR_EACH(n, moves(TOKENS, CHANNELS)) tile[place_in_patch(nth_move(n, TOKENS, CHANNELS))] = held[n];
    multiply_patches();
    store_patches(1);
}
