// A 1x1 convolution of the workgroup's tokens, from one part of the tile to another. Unlike the trunk's product, it
// keeps almost nothing in registers, which the stages are short of. engine/pointwise_packing.hpp lays out the weights.
//
// multiply() begins with a barrier; its result needs another.

struct Layer {
    uint inputs;
    uint outputs;
    bool relu;
    uint weights;
};

#ifdef BACKEND_COOPMAT

#define Matrix(use) coopmat<float16_t, gl_ScopeSubgroup, MATRIX_SIZE, MATRIX_SIZE, use>

const uint MATRIX_GROUPS = MATRIX_SIZE / GROUP;

void multiply_block(Layer layer, uint source, uint result, uint row, uint column) {
    const uint steps = layer.inputs / MATRIX_SIZE;
    const uint source_pitch = token_pitch(layer.inputs);
    const uint result_pitch = token_pitch(layer.outputs);
    const uint first_weight = layer.weights + layer.outputs / GROUP + column * steps * MATRIX_SIZE * MATRIX_GROUPS;
    Matrix(gl_MatrixUseAccumulator) sum;
    coopMatLoad(sum, weights, layer.weights + column * MATRIX_GROUPS, 0, gl_CooperativeMatrixLayoutRowMajor);
    [[unroll]] for (uint step = 0; step < steps; ++step) {
        Matrix(gl_MatrixUseA) values;
        Matrix(gl_MatrixUseB) factors;
        coopMatLoad(values, tile, source + row * MATRIX_SIZE * source_pitch + step * MATRIX_GROUPS, source_pitch,
                    gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(factors, weights, first_weight + step * MATRIX_SIZE * MATRIX_GROUPS, MATRIX_GROUPS,
                    gl_CooperativeMatrixLayoutColumnMajor);
        sum = coopMatMulAdd(values, factors, sum);
    }
    if (layer.relu) {
        [[unroll]] for (int i = 0; i < sum.length(); ++i) sum[i] = max(sum[i], float16_t(0));
    }
    coopMatStore(sum, tile, result + row * MATRIX_SIZE * result_pitch + column * MATRIX_GROUPS, result_pitch,
                 gl_CooperativeMatrixLayoutRowMajor);
}

void multiply(Layer layer, uint source, uint result) {
    const uint subgroups = THREADS / SUBGROUP_SIZE;
    const uint rows = TOKENS / MATRIX_SIZE;
    const uint blocks = rows * (layer.outputs / MATRIX_SIZE);
    // Never true. Validation layer 1.4.341 does not see coopMatLoad as a read, and without one reports a false hazard.
    if (frame.token_columns == 0) tile[source] = weights[0];
    barrier();
    [[unroll]] for (uint first = 0; first < blocks; first += subgroups) {
        const uint block = first + gl_SubgroupID;
        if (first + subgroups <= blocks || block < blocks) {
            multiply_block(layer, source, result, block % rows, block / rows);
        }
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

// A thread makes one slice of the outputs for `count` tokens.
void multiply(Layer layer, uint source, uint result) {
    const uint layer_words = layer.outputs / WORD_OUTPUTS;
    const uint count = min(LANE_TOKENS, layer.outputs / GROUP);
    const uint lanes = TOKENS / count;
    // From the subgroup's number, so that the compiler can prove the weights uniform and use scalar loads.
    const uint subgroup_size = THREADS / gl_NumSubgroups;
    const uint thread = gl_SubgroupID * subgroup_size + gl_SubgroupInvocationID;
    const uint slice = (SUBGROUP_SIZE <= lanes ? gl_SubgroupID * subgroup_size : thread) / lanes;
    const uint words = layer_words / (4 * count);

    Word sums[MOST_WORDS];
    [[unroll]] for (uint word = 0; word < words; ++word) {
        const Word bias = unpack_word(weights[layer.weights + slice * words + word].x);
        [[unroll]] for (uint n = 0; n < count; ++n) sums[n * words + word] = bias;
    }
    barrier();
    [[dont_unroll]] for (uint group = 0; group < layer.inputs / GROUP; ++group) {
        uvec4 values[LANE_TOKENS];
        [[unroll]] for (uint n = 0; n < count; ++n) {
            values[n] = tile[source + (n * lanes + thread % lanes) * token_pitch(layer.inputs) + group];
        }
        const uint first = layer.weights + layer_words + 2 * (group * layer_words + slice * words);
        [[unroll]] for (uint i = 0; i < 2 * words; ++i) {
            const uvec4 factors = weights[first + i];
            [[unroll]] for (uint n = 0; n < count; ++n) {
                [[unroll]] for (uint k = 0; k < 4; ++k) {
                    const Word value = Word(unpack_pair(values[n][i % 2 * 2 + k / 2])[k % 2]);
                    sums[n * words + i / 2] = fma(value, unpack_word(factors[k]), sums[n * words + i / 2]);
                }
            }
        }
    }

    const uint pairs = words * WORD_OUTPUTS / 2;
    [[unroll]] for (uint n = 0; n < count; ++n) {
        const uint token = result + (n * lanes + thread % lanes) * token_pitch(layer.outputs);
        [[unroll]] for (uint i = 0; i < pairs; ++i) {
#ifdef BACKEND_FP32
            const Pair sum = Pair(sums[n * words + 2 * i], sums[n * words + 2 * i + 1]);
#else
            const Pair sum = sums[n * words + i];
#endif
            // The first form tells the compiler when whole groups are written.
            const uint pair = slice * pairs + i;
            const uvec2 at = pairs % 4 == 0 ? uvec2(slice * (pairs / 4) + i / 4, i % 4) : uvec2(pair / 4, pair % 4);
            tile[token + at.x][at.y] = pack_pair(layer.relu ? max(sum, Pair(0)) : sum);
        }
    }
}

#endif
