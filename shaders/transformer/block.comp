// One block of the transformer, with the embed, expand or merge beside it. tools/train/transformer.py has the maths;
// the norms' gains and the scores' scale are in the weights.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "transformer/constants.glsl"

layout(constant_id = 12) const uint HEADS = 2;
layout(constant_id = 13) const uint ENTRY = ENTRY_PLAIN;
layout(constant_id = 14) const bool MERGES = false;
layout(constant_id = 15) const uint NEXT_CHANNELS = 96;  // of the level that it merges to or expands from

const uint INPUTS = CHANNELS;
const uint PATCHES = TOKENS / PATCH_TOKENS;
const uint WINDOW_PAIRS = WINDOW_TOKENS / 2;

#include "transformer/tokens.glsl"

layout(binding = 3) restrict writeonly buffer Merged { uvec4 merged[]; };

// In f32: the squares of halves overflow a half.
float norm_scale(float squares) { return inversesqrt(squares / CHANNELS + 1.0 / 8192); }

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
        scores[i] = exp2(scores[i] - most);
        total += scores[i];
    }
    const Pair scale = Pair(1 / (float(total.x) + float(total.y)));
    [[unroll]] for (uint i = 0; i < WINDOW_PAIRS; ++i) scores[i] *= scale;
}

// The next level's token for each patch, in rows of their own pitch.
void load_patches(uint base) {
    FOR_EACH(n, moves(PATCHES, NEXT_CHANNELS)) {
        const Move move = nth_move(n, PATCHES, NEXT_CHANNELS);
        const ivec2 position = min(token_position(PATCH_TOKENS * move.row), level_size() - 1);
        const uvec4 group = source[patch_index(position) * (NEXT_CHANNELS / GROUP) + move.group];
        if (move.exists) tile[base + move.row * token_pitch(NEXT_CHANNELS) + move.group] = group;
    }
}

// Each merged token is the sum of `terms` rows of the tile.
void store_patches(uint terms) {
    const uint pitch = token_pitch(NEXT_CHANNELS);
    FOR_EACH(n, moves(PATCHES, NEXT_CHANNELS)) {
        const Move move = nth_move(n, PATCHES, NEXT_CHANNELS);
        const ivec2 position = token_position(PATCH_TOKENS * move.row);
        if (move.exists && is_inside(position)) {
            const uint first = move.row * terms * pitch + move.group;
            uvec4 sum = tile[first];
            [[unroll]] for (uint term = 1; term < terms; ++term) sum = group_sum(sum, tile[first + term * pitch]);
            merged[patch_index(position) * (NEXT_CHANNELS / GROUP) + move.group] = sum;
        }
    }
}

#ifdef BACKEND_COOPMAT
#include "transformer/layers_coopmat.glsl"
#include "transformer/block_coopmat.glsl"
#else
#include "transformer/layers_vector.glsl"
#include "transformer/block_vector.glsl"
#endif

void main() {
    if (ENTRY == ENTRY_EXPAND) {
        expand_onto_skip();
    } else if (ENTRY == ENTRY_EMBED) {
        embed();
    } else {
        load_plain();
    }
    attend_and_feed_forward();
    publish_residual();
    store_tokens(CHANNELS);
    if (MERGES) merge();
}
