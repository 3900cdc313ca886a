// Finds the largest difference between two tensors. Not-a-number counts as larger than any.
#version 460

layout(local_size_x = 256) in;
layout(push_constant) uniform Push { bool are_bytes; };  // or halves
layout(binding = 0) readonly buffer Actual { uint actual[]; };
layout(binding = 1) readonly buffer Expected { uint expected[]; };
layout(binding = 2) buffer Largest { uint largest_bits; };

shared uint group_bits;

float from_byte(uint bits) { return unpackHalf2x16(bits << 7).x; }

// Of the nth value in two words. Bytes may differ by a step of their rounding.
float difference(uvec2 words, uint nth) {
    if (!are_bytes) return unpackHalf2x16(words.x)[nth % 2] - unpackHalf2x16(words.y)[nth % 2];
    const uvec2 both = words >> 8 * nth & 0xFF;
    const uint high = max(both.x, both.y);
    return from_byte(high) - from_byte(min(min(both.x, both.y) + 1, high));
}

void main() {
    if (gl_LocalInvocationIndex == 0) {
        group_bits = 0;
    }
    barrier();
    // Floats without a sign order as their bits do.
    uint bits = 0;
    for (uint i = gl_GlobalInvocationID.x; i < actual.length(); i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        for (uint j = 0; j < 4; ++j) {
            bits = max(bits, floatBitsToUint(difference(uvec2(actual[i], expected[i]), j)) & 0x7FFFFFFF);
        }
    }
    atomicMax(group_bits, bits);
    barrier();
    if (gl_LocalInvocationIndex == 0) {
        atomicMax(largest_bits, group_bits);
    }
}
