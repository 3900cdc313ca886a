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

constexpr BlockTable everywhere(BlockTiling tiling) {
    BlockTable table;
    table.fill(tiling);
    return table;
}

constexpr BlockTable general_coopmat = everywhere({.windows = 4, .subgroups = 4, .prefetch = 2});
constexpr BlockTable general_vector{vectors(4, 4, 8),  vectors(2, 4, 16), vectors(2, 4, 16),
                                    vectors(2, 4, 16), vectors(4, 4, 8),  vectors(4, 4, 16)};

constexpr BlockTable nvidia_coopmat = everywhere({.windows = 4, .subgroups = 2, .fragments = true});
constexpr BlockTiling nvidia_outer = vectors(2, 8, 16, glsl::CROSS_BY_FLIPS, true);
constexpr BlockTiling nvidia_inner = vectors(2, 4, 16, glsl::CROSS_IN_OWN_SUMS);
constexpr BlockTable nvidia_fp16{nvidia_outer, nvidia_inner, nvidia_inner, nvidia_inner, nvidia_outer, nvidia_outer};

constexpr BlockTable software_coopmat = everywhere({.windows = 2, .subgroups = 2, .rolled = true});
constexpr BlockTable software_vector = everywhere({.windows = 2, .lane_tokens = 2, .output_lanes = 8, .rolled = true});

}  // namespace

BlockTable transformer_table(const Target& target, GpuFamily family) {
    if (target.backend == Backend::coopmat) {
        if (target.matrix_size < glsl::WINDOW_TOKENS) {
            return software_coopmat;
        }
        return family == GpuFamily::nvidia && may_hold_fragments(target) ? nvidia_coopmat : general_coopmat;
    }
    if (family == GpuFamily::software) {
        return software_vector;
    }
    return family == GpuFamily::nvidia && target.backend == Backend::fp16 ? nvidia_fp16 : general_vector;
}

}  // namespace d4r::engine
