// How the transformer's workgroups divide their work. See docs/kernels.md.
#pragma once

#include "engine/networks/transformer/plan.hpp"

namespace d4r::engine {

struct BlockTiling {
    uint32_t windows = 4;  ///< of one workgroup

    // On matrices.
    uint32_t subgroups = 1;
    uint32_t prefetch = 1;   ///< weight matrices that are loaded ahead
    bool fragments = false;  ///< runs in registers alone where the driver's matrices allow, and else rolled

    // On vectors.
    uint32_t lane_tokens = 2;
    uint32_t output_lanes = 8;  ///< threads that share a token
    uint32_t crossing = glsl::CROSS_BY_SWIZZLE;
    bool buffered = false;  ///< the next inputs are read from the tile during the product

    bool rolled = false;  ///< slow to run, but quick to compile

    bool operator==(const BlockTiling&) const = default;
};

/// In the order of BlockKind.
using BlockTable = std::array<BlockTiling, block_kinds>;

/// What the transformer takes of a backend. A subgroup holds whole windows of its matrices, for which the GPUs whose
/// matrices are not cubes have too few registers.
[[nodiscard]] constexpr Capabilities transformer_capabilities(const Capabilities& caps) {
    return caps.matrix == MatrixShape::cube(caps.matrix.k) ? caps : caps.only(need::halves);
}

/// The family's own tilings where they fit, and else general ones.
[[nodiscard]] BlockTable transformer_table(const Capabilities& caps, GpuFamily family,
                                           const VkPhysicalDeviceLimits& limits);

/// Whether the work divides evenly, and stays within the GPU's limits.
[[nodiscard]] bool fits(BlockKind kind, const BlockTiling& tiling, const Capabilities& caps,
                        const VkPhysicalDeviceLimits& limits);

/// The specialisation constants of shaders/networks/transformer/constants.glsl, then those of block.comp.
[[nodiscard]] std::vector<uint32_t> shader_constants(BlockKind kind, const BlockTiling& tiling,
                                                     const Capabilities& caps);

}  // namespace d4r::engine
