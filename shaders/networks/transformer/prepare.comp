// Finds out whether this driver spreads matrices over lanes as fragments.glsl describes. The weights begin with a matrix
// of distinct values, which every lane looks up both ways.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_vote : require

#include "matrix/extensions.glsl"
#include "networks/transformer/interface.h"

layout(local_size_x = 32) in;
layout(binding = 0) buffer Weights { uvec4 weights[]; };

const uint MATRIX_SIZE = 16;

#include "networks/transformer/cubes.glsl"

float16_t expected(uint word, uint element) {
    const uint row = gl_SubgroupInvocationID / 4 + word / 2 * 8;
    return unpack_pair(weights[row * MATRIX_GROUPS + word % 2][gl_SubgroupInvocationID % 4])[element];
}

void main() {
    Left left;
    Right right;
    Sum sum;
    coopMatLoad(left, weights, 0, MATRIX_GROUPS, BY_ROWS);
    coopMatLoad(right, weights, 0, MATRIX_GROUPS, BY_COLUMNS);
    coopMatLoad(sum, weights, 0, MATRIX_GROUPS, BY_ROWS);
    bool usual = left.length() == GROUP && right.length() == GROUP && sum.length() == GROUP;
    for (uint i = 0; usual && i < GROUP; ++i) {
        const float16_t value = expected(i / 2, i % 2);
        usual = left[i] == value && sum[i] == value && right[i] == value;
    }
    usual = subgroupAll(usual);
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    if (usual && gl_SubgroupInvocationID == 0) weights[0].x = USUAL_LAYOUT;
}
