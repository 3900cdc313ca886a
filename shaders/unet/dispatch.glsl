// What the encoder and the decoder share: their constants, which engine/unet_tiling.cpp fills, and their two products.
#include "matrix/extensions.glsl"

layout(local_size_x_id = 0) in;
const uint THREADS = gl_WorkGroupSize.x;
layout(constant_id = 1) const uint LANES = 1;
layout(constant_id = 2) const uint MATRIX_SIZE = 16;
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
layout(constant_id = 21) const bool PAIRED_INPUTS = false;
layout(constant_id = 22) const uint STAGED_BASE = 0;
#define PAIRED PAIRED_INPUTS
#define STAGED_WEIGHTS STAGED_BASE

layout(push_constant) uniform Dispatch {
    uvec2 size;  // of the first layer's level, in tokens
    uint first_weights;
    uint second_weights;
} dispatch;

layout(binding = 0) restrict readonly buffer Weights { uvec4 weights[]; };
// Tensors are [y][x][group].
layout(binding = 1) restrict readonly buffer Source { uvec4 source[]; };

shared uvec4 tile[SHARED_GROUPS];

#include "matrix/product.glsl"

const bool FUSED = SECOND_OUTPUTS != 0;
const uint MAX_STAGING_ROUNDS = 40;

uvec2 tile_origin() { return gl_WorkGroupID.xy * uvec2(WIDTH, HEIGHT); }

uint tensor_index(uvec2 token, uint width, uint channels) { return (token.y * width + token.x) * (channels / GROUP); }

// Rounds in which the workgroup gets through so many items.
uint rounds(uint items) { return (items + THREADS - 1) / THREADS; }

// Copies CHUNK channels of the first layer's input to the start of the tile.
void stage_chunk(uint first_group);

Product accumulate_first_layer() {
    const uint outputs = FUSED ? FIRST_OUTPUTS : FIRST_OUTPUTS / SLICES;
    const Product p = Product(TAPS, INPUTS, CHUNK, FIRST_OUTPUTS, outputs, true, WIDTH, HEIGHT, 0, 0,
                              Split(FIRST_TOKEN_TEAMS, FIRST_OUTPUT_TEAMS, FIRST_OUTPUT_LANES, FIRST_PREFETCH),
                              dispatch.first_weights, FUSED ? 0 : gl_WorkGroupID.z * outputs);
    begin_product(p);
    [[dont_unroll]] for (uint chunk = 0; chunk < INPUTS / CHUNK; ++chunk) {
        if (chunk > 0) {
            barrier();
        }
        stage_chunk(chunk * (CHUNK / GROUP));
#ifndef BACKEND_COOPMAT
        if (staged(p)) {
            stage_weights(p, chunk);
        }
#endif
        barrier();
        accumulate_chunk(p, chunk);
    }
    return p;
}

Product second_layer(uint width, uint height, uint base) {
    const uint outputs = SECOND_OUTPUTS / SLICES;
    return Product(1, FIRST_OUTPUTS, FIRST_OUTPUTS, SECOND_OUTPUTS, outputs, true, width, height, base, 0,
                   Split(SECOND_TOKEN_TEAMS, SECOND_OUTPUT_TEAMS, SECOND_OUTPUT_LANES, SECOND_PREFETCH),
                   dispatch.second_weights, gl_WorkGroupID.z * outputs);
}

// Stages the source as it is, with a border for the taps, and zeros outside the level.
void stage_source(uint first_group) {
    const uint groups = CHUNK / GROUP;
    const uint width = WIDTH + TAPS - 1;
    const uint items = width * (HEIGHT + TAPS - 1) * groups;
    // All loads are issued before the first is needed.
    uvec4 loaded[MAX_STAGING_ROUNDS];
    [[unroll]] for (uint i = 0; i < rounds(items); ++i) {
        const uint item = i * THREADS + gl_LocalInvocationIndex;
        const uint token = item / groups;
        const uvec2 at = tile_origin() + uvec2(token % width, token / width) - TAPS / 2;
        loaded[i] = uvec4(0);
        if (item < items && all(lessThan(at, dispatch.size))) {
            loaded[i] = source[tensor_index(at, dispatch.size.x, INPUTS) + first_group + item % groups];
        }
    }
    [[unroll]] for (uint i = 0; i < rounds(items); ++i) {
        const uint item = i * THREADS + gl_LocalInvocationIndex;
        if ((i + 1) * THREADS <= items || item < items) {
            tile[item / groups * token_pitch(CHUNK) + item % groups] = loaded[i];
        }
    }
}
