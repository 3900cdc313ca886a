// What the encoder and the decoder share: their constants, which engine/networks/unet/tiling.cpp fills, and their two products.
#include "matrix/extensions.glsl"

layout(local_size_x_id = 0) in;
const uint THREADS = gl_WorkGroupSize.x;
layout(constant_id = 1) const uint LANES = 1;
layout(constant_id = 2) const uint MATRIX_K = 16;
layout(constant_id = 3) const uint SHARED_GROUPS = 1;
layout(constant_id = 4) const uint WIDTH = 16;
layout(constant_id = 5) const uint HEIGHT = 16;
layout(constant_id = 6) const uint TAPS = 1;
layout(constant_id = 7) const bool UPSAMPLE = false;
layout(constant_id = 8) const uint INPUTS = 16;
layout(constant_id = 9) const uint CHUNK = 16;
layout(constant_id = 10) const uint FIRST_OUTPUTS = 16;
layout(constant_id = 11) const uint SECOND_OUTPUTS = 0;  // 0: there is no second layer
layout(constant_id = 12) const uint SLICES = 1;          // workgroups that share the last layer's outputs
layout(constant_id = 13) const uint FIRST_TOKEN_TEAMS = 1;
layout(constant_id = 14) const uint FIRST_OUTPUT_TEAMS = 1;
layout(constant_id = 15) const uint FIRST_OUTPUT_LANES = 1;
layout(constant_id = 16) const uint FIRST_PREFETCH = 1;
layout(constant_id = 17) const uint SECOND_TOKEN_TEAMS = 1;
layout(constant_id = 18) const uint SECOND_OUTPUT_TEAMS = 1;
layout(constant_id = 19) const uint SECOND_OUTPUT_LANES = 1;
layout(constant_id = 20) const uint SECOND_PREFETCH = 1;
layout(constant_id = 21) const bool PAIRED = false;
layout(constant_id = 22) const uint STAGED_WEIGHTS = 0;  // their base in the tile, if not 0
layout(constant_id = 23) const bool LOAD_AHEAD = false;  // the next chunk, during the product
layout(constant_id = 24) const bool ROLLED = false;
layout(constant_id = 25) const bool WINOGRAD = false;
layout(constant_id = 26) const bool BYTES = false;  // the encoder's first skip, or the decoder's result
layout(constant_id = 27) const uint MATRIX_M = 16;
layout(constant_id = 28) const uint MATRIX_N = 16;
layout(constant_id = 29) const bool BY_TOKEN = false;

layout(push_constant) uniform Dispatch {
    uvec2 size;  // of the first layer's level, in tokens
    uint first_weights;
    uint second_weights;
    uint next_weights;  // the range that the next dispatch reads
    uint next_weights_end;
    uint zero;
} dispatch;

layout(binding = 0) restrict readonly buffer Weights { uvec4 weights[]; };
// Tensors are [y][x][group].
layout(binding = 1) restrict readonly buffer Source { uvec4 source[]; };

shared uvec4 tile[SHARED_GROUPS];

// NVIDIA's compiler unrolls every loop whose count it knows, whatever the loop's attributes say.
uint rolled_count(uint count) { return ROLLED && count > 1 ? count + dispatch.zero : count; }

#include "matrix/product.glsl"

const bool FUSED = SECOND_OUTPUTS != 0;
const uint MAX_LOADED = 40;

uint tensor_index(uvec2 token, uint width, uint channels) { return (token.y * width + token.x) * (channels / GROUP); }

// The teams that are left over after tokens and outputs share the inputs.
Split split_of(uint token_teams, uint output_teams, uint output_lanes, uint prefetch) {
    return Split(token_teams, output_teams, TEAMS / (token_teams * output_teams), output_lanes, prefetch);
}

Product first_layer() {
    const uint outputs = FUSED ? FIRST_OUTPUTS : FIRST_OUTPUTS / SLICES;
    return Product(TAPS, INPUTS, CHUNK, FIRST_OUTPUTS, outputs, true, WIDTH, HEIGHT, 0, 0,
                   split_of(FIRST_TOKEN_TEAMS, FIRST_OUTPUT_TEAMS, FIRST_OUTPUT_LANES, FIRST_PREFETCH),
                   STAGED_WEIGHTS, dispatch.first_weights, FUSED ? 0 : gl_WorkGroupID.z * outputs);
}

Product second_layer(uint width, uint height, uint base) {
    const uint outputs = SECOND_OUTPUTS / SLICES;
    return Product(1, FIRST_OUTPUTS, FIRST_OUTPUTS, SECOND_OUTPUTS, outputs, true, width, height, base, 0,
                   split_of(SECOND_TOKEN_TEAMS, SECOND_OUTPUT_TEAMS, SECOND_OUTPUT_LANES, SECOND_PREFETCH),
                   0, dispatch.second_weights, gl_WorkGroupID.z * outputs);
}

// A result takes the place of its source, and is then visible to the whole workgroup.
void finish_product(Product p) {
    barrier();
    store_product(p);
    barrier();
}

void multiply(Product p) {
    accumulate(p, 0);
    finish_product(p);
}

// Staging has two halves, so that all loads are issued before the first is needed. This holds what is between them.
uvec4 loaded[MAX_LOADED];

const uint CHUNK_GROUPS = CHUNK / GROUP;
const uint SOURCE_WIDTH = WIDTH + TAPS - 1;
const uint SOURCE_ITEMS = SOURCE_WIDTH * (HEIGHT + TAPS - 1) * CHUNK_GROUPS;

// The source as it is, with a border for the taps, and zeros outside the level.
void load_source(uvec2 origin, uint chunk) {
    [[unroll]] for (uint i = 0; i < rounds(SOURCE_ITEMS); ++i) {
        const uint item = nth_item(i);
        const uint token = item / CHUNK_GROUPS;
        const uvec2 at = origin + uvec2(token % SOURCE_WIDTH, token / SOURCE_WIDTH) - TAPS / 2;
        loaded[i] = uvec4(0);
        if (has_item(i, SOURCE_ITEMS) && all(lessThan(at, dispatch.size))) {
            loaded[i] = source[tensor_index(at, dispatch.size.x, INPUTS) + chunk * CHUNK_GROUPS + item % CHUNK_GROUPS];
        }
    }
}

void stage_source() {
    [[unroll]] for (uint i = 0; i < rounds(SOURCE_ITEMS); ++i) {
        if (has_item(i, SOURCE_ITEMS)) {
            tile[nth_item(i) / CHUNK_GROUPS * token_pitch(CHUNK) + nth_item(i) % CHUNK_GROUPS] = loaded[i];
        }
    }
}

// Each kernel defines these three. The first two bring CHUNK channels of its input to the start of the tile.
void load_input(uvec2 origin, uint chunk);
void stage_input();
// Takes over when the first layer's result is in the tile.
void finish_tile(uvec2 origin);

void load_chunk(uvec2 origin, uint chunk) {
    load_input(origin, chunk);
#ifndef MATRICES
    load_weights(first_layer(), chunk);
#endif
}

// A frame's traffic evicts the weights from the cache, and a small dispatch would wait for memory several times over.
// So the dispatch before it reads one word in every 32 bytes. The plain load also keeps the validation layer, which
// does not see matrix loads, from taking the weights for written.
uint touch_next_weights() {
    const uvec3 later = gl_NumWorkGroups - 1 - gl_WorkGroupID;
    const uint workgroup = (later.z * gl_NumWorkGroups.y + later.y) * gl_NumWorkGroups.x + later.x;
    const uint at = dispatch.next_weights + 2 * (workgroup * THREADS + gl_LocalInvocationIndex);
    return at < dispatch.next_weights_end ? weights[at].x : 0;
}

void main() {
    const uint touched = touch_next_weights();
    const uint chunks = INPUTS / CHUNK;
    const uvec2 origin = gl_WorkGroupID.xy * uvec2(WIDTH, HEIGHT);
    if (LOAD_AHEAD) {
        load_chunk(origin, 0);
    }
    begin_product(first_layer());
    [[dont_unroll]] for (uint chunk = 0; chunk < rolled_count(chunks); ++chunk) {
        if (!LOAD_AHEAD) {
            load_chunk(origin, chunk);
        }
        if (chunk > 0) {
            barrier();
        }
        stage_input();
#ifndef MATRICES
        stage_weights(first_layer());
#endif
        if (LOAD_AHEAD && chunk + 1 < chunks) {
            load_chunk(origin, chunk + 1);
        }
        barrier();
        accumulate_chunk(first_layer(), chunk);
    }
    finish_product(first_layer());
    finish_tile(origin);
    // Never true, but it keeps the load.
    if ((touched & dispatch.zero) != 0) {
        tile[0].x = touched;
    }
}
