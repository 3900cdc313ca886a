// Put at the top of a kernel, this gives it subgroups of WIDE_LANES, each made of several of the driver's.
#extension GL_KHR_shader_subgroup_basic : require

layout(constant_id = 1000) const uint WIDE_LANES = 16;

// Each of the driver's subgroups holds the matrices of the wide one whole, and the first one's count.
bool leads_wide_subgroup() { return gl_SubgroupID * gl_SubgroupSize % WIDE_LANES == 0; }
uint wide_subgroup() { return gl_SubgroupID * gl_SubgroupSize / WIDE_LANES; }

#define gl_SubgroupSize WIDE_LANES
#define gl_NumSubgroups ((gl_WorkGroupSize.x + WIDE_LANES - 1) / WIDE_LANES)
#define gl_SubgroupID wide_subgroup()
#define gl_SubgroupInvocationID (gl_LocalInvocationIndex % WIDE_LANES)

// With sums of floats every part stores the same values, and then reads back what its own lanes need. Its lanes
// run in step, and lavapipe would take a subgroup's barrier for the workgroup's, which an idle team does not reach.
#ifdef FLOAT_SUMS
#define controlBarrier(execution, memory, storage, semantics) memoryBarrierShared()
#else
#define coopMatStore(matrix, to, at, pitch, order) if (leads_wide_subgroup()) coopMatStore(matrix, to, at, pitch, order)
#define controlBarrier(execution, memory, storage, semantics) barrier()
#endif

#ifdef SUBGROUP_SUMS
shared float wide_terms[1024];

float sum_wide_lanes(float term, uint lanes) {
    barrier();
    wide_terms[gl_LocalInvocationIndex] = term;
    barrier();
    float sum = 0;
    for (uint lane = 0; lane < lanes; ++lane) sum += wide_terms[gl_SubgroupID * WIDE_LANES + lane];
    return sum;
}

float wide_add(float term) { return sum_wide_lanes(term, WIDE_LANES); }
uint wide_add(uint term) { return uint(sum_wide_lanes(term, WIDE_LANES)); }
#define subgroupAdd wide_add
#define subgroupExclusiveAdd(term) uint(sum_wide_lanes(term, gl_SubgroupInvocationID))
#endif
