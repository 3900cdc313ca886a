// The tilings of each family of GPUs. tools/tune times others; the general ones are chosen from RADV's register
// counts.
#include "engine/networks/transformer/packing.hpp"
#include "engine/networks/transformer/tiling.hpp"

namespace d4r::engine {
namespace {

constexpr BlockTiling vectors(uint32_t windows, uint32_t lane_tokens, uint32_t output_lanes,
                              uint32_t crossing = glsl::CROSS_BY_SWIZZLE, bool buffered = false) {
    return {.windows = windows,
            .lane_tokens = lane_tokens,
            .output_lanes = output_lanes,
            .crossing = crossing,
            .buffered = buffered};
}

constexpr BlockTiling matrices(uint32_t windows, uint32_t subgroups, uint32_t prefetch, bool fragments) {
    return {windows, subgroups, prefetch, fragments};
}

constexpr BlockTable everywhere(BlockTiling tiling) {
    BlockTable table;
    table.fill(tiling);
    return table;
}

constexpr BlockTable general_matrices = everywhere(matrices(4, 4, 2, false));
constexpr BlockTable general_vector{vectors(4, 4, 8), vectors(2, 4, 16), vectors(2, 4, 16), vectors(2, 4, 16),
                                    vectors(4, 4, 8)};

constexpr BlockTable nvidia_matrices = everywhere(matrices(4, 2, 1, true));
constexpr BlockTiling nvidia_outer = vectors(2, 8, 16, glsl::CROSS_BY_FLIPS, true);
constexpr BlockTiling nvidia_inner = vectors(2, 4, 16, glsl::CROSS_IN_OWN_SUMS);
constexpr BlockTable nvidia_halves{nvidia_outer, nvidia_inner, nvidia_inner, nvidia_inner, nvidia_outer};

constexpr BlockTable software_matrices = everywhere({.windows = 2, .subgroups = 2, .rolled = true});
constexpr BlockTable software_vector = everywhere({.windows = 2, .lane_tokens = 2, .output_lanes = 8, .rolled = true});

constexpr BlockTiling intel_outer = vectors(2, 2, 16);
constexpr BlockTiling intel_inner = vectors(1, 1, 16);
constexpr BlockTable intel_vector{intel_outer, intel_inner, intel_inner, intel_inner, intel_outer};

BlockTable own_table(const Capabilities& caps, GpuFamily family) {
    if (caps.has_matrices()) {
        if (caps.matrix.k < glsl::WINDOW_TOKENS) {
            return software_matrices;
        }
        return family == GpuFamily::nvidia ? nvidia_matrices : general_matrices;
    }
    switch (family) {
    case GpuFamily::nvidia: return caps.halves ? nvidia_halves : general_vector;
    case GpuFamily::intel: return intel_vector;
    case GpuFamily::software: return software_vector;
    default: return general_vector;
    }
}

}  // namespace

BlockTable transformer_table(const Capabilities& caps, GpuFamily family, const VkPhysicalDeviceLimits& limits) {
    const BlockTable own = own_table(caps, family);
    for (size_t kind = 0; kind < block_kinds; ++kind) {
        if (!fits(static_cast<BlockKind>(kind), own.at(kind), caps, limits)) return own_table(caps, GpuFamily::general);
    }
    return own;
}

}  // namespace d4r::engine
