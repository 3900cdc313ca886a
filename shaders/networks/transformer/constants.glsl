// What every kernel of the transformer is specialised by. engine/networks/transformer/tiling.cpp gives the values.
#ifdef FRAGMENTS
#extension GL_KHR_shader_subgroup_shuffle : require
#endif
#include "matrix/extensions.glsl"
#include "networks/transformer/interface.h"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint THREADS = 64;
layout(constant_id = 2) const uint WINDOWS = 4;
layout(constant_id = 3) const uint CHANNELS = 64;  // of the result
layout(constant_id = 4) const uint PITCH = 9;      // uvec4s from one token to the next in the tile
layout(constant_id = 5) const uint TILE_VECTORS = 576;
layout(constant_id = 6) const bool ROLLED = false;
#ifdef MATRICES
layout(constant_id = 7) const uint MATRIX_SIZE = 16;
layout(constant_id = 8) const uint LANES = 32;
layout(constant_id = 9) const uint PREFETCH = 4;
#else
layout(constant_id = 7) const uint LANE_TOKENS = 4;
layout(constant_id = 8) const uint OUTPUT_LANES = 8;
layout(constant_id = 9) const uint WIDEST = 64;  // of the products' results
layout(constant_id = 10) const uint CROSSING = CROSS_BY_SWIZZLE;
layout(constant_id = 11) const bool BUFFERED = false;
#endif

layout(push_constant) uniform Push { BlockConstants block; };

const uint TOKENS = WINDOWS * WINDOW_TOKENS;

// A count that keeps its loop rolled. NVIDIA's compiler ignores [[dont_unroll]] where it knows the count.
uint rolled(uint count) { return count + block.zero; }

// A loop over registers. A software driver would take minutes to compile these unrolled.
#define FOR_EACH(index, count) [[unroll]] for (uint index = 0; index < (ROLLED ? rolled(count) : (count)); ++index)

// The same around barriers, where a driver may decline to unroll and then keeps the arrays in memory. Up to six turns.
#define TURN(index, count, body, value) { const uint index = value; if (index < (count)) { body; } }
#define IN_TURN(index, count, body)                                                            \
    if (ROLLED) {                                                                              \
        for (uint index = 0; index < rolled(count); ++index) { body; }                         \
    } else {                                                                                   \
        TURN(index, count, body, 0) TURN(index, count, body, 1) TURN(index, count, body, 2)    \
        TURN(index, count, body, 3) TURN(index, count, body, 4) TURN(index, count, body, 5)    \
    }
