// Fits freshly uploaded weights to the way in which this driver spreads a matrix over lanes. A subgroup takes one
// matrix: first the probe, then biases, then right operands.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_vote : require

#include "matrix/extensions.glsl"
#include "transformer/interface.h"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint LANES = 32;
layout(constant_id = 2) const uint MATRIX_SIZE = 16;
layout(constant_id = 3) const uint FIRST_RIGHT = 0;  // in uvec4s
layout(binding = 0) buffer Weights { uvec4 weights[]; };

#include "transformer/matrices.glsl"

void replace(uint at, uvec4 own) {
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    weights[at + gl_SubgroupInvocationID] = own;
}

void main() {
    const uint at = gl_WorkGroupID.x * MATRIX_VECTORS;
    Left left;
    Right right;
    Sum sum;
    coopMatLoad(left, weights, at, MATRIX_GROUPS, BY_ROWS);
    coopMatLoad(right, weights, at, MATRIX_GROUPS, BY_COLUMNS);
    coopMatLoad(sum, weights, at, MATRIX_GROUPS, BY_ROWS);
    uvec4 own;
    if (at == 0) {
        bool same = left.length() == GROUP && sum.length() == GROUP;
        for (int i = 0; i < min(left.length(), sum.length()); ++i) same = same && left[i] == sum[i];
        if (subgroupAll(same) && gl_SubgroupInvocationID == 0) weights[0].x = SAME_PLACES;
    } else if (at < FIRST_RIGHT && is_in_lane_order(sum.length())) {
        [[unroll]] for (uint i = 0; i < 4; ++i) own[i] = pack_pair(Pair(sum[2 * i], sum[2 * i + 1]));
        replace(at, own);
    } else if (at >= FIRST_RIGHT && is_in_lane_order(right.length())) {
        [[unroll]] for (uint i = 0; i < 4; ++i) own[i] = pack_pair(Pair(right[2 * i], right[2 * i + 1]));
        replace(at, own);
    }
}
