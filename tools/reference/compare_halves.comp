// Finds the largest difference between two buffers of halves. Not-a-number counts as larger than any.
#version 460

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Actual { uvec4 actual[]; };
layout(binding = 1) readonly buffer Expected { uvec4 expected[]; };
layout(binding = 2) buffer Largest { uint largest_bits; };

shared uint group_bits;

void main() {
    if (gl_LocalInvocationIndex == 0) {
        group_bits = 0;
    }
    barrier();
    // Floats without a sign order as their bits do.
    uint bits = 0;
    for (uint i = gl_GlobalInvocationID.x; i < actual.length(); i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        for (uint j = 0; j < 4; ++j) {
            const uvec2 pair = floatBitsToUint(unpackHalf2x16(actual[i][j]) - unpackHalf2x16(expected[i][j])) & 0x7FFFFFFF;
            bits = max(bits, max(pair.x, pair.y));
        }
    }
    atomicMax(group_bits, bits);
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        atomicMax(largest_bits, group_bits);
    }
}
