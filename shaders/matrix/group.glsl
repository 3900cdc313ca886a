// Arithmetic on a group: 8 channels of one token, stored as halves in a uvec4.
#ifndef MATRIX_GROUP_GLSL
#define MATRIX_GROUP_GLSL

#extension GL_EXT_control_flow_attributes : require

#ifndef HALVES
#define Pair vec2
Pair unpack_pair(uint bits) { return unpackHalf2x16(bits); }
uint pack_pair(Pair pair) { return packHalf2x16(pair); }
#else
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#define Pair f16vec2
Pair unpack_pair(uint bits) { return unpackFloat2x16(bits); }
uint pack_pair(Pair pair) { return packFloat2x16(pair); }
#endif

#include "matrix/interface.h"

// As an integer rotation, which NVIDIA's compiler does better than a swizzle.
Pair flipped(uint bits) { return unpack_pair(bits >> 16 | bits << 16); }

// In floats. That costs a GPU no more, and under Wine lavapipe calls a null pointer for a power of halves.
Pair power_of_two(Pair exponent) { return Pair(exp2(vec2(exponent))); }

Pair[4] unpack_group(uvec4 bits) { return Pair[](unpack_pair(bits.x), unpack_pair(bits.y), unpack_pair(bits.z), unpack_pair(bits.w)); }
uvec4 pack_pairs(Pair pairs[4]) { return uvec4(pack_pair(pairs[0]), pack_pair(pairs[1]), pack_pair(pairs[2]), pack_pair(pairs[3])); }

uvec4 group_max(uvec4 a, uvec4 b, uvec4 c, uvec4 d) {
    uvec4 result;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        result[i] = pack_pair(max(max(unpack_pair(a[i]), unpack_pair(b[i])), max(unpack_pair(c[i]), unpack_pair(d[i]))));
    }
    return result;
}

// From (a0, a1) and (b0, b1) to (a0, b0) and (a1, b1).
uvec2 transpose_halves(uint a, uint b) { return uvec2(a & 0xFFFF | b << 16, a >> 16 | b & 0xFFFF0000); }

// A group that is not negative can be stored as a byte for each channel: a half's exponent and top 3 mantissa bits.
const float LARGEST_BYTE = 61440;

// Rounds to the nearest, and ties up.
uvec2 group_to_bytes(uvec4 group) {
    [[unroll]] for (uint i = 0; i < 4; ++i) group[i] = pack_pair(min(unpack_pair(group[i]), Pair(LARGEST_BYTE)));
    uvec2 bytes;
    [[unroll]] for (uint i = 0; i < 2; ++i) {
        const uvec2 rounded = 2 * transpose_halves(group[2 * i], group[2 * i + 1]) + 0x00800080;
        bytes[i] = rounded.x >> 8 & 0x00FF00FF | rounded.y & 0xFF00FF00;
    }
    return bytes;
}

// Groups from one token to the next in shared memory. Odd, so that neighbouring tokens fall in different banks.
uint token_pitch(uint channels) { return (channels / GROUP) | 1; }

// Returns `first`, which must be a multiple of `count`, a power of two. With robust buffer access, RADV joins the
// scalar loads of a run of uvec4s only if it can prove that their addresses do not wrap.
uint weight_run(uint first, uint count) { return first & (0x1000000 - count); }

#endif
