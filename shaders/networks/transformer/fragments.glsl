// 16x16 matrices as four words in each of 32 lanes, for a driver that prepare.comp has found to lay them out like this:
//
//     lane 4r + c    word 0           word 1           word 2           word 3
//     Left, Sum      row r            row r + 8        row r            row r + 8
//                    columns 2c, +1   columns 2c, +1   columns 2c+8, +9 columns 2c+8, +9
//     Right          the transpose, with words 1 and 2 exchanged
//
// That is the order of the registers. The driver numbers the elements of all three as a right operand's.
// tests/engine/networks/transformer/emulation has this file for a driver with any other layout.

uint fragment_lane() { return gl_SubgroupInvocationID; }
uint fragment_subgroup() { return gl_SubgroupID; }

bool may_run_on_fragments() { return has_usual_layout(); }

#define FOR_FRAGMENTS(index, count) [[unroll]] for (uint index = 0; index < (count); ++index)

#define FROM_WORDS(Type, name, order)                                                                          \
    Type name(uvec4 words) {                                                                                   \
        Type matrix = Type(float16_t(0));                                                                      \
        if (matrix.length() == GROUP) {                                                                        \
            [[unroll]] for (uint i = 0; i < GROUP; ++i) matrix[i] = unpack_pair(words.order[i / 2])[i % 2];    \
        }                                                                                                      \
        return matrix;                                                                                         \
    }

FROM_WORDS(Left, as_left, xzyw)
FROM_WORDS(Right, as_right, xyzw)
FROM_WORDS(Sum, as_sum, xzyw)

uvec4 words_of(Sum sum) {
    uvec4 words = uvec4(0);
    if (sum.length() == GROUP) {
        [[unroll]] for (uint i = 0; i < 4; ++i) words[i] = pack_pair(Pair(sum[2 * i], sum[2 * i + 1]));
    }
    return words.xzyw;
}

#define SumFragment Sum

Sum add_product(uvec4 left, uvec4 right, Sum sum) { return coopMatMulAdd(as_left(left), as_right(right), sum); }

// From the lane whose number differs by this bit.
uint neighbours(uint word, uint bit) { return subgroupShuffleXor(word, bit); }
