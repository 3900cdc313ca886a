// Moves a workgroup's windows between the tensors and its shared tile. A tensor is f16, [y][x][channel].
//
// A workgroup takes consecutive windows. Within a window, each four tokens are one 2x2 patch.
// The kernel defines INPUTS, the channels of a token in the tile, and TILE_VECTORS.

layout(binding = 0) restrict readonly buffer Weights { uvec4 weights[]; };
layout(binding = 1) restrict readonly buffer Source { uvec4 source[]; };
layout(binding = 2) restrict buffer Result { uvec4 result[]; };

shared uvec4 tile[TILE_VECTORS];

ivec2 level_size() { return ivec2(block.width, block.height); }

// May lie outside the level.
ivec2 token_position(uint token) {
    const uint window = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * WINDOWS + token / WINDOW_TOKENS;
    const uint row = uint((float(window) + 0.5) * block.per_window_column);
    const uvec2 within = uvec2((token & 1) | (token >> 1 & 2), (token >> 1 & 1) | (token >> 2 & 2));
    return ivec2(WINDOW_SIDE * uvec2(window - row * block.window_columns, row) + within) - int(block.shift);
}

bool is_inside(ivec2 position) { return all(lessThan(uvec2(position), uvec2(level_size()))); }

// The last workgroup's spare windows may lie beyond any mirror image.
uint mirrored_index(uint token) {
    const ivec2 distance = abs(token_position(token));
    const ivec2 position = max(min(distance, 2 * level_size() - 2 - distance), 0);
    return position.y * block.width + position.x;
}

uint patch_index(ivec2 position) { return (position.y >> 1) * (block.width >> 1) + (position.x >> 1); }

// One group of one row, of which each thread moves a few. Neighbouring threads take neighbouring groups.
struct Move {
    uint row;
    uint group;
    bool exists;
};

uint row_lanes(uint channels) { return channels % (8 * GROUP) == 0 ? 8 : 4; }
uint lane_groups(uint channels) { return channels / GROUP / row_lanes(channels); }
uint moves(uint rows, uint channels) {
    return (rows * row_lanes(channels) + THREADS - 1) / THREADS * lane_groups(channels);
}

Move nth_move(uint nth, uint rows, uint channels) {
    const uint lanes = row_lanes(channels);
    const uint row = nth / lane_groups(channels) * (THREADS / lanes) + gl_LocalInvocationIndex / lanes;
    return Move(row, nth % lane_groups(channels) * lanes + gl_LocalInvocationIndex % lanes,
                rows * lanes % THREADS == 0 || row < rows);
}

// Some consecutive channels of each token in the source or the result.
struct Slice {
    bool of_result;
    uint tensor_channels;
    uint first;
    uint channels;
};

Slice whole(bool of_result, uint channels) { return Slice(of_result, channels, 0, channels); }

uvec4 read_slice(Slice slice, Move move) {
    const uint at = mirrored_index(move.row) * (slice.tensor_channels / GROUP) + slice.first / GROUP + move.group;
    return slice.of_result ? result[at] : source[at];
}

// All reads are asked for before the first is waited for.
uvec4 held[TOKENS * (INPUTS / GROUP) / THREADS];

void load_tokens(Slice slice, uint first_channel) {
    FOR_EACH(n, moves(TOKENS, slice.channels)) held[n] = read_slice(slice, nth_move(n, TOKENS, slice.channels));
    FOR_EACH(n, moves(TOKENS, slice.channels)) {
        const Move move = nth_move(n, TOKENS, slice.channels);
        tile[move.row * PITCH + first_channel / GROUP + move.group] = held[n];
    }
}

// Leaves in `held` what it stored.
void store_tokens(uint tensor_channels) {
    FOR_EACH(n, moves(TOKENS, CHANNELS)) {
        const Move move = nth_move(n, TOKENS, CHANNELS);
        const ivec2 position = token_position(move.row);
        held[n] = tile[move.row * PITCH + move.group];
        if (is_inside(position)) {
            result[(position.y * block.width + position.x) * (tensor_channels / GROUP) + move.group] = held[n];
        }
    }
}

uvec4 group_sum(uvec4 a, uvec4 b) {
    [[unroll]] for (uint i = 0; i < 4; ++i) a[i] = pack_pair(unpack_pair(a[i]) + unpack_pair(b[i]));
    return a;
}
