// Moves a workgroup's windows between the tensors and its shared tile. A tensor is f16, [y][x][channel].
//
// A workgroup takes consecutive windows. Within a window, each four tokens are one 2x2 patch.

layout(binding = 0) restrict readonly buffer Weights { uvec4 weights[]; };
// The input stage's tokens, or the levels again. No dispatch writes its source, and a driver may have a quicker way to
// read what it knows to be constant.
layout(binding = 1) restrict readonly buffer Sources { uvec4 sources[]; };
layout(binding = 2) restrict buffer Levels { uvec4 levels[]; };

uvec4 read_source(uint at) { return sources[block.source + at]; }
uvec4 read_result(uint at) { return levels[block.result + at]; }
void write_result(uint at, uvec4 group) { levels[block.result + at] = group; }

shared uvec4 tile[TILE_VECTORS];

// The frame's traffic has pushed the weights out of the cache, and all workgroups would wait for each line in turn. So
// the first threads each ask for a piece. Returns a word for keep_warming(), without which the load would be dropped.
uint warm(WeightPlaces places) {
    const uint at = places.patch_matrices + 2 * gl_GlobalInvocationID.x;
    return at < places.end ? weights[at].x : 0;
}

void keep_warming(uint word) {
    if ((word & block.zero) != 0) levels[0].x = word;
}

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

// Rows move in slices of 32 channels: four neighbouring threads take one row's slice in each round.
const uint SLICE = 32;
const uint SLICE_GROUPS = SLICE / GROUP;
const uint ROUND_ROWS = THREADS / SLICE_GROUPS;
const uint ROUNDS = (TOKENS + ROUND_ROWS - 1) / ROUND_ROWS;

bool is_token(uint row) { return ROUND_ROWS <= TOKENS || row < TOKENS; }

uint moved_group() { return gl_LocalInvocationIndex % SLICE_GROUPS; }

// Rows that are four apart fall in different banks, whatever the odd pitch.
uint moved_row(uint round) {
    const uint row = gl_LocalInvocationIndex / SLICE_GROUPS;
    return round * ROUND_ROWS + (ROUND_ROWS % 8 == 0 ? (row & ~7u) | (row & 1) << 2 | (row >> 1 & 3) : row);
}

// [slice][round]. All reads are asked for before the first is waited for.
uvec4 held[CHANNELS / SLICE * ROUNDS];

void read_tokens(bool of_result) {
    FOR_EACH(round, ROUNDS) {
        const uint first = mirrored_index(moved_row(round)) * (CHANNELS / GROUP) + moved_group();
        FOR_EACH(slice, CHANNELS / SLICE) {
            const uint at = first + slice * SLICE_GROUPS;
            held[slice * ROUNDS + round] = of_result ? read_result(at) : read_source(at);
        }
    }
}

void stage_slice(uint slice, uint base) {
    FOR_EACH(round, ROUNDS) {
        if (is_token(moved_row(round))) tile[base + moved_row(round) * PITCH + moved_group()] = held[slice * ROUNDS + round];
    }
}

// From the tile to the result. Leaves in `held` what it wrote.
void write_slice(uint slice, uint base) {
    FOR_EACH(round, ROUNDS) {
        if (!is_token(moved_row(round))) continue;
        const ivec2 position = token_position(moved_row(round));
        const uvec4 group = tile[base + moved_row(round) * PITCH + moved_group()];
        held[slice * ROUNDS + round] = group;
        if (is_inside(position)) {
            const uint first = (position.y * block.width + position.x) * (CHANNELS / GROUP);
            write_result(first + slice * SLICE_GROUPS + moved_group(), group);
        }
    }
}

uvec4 group_sum(uvec4 a, uvec4 b) {
    [[unroll]] for (uint i = 0; i < 4; ++i) a[i] = pack_pair(unpack_pair(a[i]) + unpack_pair(b[i]));
    return a;
}
