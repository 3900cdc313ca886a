#version 450
// All matrix-vector layers of a network, in one workgroup. With SUBGROUP_SUMS a subgroup shares each output's sum.
// Vulkan does not promise subgroup arithmetic, so without it each thread has outputs of its own.
#extension GL_GOOGLE_include_directive : require
#ifdef SUBGROUP_SUMS
#extension GL_KHR_shader_subgroup_arithmetic : require
#endif

#include "networks/table/interface.h"

layout(local_size_x = VECTOR_THREADS) in;
layout(constant_id = 0) const uint LAYERS = 1;
layout(constant_id = 1) const uint FLOATS = 1;

layout(push_constant) uniform Push { vec4 conditions; };

layout(binding = 0) readonly buffer Table { VectorLayer table[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(binding = 2) restrict writeonly buffer Results { float results[]; };

shared float vectors[FLOATS];

void main() {
#ifdef SUBGROUP_SUMS
    const uint teams = gl_NumSubgroups, team = gl_SubgroupID;
    const uint lanes = subgroupAdd(1u), lane = subgroupExclusiveAdd(1u);
#else
    const uint teams = VECTOR_THREADS, team = gl_LocalInvocationIndex;
    const uint lanes = 1, lane = 0;
#endif
    for (uint i = gl_LocalInvocationIndex; i < FLOATS; i += VECTOR_THREADS) {
        vectors[i] = i < CONDITIONS ? conditions[i % CONDITIONS] : 0;
    }
    barrier();
    for (uint nth = 0; nth < LAYERS; ++nth) {
        const VectorLayer layer = table[nth];
        for (uint first = 0; first < layer.outputs; first += teams) {
            const uint row = min(first + team, layer.outputs - 1);
            const float bias = weights[layer.weights + layer.outputs * layer.inputs + row];
            float sum = 0;
            for (uint i = lane; i < layer.inputs; i += lanes) {
                sum += weights[layer.weights + row * layer.inputs + i] * vectors[layer.source + i];
            }
#ifdef SUBGROUP_SUMS
            sum = subgroupAdd(sum);
#endif
            if (lane == 0 && row == first + team) {
                vectors[layer.result + row] = clamp(sum + bias, layer.low, layer.high);
            }
        }
        barrier();
    }
    for (uint i = gl_LocalInvocationIndex; i < FLOATS; i += VECTOR_THREADS) {
        results[i] = vectors[i];
    }
}
