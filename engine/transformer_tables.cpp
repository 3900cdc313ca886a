// The tilings of each family of GPUs. tools/tune times others; the general ones are chosen from RADV's register
// counts.
#include "engine/transformer_tiling.hpp"

namespace d4r::engine {
namespace {

constexpr BlockTiling matrices(uint32_t windows, uint32_t subgroups, uint32_t prefetch, bool try_direct = false) {
    return {.windows = windows, .subgroups = subgroups, .prefetch = prefetch, .try_direct = try_direct};
}

constexpr BlockTiling vectors(uint32_t windows, uint32_t lane_tokens, uint32_t output_lanes, bool rotate = false) {
    return {.windows = windows, .lane_tokens = lane_tokens, .output_lanes = output_lanes, .rotate = rotate};
}

constexpr BlockTable everywhere(BlockTiling tiling) {
    BlockTable table;
    table.fill(tiling);
    return table;
}

constexpr BlockTable general_coopmat = everywhere(matrices(4, 4, 2));
constexpr BlockTable general_vector{vectors(4, 4, 8),  vectors(2, 4, 16), vectors(2, 4, 16),
                                    vectors(2, 4, 16), vectors(4, 4, 8),  vectors(4, 4, 16)};

constexpr BlockTable nvidia_coopmat{matrices(4, 2, 4, true), matrices(4, 2, 6, true), matrices(4, 2, 8, true),
                                    matrices(4, 2, 6, true), matrices(4, 2, 4, true), matrices(4, 2, 6, true)};
constexpr BlockTable nvidia_fp16{vectors(4, 8, 8, true),  vectors(2, 8, 16, true), vectors(2, 8, 16, true),
                                 vectors(2, 8, 16, true), vectors(4, 8, 8, true),  vectors(4, 8, 16, true)};

constexpr BlockTable software_coopmat = everywhere({.windows = 2, .subgroups = 2, .rolled = true});
constexpr BlockTable software_vector = everywhere({.windows = 2, .lane_tokens = 2, .output_lanes = 8, .rolled = true});

}  // namespace

BlockTable transformer_table(const Target& target, GpuFamily family) {
    if (target.backend == Backend::coopmat) {
        if (target.matrix_size < glsl::WINDOW_TOKENS) {
            return software_coopmat;
        }
        return family == GpuFamily::nvidia ? nvidia_coopmat : general_coopmat;
    }
    if (family == GpuFamily::software) {
        return software_vector;
    }
    return family == GpuFamily::nvidia && target.backend == Backend::fp16 ? nvidia_fp16 : general_vector;
}

}  // namespace d4r::engine
