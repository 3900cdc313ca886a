// A 1x1 convolution of the workgroup's tokens, from one part of the tile to another. Unlike the trunk's product, it
// keeps almost nothing in registers, which the stages are short of. engine/base/pointwise_packing.hpp lays out the weights.
//
// A layer is accumulate() for each run of its inputs in turn, then finish(). accumulate() begins with a barrier, and
// the result needs another.

struct Layer {
    uint inputs;
    uint outputs;
    bool relu;
    uint weights;
};

#ifdef BACKEND_COOPMAT

#define Matrix(use) coopmat<float16_t, gl_ScopeSubgroup, MATRIX_SIZE, MATRIX_SIZE, use>

const uint MATRIX_GROUPS = MATRIX_SIZE / GROUP;
const uint SUBGROUPS = THREADS / SUBGROUP_SIZE;
const uint BLOCK_ROWS = TOKENS / MATRIX_SIZE;
const uint MOST_BLOCKS = BLOCK_ROWS * (4 * CONTROLS / MATRIX_SIZE) / SUBGROUPS;  // of a result, for each subgroup

Matrix(gl_MatrixUseAccumulator) sums[MOST_BLOCKS];

uint block_count(Layer layer) { return BLOCK_ROWS * (layer.outputs / MATRIX_SIZE); }
uint block_rounds(Layer layer) { return (block_count(layer) + SUBGROUPS - 1) / SUBGROUPS; }
bool has_block(Layer layer) { return block_count(layer) >= SUBGROUPS || gl_SubgroupID < block_count(layer); }
uint block_row(uint round) { return (round * SUBGROUPS + gl_SubgroupID) % BLOCK_ROWS; }
uint block_column(uint round) { return (round * SUBGROUPS + gl_SubgroupID) / BLOCK_ROWS; }

// A column's first matrix is its bias. Where each lane holds one group of a matrix, unet/lane_order.comp has arranged
// for a plain load, which is several times faster on NVIDIA.
Matrix(gl_MatrixUseB) load_factors(Layer layer, uint round, uint index) {
    const uint matrix_groups = MATRIX_SIZE * MATRIX_GROUPS;
    const uint at = layer.weights + (block_column(round) * (layer.inputs / MATRIX_SIZE + 1) + index) * matrix_groups;
    Matrix(gl_MatrixUseB) factors;
    if (SUBGROUP_SIZE == matrix_groups && factors.length() == GROUP) {
        const uvec4 own = weights[at + gl_SubgroupInvocationID];
        [[unroll]] for (uint i = 0; i < GROUP; ++i) factors[i] = unpack_pair(own[i / 2])[i % 2];
    } else {
        coopMatLoad(factors, weights, at, MATRIX_GROUPS, gl_CooperativeMatrixLayoutColumnMajor);
    }
    return factors;
}

void accumulate(Layer layer, uint first_input, uint inputs, uint source) {
    const uint pitch = token_pitch(inputs);
    // Never true. Validation layer 1.4.341 does not see coopMatLoad as a read, and without one reports a false hazard.
    if (frame.token_columns == 0) tile[0] = weights[0];
    barrier();
    if (!has_block(layer)) return;
    [[unroll]] for (uint round = 0; round < block_rounds(layer); ++round) {
        Matrix(gl_MatrixUseAccumulator) sum = sums[round];
        if (first_input == 0) {
            sum = coopMatMulAdd(Matrix(gl_MatrixUseA)(1.0), load_factors(layer, round, 0), Matrix(gl_MatrixUseAccumulator)(0.0));
        }
        [[unroll]] for (uint step = 0; step < inputs / MATRIX_SIZE; ++step) {
            Matrix(gl_MatrixUseA) values;
            coopMatLoad(values, tile, source + block_row(round) * MATRIX_SIZE * pitch + step * MATRIX_GROUPS, pitch,
                        gl_CooperativeMatrixLayoutRowMajor);
            sum = coopMatMulAdd(values, load_factors(layer, round, 1 + first_input / MATRIX_SIZE + step), sum);
        }
        if (layer.relu && first_input + inputs == layer.inputs) {
            [[unroll]] for (int i = 0; i < sum.length(); ++i) sum[i] = max(sum[i], float16_t(0));
        }
        sums[round] = sum;
    }
}

void finish(Layer layer, uint result) {
    const uint pitch = token_pitch(layer.outputs);
    if (!has_block(layer)) return;
    [[unroll]] for (uint round = 0; round < block_rounds(layer); ++round) {
        coopMatStore(sums[round], tile, result + block_row(round) * MATRIX_SIZE * pitch + block_column(round) * MATRIX_GROUPS,
                     pitch, gl_CooperativeMatrixLayoutRowMajor);
    }
}

#else

// A word is what one FMA makes.
#ifdef BACKEND_FP32
#define Word float
const uint WORD_OUTPUTS = 1;
Word unpack_word(uint bits) { return uintBitsToFloat(bits); }
#else
#define Word f16vec2
const uint WORD_OUTPUTS = 2;
Word unpack_word(uint bits) { return unpack_pair(bits); }
#endif

const uint MOST_WORDS = CONTROLS / WORD_OUTPUTS;  // for all of a thread's tokens

Word sums[MOST_WORDS];

// A thread makes one slice of the outputs for `count` tokens, which are `lanes` apart.
struct Share {
    uint count, lanes, first_token, slice;
    uint words;  // in the slice
};

Share share_of(Layer layer) {
    const uint count = min(LANE_TOKENS, layer.outputs / GROUP);
    const uint lanes = TOKENS / count;
    // From the subgroup's number, so that the compiler can prove the weights uniform and use scalar loads.
    const uint subgroup_size = THREADS / gl_NumSubgroups;
    const uint thread = gl_SubgroupID * subgroup_size + gl_SubgroupInvocationID;
    const uint slice = (SUBGROUP_SIZE <= lanes ? gl_SubgroupID * subgroup_size : thread) / lanes;
    return Share(count, lanes, thread % lanes, slice, layer.outputs / WORD_OUTPUTS / (4 * count));
}

void accumulate(Layer layer, uint first_input, uint inputs, uint source) {
    const Share share = share_of(layer);
    const uint layer_words = layer.outputs / WORD_OUTPUTS;
    const uint own_weights = layer.weights + layer_words + 2 * (first_input / GROUP * layer_words + share.slice * share.words);
    if (first_input == 0) {
        [[unroll]] for (uint word = 0; word < share.words; ++word) {
            const Word bias = unpack_word(weights[layer.weights + share.slice * share.words + word].x);
            [[unroll]] for (uint n = 0; n < share.count; ++n) sums[n * share.words + word] = bias;
        }
    }
    barrier();
    [[dont_unroll]] for (uint group = 0; group < inputs / GROUP; ++group) {
        uvec4 values[LANE_TOKENS];
        [[unroll]] for (uint n = 0; n < share.count; ++n) {
            values[n] = tile[source + (n * share.lanes + share.first_token) * token_pitch(inputs) + group];
        }
        [[unroll]] for (uint i = 0; i < 2 * share.words; ++i) {
            const uvec4 factors = weights[own_weights + 2 * group * layer_words + i];
            [[unroll]] for (uint n = 0; n < share.count; ++n) {
                [[unroll]] for (uint k = 0; k < 4; ++k) {
                    const Word value = Word(unpack_pair(values[n][i % 2 * 2 + k / 2])[k % 2]);
                    sums[n * share.words + i / 2] = fma(value, unpack_word(factors[k]), sums[n * share.words + i / 2]);
                }
            }
        }
    }
}

void finish(Layer layer, uint result) {
    const Share share = share_of(layer);
    const uint pairs = share.words * WORD_OUTPUTS / 2;
    [[unroll]] for (uint n = 0; n < share.count; ++n) {
        const uint token = result + (n * share.lanes + share.first_token) * token_pitch(layer.outputs);
        [[unroll]] for (uint i = 0; i < pairs; ++i) {
#ifdef BACKEND_FP32
            const Pair sum = Pair(sums[n * share.words + 2 * i], sums[n * share.words + 2 * i + 1]);
#else
            const Pair sum = sums[n * share.words + i];
#endif
            // The first form tells the compiler when whole groups are written.
            const uint pair = share.slice * pairs + i;
            const uvec2 at = pairs % 4 == 0 ? uvec2(share.slice * (pairs / 4) + i / 4, i % 4) : uvec2(pair / 4, pair % 4);
            tile[token + at.x][at.y] = pack_pair(layer.relu ? max(sum, Pair(0)) : sum);
        }
    }
}

#endif

void multiply(Layer layer, uint source, uint result) {
    accumulate(layer, 0, layer.inputs, source);
    finish(layer, result);
}
