// The stages' 1x1 convolutions of the workgroup's tokens, from one part of the tile to another.
//
// A layer is accumulate() for each chunk of its inputs in turn, then finish(). accumulate() begins with a barrier, and
// the result needs another.

struct Layer {
    uint inputs;
    uint chunk;
    uint outputs;
    bool relu;
    uint weights;
    uint source;  // bases in the tile
    uint result;
};

#ifdef MATRICES

uint rolled_count(uint count) { return count; }

#include "matrix/product.glsl"

// NVIDIA's compiler does not fold min() in time to unroll the loops that it bounds.
uint least(uint a, uint b) { return a < b ? a : b; }

// Teams divide the outputs first, so that each weight is loaded once. A narrow layer leaves some of them idle.
Product product_of(Layer layer) {
    const uint columns = layer.outputs / MATRIX_N;
    const uint output_teams = least(columns & -columns, TEAMS);
    const uint prefetch = layer.outputs > 4 * CONTROLS ? 2 : 0;  // a software driver takes minutes to unroll M's head
    const Split split = Split(least(TOKENS / MATRIX_M, TEAMS / output_teams), output_teams, 1, 1, prefetch);
    return Product(1, layer.inputs, layer.chunk, layer.outputs, layer.outputs, layer.relu, TOKENS, 1, layer.source,
                   layer.result, split, 0, layer.weights, 0);
}

void accumulate(Layer layer, uint chunk) {
    // Never true. Validation layer 1.4.341 does not see coopMatLoad as a read, and without one reports a false hazard.
    if (frame.output_size.x == 0) tile[0] = weights[0];
    accumulate(product_of(layer), chunk);
}

void finish(Layer layer) { store_product(product_of(layer)); }

#else

// Unlike matrix/vectors.glsl, this gives a lane less than a group of outputs, which keeps every lane busy on so narrow
// a layer. docs/kernels.md has the measurement.
// A word is what one FMA makes.
#ifndef HALVES
#define Word float
const uint WORD_OUTPUTS = 1;
Word unpack_word(uint bits) { return uintBitsToFloat(bits); }
#else
#define Word f16vec2
const uint WORD_OUTPUTS = 2;
Word unpack_word(uint bits) { return unpack_pair(bits); }
#endif

const uint MOST_WORDS = FUSED_CHANNELS / 4 / WORD_OUTPUTS;  // for all of a thread's tokens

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
    const uint slice = (LANES <= lanes ? gl_SubgroupID * subgroup_size : thread) / lanes;
    return Share(count, lanes, thread % lanes, slice, layer.outputs / WORD_OUTPUTS / (4 * count));
}

void accumulate(Layer layer, uint chunk) {
    const Share share = share_of(layer);
    const uint layer_words = layer.outputs / WORD_OUTPUTS;
    const uint own_weights = layer.weights + layer_words + 2 * (chunk * layer.chunk / GROUP * layer_words + share.slice * share.words);
    if (chunk == 0) {
        [[unroll]] for (uint word = 0; word < share.words; ++word) {
            const Word bias = unpack_word(weights[layer.weights + share.slice * share.words + word].x);
            [[unroll]] for (uint n = 0; n < share.count; ++n) sums[n * share.words + word] = bias;
        }
    }
    barrier();
    [[dont_unroll]] for (uint group = 0; group < layer.chunk / GROUP; ++group) {
        uvec4 values[LANE_TOKENS];
        [[unroll]] for (uint n = 0; n < share.count; ++n) {
            values[n] = tile[layer.source + (n * share.lanes + share.first_token) * token_pitch(layer.chunk) + group];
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

void finish(Layer layer) {
    const Share share = share_of(layer);
    const uint pairs = share.words * WORD_OUTPUTS / 2;
    [[unroll]] for (uint n = 0; n < share.count; ++n) {
        const uint token = layer.result + (n * share.lanes + share.first_token) * token_pitch(layer.outputs);
        [[unroll]] for (uint i = 0; i < pairs; ++i) {
#ifndef HALVES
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

void multiply(uint inputs, uint outputs, bool relu, uint first_weight, uint source, uint result) {
    const Layer layer = Layer(inputs, inputs, outputs, relu, first_weight, source, result);
    accumulate(layer, 0);
    finish(layer);
}

// A layer on a token's features takes them a chunk of each quad's at a time, from the start of the tile.
const uint TOKEN_CHUNK = 4 * EMBED_CHUNK;

void accumulate_groups(Layer layer, uint chunk, uvec4 first, uvec4 second) {
    barrier();
    tile[quad_groups(EMBED_CHUNK)] = first;
    tile[quad_groups(EMBED_CHUNK) + 1] = second;
    accumulate(layer, chunk);
}
