// A Product on cooperative matrices. A team is a subgroup; a step is MATRIX_K inputs at one column of taps.
// Weights: matrices whose first row is the bias, then [step][dy][output][input % MATRIX_K].
#include "matrix/matrices.glsl"

// Elements that a product does not use cost no registers.
Sum sums[MAX_ROWS * MAX_COLUMNS];
Right prefetched[MAX_PREFETCHED];
Right biases[MAX_COLUMNS];

uint team_rows(Product p) { return p.width * p.height / MATRIX_M / p.split.token_teams; }
uint team_columns(Product p) { return p.outputs / MATRIX_N / p.split.output_teams; }
uint chunk_steps(Product p) { return p.chunk / MATRIX_K * p.taps; }
uint team_steps(Product p) { return chunk_steps(p) / p.split.input_teams; }

uint first_column(Product p, TeamPlace place) {
    return p.first_output / MATRIX_N + place.output_block * team_columns(p);
}

#ifdef FLOAT_SUMS
const bool IN_LANE_ORDER = false;
#else
const bool IN_LANE_ORDER = LANES == MATRIX_VECTORS;
#endif

// `index` counts matrices from the layer's first. NVIDIA's matrix load from a buffer is several times slower than a
// plain one, so where each lane holds one group of a matrix, lane_order.comp has arranged for that.
Right load_weights(Product p, uint index) {
    const uint at = p.weights + index * MATRIX_VECTORS;
    Right matrix;
    if (IN_LANE_ORDER && matrix.length() == GROUP) {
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
    const uint layer_columns = p.layer_outputs / MATRIX_N;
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
        const Sum bias = coopMatMulAdd(ones, biases[column], Sum(SumElement(0)));
        [[unroll]] for (uint row = 0; row < team_rows(p); ++row) {
            sums[row * MAX_COLUMNS + column] = bias;
        }
    }
}

// Each row of tokens is loaded once, and serves the three rows of the result that see it.
void accumulate_step(Product p, TeamPlace place, uint step, uint slot) {
    const uint pitch = token_pitch(p.chunk);
    const uint row_pitch = (MATRIX_M + p.taps - 1) * pitch;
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

const uint SUM_GROUPS = MATRIX_N / GROUP;

#ifdef FLOAT_SUMS
// No matrix of halves has the shape of these sums, so each goes through memory, where a lane rounds a group of it.
const uint SUM_VECTORS = MATRIX_M * MATRIX_N / 4;
shared vec4 float_sums[TEAMS * SUM_VECTORS];

void store_sum(Sum sum, uint at, uint pitch, bool add_stored, bool relu) {
    const uint first = team_index() * SUM_VECTORS;
    coopMatStore(sum, float_sums, first, MATRIX_N / 4, BY_ROWS);
    subgroup_barrier();
    [[unroll]] for (uint done = 0; done < MATRIX_M * SUM_GROUPS; done += LANES) {
        const uint item = done + gl_SubgroupInvocationID;
        if (item < MATRIX_M * SUM_GROUPS) {
            const uint place = at + item / SUM_GROUPS * pitch + item % SUM_GROUPS;
            const vec4 values[2] = {float_sums[first + 2 * item], float_sums[first + 2 * item + 1]};
            uvec4 bits = add_stored ? tile[place] : uvec4(0);
            [[unroll]] for (uint i = 0; i < 4; ++i) {
                Pair pair = Pair(i % 2 == 0 ? values[i / 2].xy : values[i / 2].zw);
                if (add_stored) pair += unpack_pair(bits[i]);
                bits[i] = pack_pair(relu ? max(pair, Pair(0)) : pair);
            }
            tile[place] = bits;
        }
    }
    subgroup_barrier();
}
#else
void store_sum(Sum sum, uint at, uint pitch, bool add_stored, bool relu) {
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
#endif

void store_sums(Product p, bool add_stored, bool relu) {
    const TeamPlace place = place_team(p);
    const uint pitch = token_pitch(p.outputs);
    const uint first = p.result + place.token * team_rows(p) * MATRIX_M * pitch +
                       place.output_block * team_columns(p) * SUM_GROUPS;
    [[unroll]] for (uint row = 0; row < team_rows(p); ++row) {
        [[unroll]] for (uint column = 0; column < team_columns(p); ++column) {
            const uint at = first + row * MATRIX_M * pitch + column * SUM_GROUPS;
            store_sum(sums[row * MAX_COLUMNS + column], at, pitch, add_stored, relu);
        }
    }
}
