// Rewrites weight matrices in place, so that each lane finds the elements that it holds in one uvec4. The driver says
// which those are. A subgroup takes one matrix.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "matrix/extensions.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint MATRIX_SIZE = 16;
layout(push_constant) uniform Range { uint first; };
layout(binding = 0) buffer Weights { uvec4 weights[]; };

void main() {
    const uint at = first + gl_WorkGroupID.x * gl_WorkGroupSize.x;
    coopmat<float16_t, gl_ScopeSubgroup, MATRIX_SIZE, MATRIX_SIZE, gl_MatrixUseB> matrix;
    if (matrix.length() != GROUP) {
        return;
    }
    coopMatLoad(matrix, weights, at, MATRIX_SIZE / GROUP, gl_CooperativeMatrixLayoutColumnMajor);
    uvec4 own;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        own[i] = pack_pair(Pair(matrix[2 * i], matrix[2 * i + 1]));
    }
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    weights[at + gl_SubgroupInvocationID] = own;
}
