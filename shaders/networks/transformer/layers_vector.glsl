// Layers on plain FMAs. The workgroup makes one product at a time from tokens in the tile, and each thread keeps some
// pairs of outputs for LANE_TOKENS tokens. The tile holds only the inputs of the product at hand, because shared memory
// limits how many threads an H100 runs at once.
//
// A packed FMA takes a pair of inputs a, b as it lies: spreading one over both halves would halve NVIDIA's rate. So for
// outputs x, y the weights have a straight word (ax, by), and a crossed word (ay, bx) whose products are in the wrong
// halves. They are [group of inputs][straight, crossed][output pair] uvec4s. A bias is one word for each pair.

const uint TOKEN_LANES = TOKENS / LANE_TOKENS;
const uint RESIDUAL_PAIRS = CHANNELS / 2 / OUTPUT_LANES;
const uint MOST_PAIRS = WIDEST / 2 / OUTPUT_LANES;

Pair residual[LANE_TOKENS * RESIDUAL_PAIRS];
Pair sums[LANE_TOKENS * MOST_PAIRS];
uint kept[LANE_TOKENS * MOST_PAIRS];  // packed pairs that wait for their turn in the tile
uint next_matrix;
uint next_bias;

uint output_lane() { return gl_LocalInvocationIndex % OUTPUT_LANES; }
uint token_lane() { return gl_LocalInvocationIndex / OUTPUT_LANES; }
uint lane_pairs(uint outputs) { return outputs / 2 / OUTPUT_LANES; }

// The uvec4 that holds the thread's nth pair of a row, and the word in it.
uint pair_vector(uint nth) { return nth * (OUTPUT_LANES / 4) + output_lane() / 4; }
uint pair_word() { return output_lane() % 4; }
uint pair_place(uint token, uint pair) { return (token * TOKEN_LANES + token_lane()) * PITCH + pair_vector(pair); }

void start_weights() {
    next_matrix = block.places.matrices;
    next_bias = block.places.biases;
}

void start_sums(uint outputs, bool has_bias, uint bias) {
    [[unroll]] for (uint pair = 0; pair < lane_pairs(outputs); ++pair) {
        const Pair start = has_bias ? unpack_pair(weights[bias + pair_vector(pair)][pair_word()]) : Pair(0);
        [[unroll]] for (uint token = 0; token < LANE_TOKENS; ++token) sums[token * MOST_PAIRS + pair] = start;
    }
}

struct Product {
    uint first_token;  // the place of the thread's first token in the tile
    uint token_step;
    uint inputs;
    uint outputs;
    uint matrix;
    uint matrix_outputs;
};

#define FOR_EACH_PAIR(outputs)                                    \
    [[unroll]] for (uint token = 0; token < LANE_TOKENS; ++token) \
    [[unroll]] for (uint pair = 0; pair < lane_pairs(outputs); ++pair)

// Two slots of each, so that one can be loaded while the other is used.
uvec4 factors[2 * MOST_PAIRS];
uvec4 values[2 * LANE_TOKENS];
Pair crossed_sums[LANE_TOKENS * MOST_PAIRS];

void load_factors(Product p, uint row, uint slot) {
    const uint first = p.matrix + output_lane() + row * (p.matrix_outputs / 2);
    [[unroll]] for (uint pair = 0; pair < lane_pairs(p.outputs); ++pair) {
        factors[slot * MOST_PAIRS + pair] = weights[first + pair * OUTPUT_LANES];
    }
}

void load_values(Product p, uint group, uint slot) {
    [[unroll]] for (uint token = 0; token < LANE_TOKENS; ++token) {
        values[slot * LANE_TOKENS + token] = tile[p.first_token + token * p.token_step + group];
    }
}

void add_row(Product p, uint value_slot, uint factor_slot, bool crossed) {
    [[unroll]] for (uint word = 0; word < 4; ++word) FOR_EACH_PAIR(p.outputs) {
        const Pair value = unpack_pair(values[value_slot * LANE_TOKENS + token][word]);
        const Pair factor = unpack_pair(factors[factor_slot * MOST_PAIRS + pair][word]);
        const uint sum = token * MOST_PAIRS + pair;
        if (!crossed) {
            sums[sum] = fma(value, factor, sums[sum]);
        } else if (CROSSING == CROSS_IN_OWN_SUMS) {
            crossed_sums[sum] = fma(value, factor, crossed_sums[sum]);
        } else {
            sums[sum] = fma(value.yx, factor.yx, sums[sum]);
        }
    }
}

void flip_sums(uint outputs) {
    FOR_EACH_PAIR(outputs) sums[token * MOST_PAIRS + pair] = flipped(pack_pair(sums[token * MOST_PAIRS + pair]));
}

// With flips, an odd turn begins with the sums flipped, and so with the crossed words.
void add_group(Product p, uint group, uint turn) {
    const bool flips = CROSSING == CROSS_BY_FLIPS;
    const uint slot = BUFFERED ? turn : 0;
    load_factors(p, 2 * group + (flips ? 1 - turn : 1), 1);
    load_values(p, group + uint(BUFFERED), BUFFERED ? 1 - turn : 0);
    add_row(p, slot, 0, false);
    load_factors(p, 2 * group + 2 + (flips ? 1 - turn : 0), 0);
    if (flips) flip_sums(p.outputs);
    add_row(p, slot, 1, !flips);
}

// Loads ahead, and so reads past the matrix.
void accumulate(Product p) {
    load_factors(p, 0, 0);
    FOR_EACH_PAIR(p.outputs) crossed_sums[token * MOST_PAIRS + pair] = Pair(0);
    const uint turns = BUFFERED || CROSSING == CROSS_BY_FLIPS ? 2 : 1;
    if (BUFFERED) load_values(p, 0, 0);
    [[dont_unroll]] for (uint group = 0; group < rolled(p.inputs / GROUP); group += turns) {
        add_group(p, group, 0);
        if (turns == 2) add_group(p, group + 1, 1);
    }
    if (CROSSING == CROSS_IN_OWN_SUMS) {
        FOR_EACH_PAIR(p.outputs) sums[token * MOST_PAIRS + pair] += flipped(pack_pair(crossed_sums[token * MOST_PAIRS + pair]));
    }
}

Product product_of_tokens(uint inputs, uint outputs, uint matrix) {
    return Product(token_lane() * PITCH, TOKEN_LANES * PITCH, inputs, outputs, matrix, outputs);
}

// Starts the sums of the next layer in the weights.
void start_layer(uint outputs, bool has_bias) {
    start_sums(outputs, has_bias, next_bias);
    if (has_bias) next_bias += outputs / GROUP;
}

// Adds the tile, as the layer's next inputs.
void add_tile(uint inputs, uint outputs) {
    accumulate(product_of_tokens(inputs, outputs, next_matrix));
    next_matrix += inputs * outputs / GROUP;
}

void apply_layer(uint inputs, uint outputs, bool has_bias) {
    start_layer(outputs, has_bias);
    add_tile(inputs, outputs);
}

void activate_sums(uint outputs) {
    FOR_EACH_PAIR(outputs) sums[token * MOST_PAIRS + pair] = activate(sums[token * MOST_PAIRS + pair]);
}

void keep_sums(uint outputs) {
    FOR_EACH_PAIR(outputs) kept[token * MOST_PAIRS + pair] = pack_pair(sums[token * MOST_PAIRS + pair]);
}

void add_sums_to_residual() {
    FOR_EACH_PAIR(CHANNELS) residual[token * RESIDUAL_PAIRS + pair] += sums[token * MOST_PAIRS + pair];
}

// Each of these replaces the tile's tokens, between barriers.

void show_sums(uint first, uint channels) {
    barrier();
    FOR_EACH_PAIR(channels) tile[pair_place(token, pair)][pair_word()] = pack_pair(sums[token * MOST_PAIRS + lane_pairs(first) + pair]);
    barrier();
}

void show_kept(uint first, uint channels) {
    barrier();
    FOR_EACH_PAIR(channels) tile[pair_place(token, pair)][pair_word()] = kept[token * MOST_PAIRS + lane_pairs(first) + pair];
    barrier();
}

void show_residual() {
    barrier();
    FOR_EACH_PAIR(CHANNELS) tile[pair_place(token, pair)][pair_word()] = pack_pair(residual[token * RESIDUAL_PAIRS + pair]);
    barrier();
}

void show_held() {
    barrier();
    FOR_EACH(slice, CHANNELS / SLICE) stage_slice(slice, slice * SLICE_GROUPS);
    barrier();
}

void write_residual() {
    show_residual();
    FOR_EACH(slice, CHANNELS / SLICE) write_slice(slice, slice * SLICE_GROUPS);
}
