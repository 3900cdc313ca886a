// How one dispatch of a layer table divides its work; docs/kernels.md explains the terms.
#pragma once

#include "engine/networks/table/graph.hpp"

#include <compare>

namespace d4r::engine {

/// What the kernels of one GPU and backend must fit.
struct LayerTarget {
    bool is_f16 = false;
    uint32_t lanes = 32;
    uint32_t max_threads = 128;
    uint32_t max_shared_bytes = 16384;
    uint32_t max_uniform_bytes = 16384;
    bool has_subgroup_sums = false;
    GpuFamily family = GpuFamily::general;
};

[[nodiscard]] LayerTarget layer_target(const vk::Context& context, const Capabilities& caps);

struct StepTiling {
    uint32_t row = 0;    ///< of the layer table
    uint32_t rows = 1;   ///< sites of a lane
    uint32_t slice = 1;  ///< output groups of a lane
    bool direct = false;

    auto operator<=>(const StepTiling&) const = default;
};

struct ChainTiling {
    std::vector<StepTiling> steps;
    uint32_t width = 1;  ///< the first step's sites in a workgroup
    uint32_t height = 1;
    uint32_t teams = 1;
    bool uniform_weights = false;  ///< where they fit a uniform buffer
    bool rolled = false;

    auto operator<=>(const ChainTiling&) const = default;
};

/// Whether a convolution can run in the same dispatch as the one before it.
[[nodiscard]] bool can_follow(const LayerGraph& graph, std::span<const StepTiling> steps, uint32_t row);

/// A step's jobs, which its workgroup's teams take in rounds.
[[nodiscard]] uint32_t job_count(const glsl::Step& step, uint32_t lanes);

/// In uvec4s.
[[nodiscard]] uint32_t weight_vectors(const glsl::Step& step, const LayerTarget& target);

/// The kernel's constants, unless the tiling does not suit the layers or the target.
[[nodiscard]] std::optional<glsl::Chain> lay_out(const LayerGraph& graph, const ChainTiling& tiling,
                                                 const LayerTarget& target);

/// Fuses and tiles all convolutions of the graph. Throws Fault::unsupported_device if one fits in no way.
[[nodiscard]] std::vector<ChainTiling> choose_tilings(const LayerGraph& graph, const LayerTarget& target);

/// The best tiling of these rows as one dispatch, if they fit.
[[nodiscard]] std::optional<ChainTiling> choose_tiling(const LayerGraph& graph, std::span<const uint32_t> rows,
                                                       const LayerTarget& target);

}  // namespace d4r::engine
