// The product on plain FMAs, as one lane sees it. The lane keeps the sums of some groups of outputs for a column of
// tokens, and adds a step at a time: one group of inputs at one column of taps.
//
// Weights, from append_filter(), are rows of outputs: the bias, then [step][term][phase]. Without Winograd's form a
// phase is a row of taps.
//
// The kernel declares two constants. With these in Share, NVIDIA's compiler takes pairs apart, at a fifth of the speed.
//   PAIRED    an FMA takes two inputs of one output, so a group has half the terms and twice the sums
//   WINOGRAD  with three taps, F(2, 3) makes two tokens from four products in place of six. Each of these phases has its
//             own weights and sum

// All of it must be known when the pipeline is built.
struct Share {
    uint rows;    // tokens
    uint groups;  // of outputs
    uint taps;    // down the column
    uint stride;
    bool rotated;  // for term_input()
    bool staged;  // the weights are in shared memory
};

// The kernel defines these: the weights at a constant offset, and what a term's FMA makes of a pair of inputs.
uvec4 weight_vector(Share s, uint first, uint offset);
Pair term_input(Share s, Pair pair, uint term);

// A block is four pairs of weights or sums: a group, or half of one if PAIRED.
#ifdef HALVES
const uint BLOCK_VECTORS = 1;
#define Block uvec4
Block weight_block(Share s, uint first, uint offset) { return weight_vector(s, first, offset); }
Block scaled(Block block, uint factor) { return block * factor; }
Pair block_pair(Block block, uint nth) { return unpack_pair(block[nth]); }
#else
const uint BLOCK_VECTORS = 2;
struct Block { uvec4 low, high; };
Block weight_block(Share s, uint first, uint offset) {
    return Block(weight_vector(s, first, offset), weight_vector(s, first, offset + 1));
}
Block scaled(Block block, uint factor) { return Block(block.low * factor, block.high * factor); }
Pair block_pair(Block block, uint nth) {
    const uvec4 words = nth < 2 ? block.low : block.high;
    return uintBitsToFloat(nth % 2 == 0 ? words.xy : words.zw);
}
#endif

const uint ROW_SUMS = MAX_WORDS / BLOCK_VECTORS;

// Elements that a product does not use cost no registers.
Pair sums[2 * MAX_ROWS * ROW_SUMS];
// The step's group of each token that the lane's sums see. The kernel fills it.
uvec4 window[MAX_WINDOW];

const uint GROUP_BLOCKS = PAIRED ? 2 : 1;
const uint GROUP_TERMS = PAIRED ? 4 : 8;

bool winograd(Share s) { return WINOGRAD && s.taps == 3; }
uint phases(Share s) { return winograd(s) ? 4 : s.taps; }
uint weight_vectors(uint groups) { return groups * GROUP_BLOCKS * BLOCK_VECTORS; }

void start_block(Share s, uint block, Block bias) {
    [[unroll]] for (uint row = 0; row < (winograd(s) ? 2 : 1) * s.rows; ++row) {
        // Phase 1 is added to both tokens.
        const bool has_bias = !winograd(s) || row % 4 == 1;
        [[unroll]] for (uint i = 0; i < 4; ++i) sums[row * ROW_SUMS + 4 * block + i] = block_pair(scaled(bias, uint(has_bias)), i);
    }
}

Pair window_pair(uint y, uint term) { return unpack_pair(window[y][term * 4 / GROUP_TERMS]); }

Pair winograd_input(Pair d0, Pair d1, Pair d2, Pair d3, uint phase) {
    return phase == 0 ? d0 - d2 : phase == 1 ? d1 + d2 : phase == 2 ? d2 - d1 : d1 - d3;
}

Pair input_term(Share s, uint y, uint term, uint phase) {
    const Pair pair = winograd(s) ? winograd_input(window_pair(y, term), window_pair(y + 1, term),
                                                  window_pair(y + 2, term), window_pair(y + 3, term), phase)
                                 : window_pair(y + phase, term);
    return term_input(s, pair, term);
}

// The lane's first token is at `top` in the window. Its weights start at `first`, in rows of `row_vectors`.
void add_step(Share s, uint top, uint first, uint row_vectors) {
    const uint together = winograd(s) ? 2 : 1;
    [[unroll]] for (uint term = 0; term < GROUP_TERMS; ++term) {
        [[unroll]] for (uint phase = 0; phase < phases(s); ++phase) {
            [[unroll]] for (uint block = 0; block < s.groups * GROUP_BLOCKS; ++block) {
                const Block factors = weight_block(s, first, (term * phases(s) + phase) * row_vectors + block * BLOCK_VECTORS);
                [[unroll]] for (uint nth = 0; nth < s.rows / together; ++nth) {
                    const Pair value = input_term(s, top + nth * together * s.stride, term, phase);
                    const uint sum = (winograd(s) ? 4 * nth + phase : nth) * ROW_SUMS + 4 * block;
                    [[unroll]] for (uint i = 0; i < 4; ++i) sums[sum + i] = fma(value, block_pair(factors, i), sums[sum + i]);
                }
            }
        }
    }
}

Pair token_sum(Share s, uint row, uint nth) {
    if (!winograd(s)) return sums[row * ROW_SUMS + nth];
    const uint first = row / 2 * 4 * ROW_SUMS + nth;
    return row % 2 == 0 ? sums[first + ROW_SUMS] + sums[first + 2 * ROW_SUMS] + sums[first]
                        : sums[first + ROW_SUMS] - sums[first + 2 * ROW_SUMS] - sums[first + 3 * ROW_SUMS];
}

Pair result_pair(Share s, uint row, uint pair) {
    if (!PAIRED) return token_sum(s, row, pair);
    const Pair a = token_sum(s, row, 2 * pair);
    const Pair b = token_sum(s, row, 2 * pair + 1);
    return Pair(a.x, b.x) + Pair(a.y, b.y);
}

Pair[4] result_group(Share s, uint row, uint group) {
    Pair pairs[4];
    [[unroll]] for (uint i = 0; i < 4; ++i) pairs[i] = result_pair(s, row, 4 * group + i);
    return pairs;
}
