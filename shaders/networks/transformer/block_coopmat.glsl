// The steps of a block on cooperative matrices. Whatever runs along a row of a matrix (the norm, the softmax) goes
// through the tile, where one lane takes each token.

const uint WINDOW_ROWS = WINDOW_TOKENS / MATRIX_SIZE;
const uint TOKEN_ROUNDS = (OWN_TOKENS + LANES - 1) / LANES;

bool has_token(uint round) { return OWN_TOKENS % LANES == 0 || round * LANES + gl_SubgroupInvocationID < OWN_TOKENS; }
uint lane_token(uint round) { return gl_SubgroupID * OWN_TOKENS + (round * LANES + gl_SubgroupInvocationID) % OWN_TOKENS; }

Sum load_sum(uint row, uint column) {
    Sum sum;
    coopMatLoad(sum, tile, own_place(row, column), PITCH, BY_ROWS);
    return sum;
}

void load_residual(uint slice) {
    show_slice(slice);
    FOR_EACH(row, ROWS) FOR_EACH(part, PARTS) residual[row * COLUMNS + slice * PARTS + part] = load_sum(row, part);
}

void load_plain() {
    read_tokens(false);
    start_weights();
    IN_TURN(slice, CHANNELS / SLICE, load_residual(slice))
}

// The tokens that a lane normalises: their groups, and their sums of squares, which then become their scales.
uvec4 lane_groups[TOKEN_ROUNDS * CHANNELS / GROUP];
float lane_norms[TOKEN_ROUNDS];

void measure_slice(uint slice) {
    subgroup_barrier();
    store_residual(slice);
    subgroup_barrier();
    FOR_EACH(round, TOKEN_ROUNDS) FOR_EACH(group, SLICE_GROUPS) {
        const uvec4 bits = tile[lane_token(round) * PITCH + group];
        lane_groups[(slice * SLICE_GROUPS + group) * TOKEN_ROUNDS + round] = bits;
        lane_norms[round] += group_squares(bits);
    }
}

void scale_slice(uint slice) {
    subgroup_barrier();
    FOR_EACH(round, TOKEN_ROUNDS) FOR_EACH(group, SLICE_GROUPS) {
        const uvec4 bits = group_scaled(lane_groups[(slice * SLICE_GROUPS + group) * TOKEN_ROUNDS + round], lane_norms[round]);
        if (has_token(round)) tile[lane_token(round) * PITCH + group] = bits;
    }
    subgroup_barrier();
    load_operands(slice);
}

// Makes the operands from the residual.
void normalise() {
    FOR_EACH(round, TOKEN_ROUNDS) lane_norms[round] = 0;
    IN_TURN(slice, CHANNELS / SLICE, measure_slice(slice))
    FOR_EACH(round, TOKEN_ROUNDS) lane_norms[round] = norm_scale(lane_norms[round]);
    IN_TURN(slice, CHANNELS / SLICE, scale_slice(slice))
}

// Replaces the queries in the tile with their scores.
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
    subgroup_barrier();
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

// Replaces the values in the chunk with their mix, by the shares in the tile.
void mix_values() {
    Left shares[ROWS * WINDOW_ROWS];
    FOR_EACH(row, ROWS) FOR_EACH(key, WINDOW_ROWS) shares[row * WINDOW_ROWS + key] = load_left(row, key);
    store_chunk();
    clear_chunk();
    FOR_EACH(row, ROWS) FOR_EACH(key, WINDOW_ROWS) {
        FOR_EACH(part, PARTS) {
            Right values;
            coopMatLoad(values, tile, own_place(row / WINDOW_ROWS * WINDOW_ROWS + key, part), PITCH, BY_ROWS);
            chunk[row * PARTS + part] = coopMatMulAdd(shares[row * WINDOW_ROWS + key], values, chunk[row * PARTS + part]);
        }
    }
}

void attend() {
    add_bias_to_residual();
    [[dont_unroll]] for (uint head = 0; head < rolled(HEADS); ++head) {
        clear_chunk();
        add_operands_to_chunk();
        store_chunk();
        score();
        clear_chunk();
        add_operands_to_chunk();
        subgroup_barrier();
        weigh(head);
        subgroup_barrier();
        mix_values();
        add_chunk_to_residual();
    }
}

void attend_and_feed_forward() {
    normalise();
    attend();
    normalise();
    feed_forward(MLP_GROWTH * CHANNELS);
}

// A subgroup has too few patches to fill a matrix, so for a merge or an expand each takes some outputs of all patches.
// A row of the tile is then one slice of a patch's four tokens.
const uint PATCH_ROWS = (PATCHES + MATRIX_SIZE - 1) / MATRIX_SIZE;
const uint PATCH_PARTS = PATCH_TOKENS * PARTS;
const uint NEXT_COLUMNS = NEXT_CHANNELS / MATRIX_SIZE;
const uint OWN_OUTPUTS = ((MERGES ? NEXT_COLUMNS : PATCH_PARTS) + SUBGROUPS - 1) / SUBGROUPS;

Sum patch_sums[OWN_OUTPUTS * PATCH_ROWS];
Left patches[NEXT_COLUMNS * PATCH_ROWS];

uint patch_pitch() { return token_pitch(PATCH_TOKENS * SLICE); }

uint place_in_patch(uint round) {
    return moved_row(round) / PATCH_TOKENS * patch_pitch() + moved_row(round) % PATCH_TOKENS * SLICE_GROUPS + moved_group();
}

// Which block of the layer's 4 x CHANNELS a matrix of the tile holds.
uint patch_block(uint slice, uint part) { return part / PARTS * COLUMNS + slice * PARTS + part % PARTS; }

void start_patch_sums(uint own, uint bias_block) {
    const Sum bias = load_bias(block.places.patch_biases + bias_block * MATRIX_VECTORS);
    FOR_EACH(row, PATCH_ROWS) patch_sums[own * PATCH_ROWS + row] = bias;
}

Left load_patch_rows(uint row, uint column, uint pitch) {
    Left left;
    coopMatLoad(left, tile, row * MATRIX_SIZE * pitch + column * MATRIX_GROUPS, pitch, BY_ROWS);
    return left;
}

void store_patch_sums(uint own, uint column, uint pitch) {
    FOR_EACH(row, PATCH_ROWS) {
        coopMatStore(patch_sums[own * PATCH_ROWS + row], tile, row * MATRIX_SIZE * pitch + column * MATRIX_GROUPS, pitch, BY_ROWS);
    }
}

Right load_patch_weights(uint index) { return load_weights(block.places.patch_matrices + index * MATRIX_VECTORS); }

void expand_slice(uint slice) {
    FOR_EACH(own, OWN_OUTPUTS) {
        const uint column = patch_block(slice, gl_SubgroupID * OWN_OUTPUTS + own);
        start_patch_sums(own, column);
        FOR_EACH(step, NEXT_COLUMNS) {
            const Right right = load_patch_weights(step * PATCH_TOKENS * COLUMNS + column);
            FOR_EACH(row, PATCH_ROWS) {
                const uint sum = own * PATCH_ROWS + row;
                patch_sums[sum] = coopMatMulAdd(patches[step * PATCH_ROWS + row], right, patch_sums[sum]);
            }
        }
    }
    barrier();
    FOR_EACH(own, OWN_OUTPUTS) store_patch_sums(own, gl_SubgroupID * OWN_OUTPUTS + own, patch_pitch());
    barrier();
    FOR_EACH(round, ROUNDS) {
        held[slice * ROUNDS + round] = group_sum(held[slice * ROUNDS + round], tile[place_in_patch(round)]);
    }
}

void expand_onto_skip() {
    read_tokens(true);
    load_patches();
    barrier();
    FOR_EACH(step, NEXT_COLUMNS) FOR_EACH(row, PATCH_ROWS) {
        patches[step * PATCH_ROWS + row] = load_patch_rows(row, step, token_pitch(NEXT_CHANNELS));
    }
    IN_TURN(slice, CHANNELS / SLICE, expand_slice(slice))
    start_weights();
    IN_TURN(slice, CHANNELS / SLICE, load_residual(slice))
}

void merge_slice(uint slice, uint first) {
    barrier();
    FOR_EACH(round, ROUNDS) tile[place_in_patch(round)] = held[slice * ROUNDS + round];
    barrier();
    FOR_EACH(part, PATCH_PARTS) {
        FOR_EACH(row, PATCH_ROWS) patches[row] = load_patch_rows(row, part, patch_pitch());
        FOR_EACH(own, OWN_OUTPUTS) {
            const Right right = load_patch_weights(patch_block(slice, part) * NEXT_COLUMNS + first + own);
            FOR_EACH(row, PATCH_ROWS) {
                const uint sum = own * PATCH_ROWS + row;
                patch_sums[sum] = coopMatMulAdd(patches[row], right, patch_sums[sum]);
            }
        }
    }
}

// Follows write_residual(). The last subgroup's outputs may overlap those of the one before it.
void merge() {
    const uint first_new = gl_SubgroupID * OWN_OUTPUTS;
    const uint first = min(first_new, NEXT_COLUMNS - OWN_OUTPUTS);
    FOR_EACH(own, OWN_OUTPUTS) start_patch_sums(own, first + own);
    IN_TURN(slice, CHANNELS / SLICE, merge_slice(slice, first))
    barrier();
    FOR_EACH(own, OWN_OUTPUTS) if (first + own >= first_new) store_patch_sums(own, first + own, token_pitch(NEXT_CHANNELS));
    barrier();
    FOR_EACH(slice, NEXT_CHANNELS / SLICE) write_patches(slice, slice * SLICE_GROUPS, token_pitch(NEXT_CHANNELS), 1);
}
