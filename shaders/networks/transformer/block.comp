// One block of the transformer, with the expand or merge beside it. tools/train/transformer.py has the maths;
// the norms' gains and the scores' scale are in the weights.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "networks/transformer/constants.glsl"

layout(constant_id = 12) const uint HEADS = 2;
layout(constant_id = 13) const bool EXPANDS = false;  // then the source is the next level, and the result holds the skip
layout(constant_id = 14) const bool MERGES = false;
layout(constant_id = 15) const uint NEXT_CHANNELS = 96;  // of the level that it merges to or expands from
layout(constant_id = 16) const bool STANDS_BY = false;  // for the kernel on fragments, which is dispatched beside it

const uint PATCHES = TOKENS / PATCH_TOKENS;
const uint PATCH_ROUNDS = (PATCHES * 4 + THREADS - 1) / THREADS;
const uint WINDOW_PAIRS = WINDOW_TOKENS / 2;

#include "networks/transformer/tokens.glsl"

// In f32: the squares of halves overflow a half.
float group_squares(uvec4 bits) {
    vec2 sum = vec2(0);
    [[unroll]] for (uint i = 0; i < 4; ++i) sum = fma(unpackHalf2x16(bits[i]), unpackHalf2x16(bits[i]), sum);
    return sum.x + sum.y;
}

float norm_scale(float squares) { return inversesqrt(squares / CHANNELS + 1.0 / 8192); }

uvec4 group_scaled(uvec4 bits, float scale) {
    [[unroll]] for (uint i = 0; i < 4; ++i) bits[i] = pack_pair(Pair(scale) * unpack_pair(bits[i]));
    return bits;
}

Pair activate(Pair x) { return x * clamp(fma(x, Pair(0.3125), Pair(0.5)), Pair(0), Pair(1)); }

// Adds the learned bias to one token's scores, which are in base 2.
void softmax(inout Pair scores[WINDOW_PAIRS], uint head, uint token) {
    const uint first = block.places.positions + (head * WINDOW_TOKENS + token % WINDOW_TOKENS) * 2;
    const uvec4 bias[2] = {weights[first], weights[first + 1]};
    [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) scores[i] += unpack_pair(bias[i / 4][i % 4]);
    Pair most = scores[0];
    [[unroll]] for (uint i = 1; i < WINDOW_PAIRS; ++i) most = max(most, scores[i]);
    most = max(most, most.yx);
    Pair total = Pair(0);
    [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) {
        scores[i] = power_of_two(scores[i] - most);
        total += scores[i];
    }
    const Pair scale = Pair(1 / (float(total.x) + float(total.y)));
    [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) scores[i] *= scale;
}

bool is_patch(uint row) { return PATCHES % ROUND_ROWS == 0 || row < PATCHES; }

// The next level's token for each patch, in rows of their own pitch.
void load_patches() {
    FOR_EACH(round, PATCH_ROUNDS) {
        const uint row = moved_row(round);
        const uint first = patch_index(min(token_position(PATCH_TOKENS * row), level_size() - 1)) * (NEXT_CHANNELS / GROUP);
        FOR_EACH(slice, NEXT_CHANNELS / SLICE) {
            const uint group = slice * SLICE_GROUPS + moved_group();
            const uvec4 bits = read_source(first + group);
            if (is_patch(row)) tile[row * token_pitch(NEXT_CHANNELS) + group] = bits;
        }
    }
}

// One slice of the merged tokens, each the sum of `terms` rows of the tile.
void write_patches(uint slice, uint base, uint pitch, uint terms) {
    FOR_EACH(round, PATCH_ROUNDS) {
        const uint row = moved_row(round);
        const ivec2 position = token_position(PATCH_TOKENS * row);
        if (is_patch(row) && is_inside(position)) {
            const uint first = base + row * terms * pitch + moved_group();
            uvec4 sum = tile[first];
            FOR_EACH(term, terms - 1) sum = group_sum(sum, tile[first + (term + 1) * pitch]);
            levels[block.merged + patch_index(position) * (NEXT_CHANNELS / GROUP) + slice * SLICE_GROUPS + moved_group()] = sum;
        }
    }
}

bool has_usual_layout() { return weights[0].x == USUAL_LAYOUT; }

#ifdef FRAGMENTS
const uint QUEUE_LENGTH = CHANNELS / 16;

#include "networks/transformer/cubes.glsl"
#include "networks/transformer/layers_fragments.glsl"
#include "networks/transformer/block_fragments.glsl"

void main() {
    if (may_run_on_fragments()) run_on_fragments();
}
#else
#ifdef MATRICES
#include "networks/transformer/layers_coopmat.glsl"
#include "networks/transformer/block_coopmat.glsl"
#else
#include "networks/transformer/layers_vector.glsl"
#include "networks/transformer/block_vector.glsl"
#endif

void main() {
    if (STANDS_BY && has_usual_layout()) return;
    const uint warmed = warm(block.places);
    if (EXPANDS) {
        expand_onto_skip();
    } else {
        load_plain();
    }
    keep_warming(warmed);
    attend_and_feed_forward();
    write_residual();
    if (MERGES) merge();
}
#endif
