#include "engine/networks/transformer/tiling.hpp"

#include "engine/networks/transformer/packing.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

struct Workgroup {
    Workgroup(BlockKind kind, const BlockTiling& tiling, const Capabilities& caps)
        : tokens(tiling.windows * glsl::WINDOW_TOKENS) {
        const BlockShape shape = block_shape(kind);
        const bool on_matrices = caps.has_matrices();
        threads =
            on_matrices ? tiling.subgroups * caps.subgroup_size : tokens / tiling.lane_tokens * tiling.output_lanes;
        pitch = token_pitch(on_matrices ? glsl::HEAD_CHANNELS : std::max(shape.channels, shape.attended()));
        tile_vectors = tokens * pitch;
        widest = std::max({shape.channels, shape.attended(), shape.merges() ? shape.next_channels : 0});
    }

    uint32_t tokens;
    uint32_t threads = 0;
    uint32_t pitch = 0;
    uint32_t tile_vectors = 0;
    uint32_t widest = 0;
};

}  // namespace

bool fits(BlockKind kind, const BlockTiling& tiling, const Capabilities& caps, const VkPhysicalDeviceLimits& limits) {
    const Workgroup group(kind, tiling, caps);
    constexpr uint32_t row_lanes = 4;  // threads that move one token
    const bool has_spare_threads = !caps.has_matrices() && group.threads > row_lanes * group.tokens;
    if (group.threads % row_lanes != 0 || (row_lanes * group.tokens % group.threads != 0 && !has_spare_threads) ||
        group.threads > std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]) ||
        group.tile_vectors * group_bytes > limits.maxComputeSharedMemorySize) {
        return false;
    }
    if (caps.has_matrices()) {
        const bool patches_fill_matrices = group.tokens / glsl::PATCH_TOKENS % caps.matrix.k == 0;
        if (tiling.fragments &&
            (!may_hold_fragments(caps) || tiling.windows != glsl::FRAGMENT_WINDOWS * tiling.subgroups)) {
            return false;
        }
        return tiling.windows % tiling.subgroups == 0 &&
               (block_shape(kind).patch_layer.empty() || (patches_fill_matrices && 8 % tiling.subgroups == 0));
    }
    constexpr uint32_t common_pairs = 16;  // divides the pairs of every layer
    constexpr uint32_t most_turns = 6;     // of IN_TURN
    const uint32_t places_in_patch = block_shape(kind).patch_layer.empty() ? 1 : glsl::PATCH_TOKENS;
    return group.tokens * block_shape(kind).heads <= most_turns * group.threads &&
           group.tokens % (tiling.lane_tokens * places_in_patch) == 0 && tiling.output_lanes % 4 == 0 &&
           common_pairs % tiling.output_lanes == 0 && group.threads % glsl::WINDOW_TOKENS == 0;
}

std::vector<uint32_t> shader_constants(BlockKind kind, const BlockTiling& tiling, const Capabilities& caps) {
    const Workgroup group(kind, tiling, caps);
    const BlockShape shape = block_shape(kind);
    const auto flag = [](bool value) { return value ? VK_TRUE : VK_FALSE; };
    std::vector<uint32_t> constants{group.threads,
                                    group.threads,
                                    tiling.windows,
                                    shape.channels,
                                    group.pitch,
                                    group.tile_vectors,
                                    flag(tiling.rolled || tiling.fragments)};
    if (caps.has_matrices()) {
        // The zeros stand for constants that only the form on vectors has.
        constants.insert(constants.end(), {caps.matrix.k, caps.subgroup_size, tiling.prefetch, 0, 0});
    } else {
        constants.insert(constants.end(), {tiling.lane_tokens, tiling.output_lanes, group.widest, tiling.crossing,
                                           flag(tiling.buffered)});
    }
    // A block without a next level still sizes arrays by it.
    constants.insert(constants.end(),
                     {shape.heads, flag(shape.expands), flag(shape.merges()),
                      shape.next_channels != 0 ? shape.next_channels : shape.channels, flag(tiling.fragments)});
    return constants;
}

}  // namespace d4r::engine
