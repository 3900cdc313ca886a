// A Product on cooperative matrices. A team is a subgroup; a step is MATRIX_SIZE inputs at one column of taps.
// Weights: matrices whose first row is the bias, then [step][dy][output / MATRIX_SIZE][output % MATRIX_SIZE][input % MATRIX_SIZE].
#include "matrix/matrices.glsl"

// Elements that a product does not use cost no registers.
Sum sums[MAX_ROWS * MAX_COLUMNS];
Right prefetched[MAX_PREFETCHED];
Right biases[MAX_COLUMNS];

uint team_rows(Product p) { return p.width * p.height / MATRIX_SIZE / p.split.token_teams; }
uint team_columns(Product p) { return p.outputs / MATRIX_SIZE / p.split.output_teams; }
uint chunk_steps(Product p) { return p.chunk / MATRIX_SIZE * p.taps; }
uint team_steps(Product p) { return chunk_steps(p) / p.split.input_teams; }

uint first_column(Product p, TeamPlace place) {
    return p.first_output / MATRIX_SIZE + place.output_block * team_columns(p);
}

// `index` counts matrices from the layer's first. NVIDIA's matrix load from a buffer is several times slower than a
// plain one, so where each lane holds one group of a matrix, lane_order.comp has arranged for that.
Right load_weights(Product p, uint index) {
    const uint at = p.weights + index * MATRIX_VECTORS;
    Right matrix;
    if (LANES == MATRIX_VECTORS && matrix.length() == GROUP) {
        const uvec4 own = weights[at + gl_SubgroupInvocationID];
        [[unroll]] for (uint i = 0; i < GROUP; ++i) {
            matrix[i] = unpack_pair(own[i / 2])[i % 2];
        }
    } else {
        coopMatLoad(matrix, weights, at, MATRIX_GROUPS, BY_COLUMNS);
    }
    return matrix;
}

// Loads the weights of the team's nth step, counted over all chunks.
void prefetch_step(Product p, TeamPlace place, uint nth, uint slot) {
    const uint step = nth / team_steps(p) * chunk_steps(p) + place.input_block * team_steps(p) + nth % team_steps(p);
    const uint layer_columns = p.layer_outputs / MATRIX_SIZE;
    const uint first = (1 + step * p.taps) * layer_columns + first_column(p, place);
    [[unroll]] for (uint dy = 0; dy < p.taps; ++dy) {
        [[unroll]] for (uint column = 0; column < team_columns(p); ++column) {
            prefetched[(slot * p.taps + dy) * team_columns(p) + column] = load_weights(p, first + dy * layer_columns + column);
        }
    }
}

void begin_product(Product p) {
    const TeamPlace place = place_team(p);
    [[unroll]] for (uint slot = 0; slot < p.split.prefetch; ++slot) {
        prefetch_step(p, place, slot, slot);
    }
    [[unroll]] for (uint column = 0; column < team_columns(p); ++column) {
        biases[column] = load_weights(p, first_column(p, place) + column);
    }
}

// Apart from begin_product(), so that nothing waits for the bias before the source has been asked for.
void start_sums(Product p) {
    const TeamPlace place = place_team(p);
    const Left ones = Left(float16_t(place.input_block == 0));
    [[unroll]] for (uint column = 0; column < team_columns(p); ++column) {
        const Sum bias = coopMatMulAdd(ones, biases[column], Sum(float16_t(0)));
        [[unroll]] for (uint row = 0; row < team_rows(p); ++row) {
            sums[row * MAX_COLUMNS + column] = bias;
        }
    }
}

// Each row of tokens is loaded once, and serves the three rows of the result that see it.
void accumulate_step(Product p, TeamPlace place, uint step, uint slot) {
    const uint pitch = token_pitch(p.chunk);
    const uint row_pitch = (MATRIX_SIZE + p.taps - 1) * pitch;
    const uint first = p.source + place.token * team_rows(p) * row_pitch + step % p.taps * pitch +
                       step / p.taps * MATRIX_GROUPS;
    [[unroll]] for (uint y = 0; y < team_rows(p) + p.taps - 1; ++y) {
        Left tokens;
        coopMatLoad(tokens, tile, first + y * row_pitch, pitch, BY_ROWS);
        [[unroll]] for (uint dy = 0; dy < p.taps; ++dy) {
            if (y >= dy && y - dy < team_rows(p)) {
                [[unroll]] for (uint column = 0; column < team_columns(p); ++column) {
                    const uint sum = (y - dy) * MAX_COLUMNS + column;
                    sums[sum] = coopMatMulAdd(tokens, prefetched[(slot * p.taps + dy) * team_columns(p) + column], sums[sum]);
                }
            }
        }
    }
}

// One of the two loops runs. They have no branch or max() around them, so that every index is plainly a constant.
void accumulate_chunk(Product p, uint chunk) {
    const TeamPlace place = place_team(p);
    if (chunk == 0) {
        start_sums(p);
    }
    const uint all_steps = p.inputs / p.chunk * team_steps(p);
    const uint unrolled = uint(p.split.prefetch == 0);
    [[unroll]] for (uint done = 0; done < unrolled * team_steps(p); ++done) {
        prefetch_step(p, place, chunk * team_steps(p) + done, 0);
        accumulate_step(p, place, place.input_block * team_steps(p) + done, 0);
    }
    const uint loop_rounds = (1 - unrolled) * team_steps(p) / (p.split.prefetch + unrolled);
    [[dont_unroll]] for (uint round = 0; round < rolled_count(loop_rounds); ++round) {
        const uint done = round * p.split.prefetch;
        [[unroll]] for (uint slot = 0; slot < p.split.prefetch; ++slot) {
            accumulate_step(p, place, place.input_block * team_steps(p) + done + slot, slot);
            // The last round loads again what it has: a branch here would make the loads wait for each other.
            if (all_steps > p.split.prefetch) {
                const uint next = min(chunk * team_steps(p) + done + p.split.prefetch, all_steps - p.split.prefetch);
                prefetch_step(p, place, next + slot, slot);
            }
        }
    }
}

void store_sums(Product p, bool add_stored, bool relu) {
    const TeamPlace place = place_team(p);
    const uint pitch = token_pitch(p.outputs);
    const uint first = p.result + place.token * team_rows(p) * MATRIX_SIZE * pitch +
                       place.output_block * team_columns(p) * MATRIX_GROUPS;
    [[unroll]] for (uint row = 0; row < team_rows(p); ++row) {
        [[unroll]] for (uint column = 0; column < team_columns(p); ++column) {
            const uint at = first + row * MATRIX_SIZE * pitch + column * MATRIX_GROUPS;
            Sum sum = sums[row * MAX_COLUMNS + column];
            if (add_stored) {
                Sum stored;
                coopMatLoad(stored, tile, at, pitch, BY_ROWS);
                sum = sum + stored;
            }
            if (relu) {
                [[unroll]] for (int i = 0; i < sum.length(); ++i) {
                    sum[i] = max(sum[i], float16_t(0));
                }
            }
            coopMatStore(sum, tile, at, pitch, BY_ROWS);
        }
    }
}
