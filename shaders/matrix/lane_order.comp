// Rewrites weight matrices in place, so that each lane finds the elements that it holds in one uvec4. The driver says
// which those are. A subgroup takes one matrix.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "matrix/extensions.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint MATRIX_N = 16;
layout(constant_id = 2) const uint MATRIX_K = 16;
const uint MATRIX_M = 16;  // of no matter to weights
layout(binding = 0) buffer Weights { uvec4 weights[]; };

#include "matrix/matrices.glsl"

void main() {
    const uint at = gl_WorkGroupID.x * gl_WorkGroupSize.x;
    Right matrix;
    if (matrix.length() != GROUP) {
        return;
    }
    coopMatLoad(matrix, weights, at, MATRIX_GROUPS, BY_COLUMNS);
    uvec4 own;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        own[i] = pack_pair(Pair(matrix[2 * i], matrix[2 * i + 1]));
    }
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    weights[at + gl_SubgroupInvocationID] = own;
}
