// How one dispatch of the trunk divides its work; docs/kernels.md explains the terms.
#pragma once

#include "engine/networks/unet/plan.hpp"

#include <compare>

namespace d4r::engine {

/// As in shaders/matrix/product.glsl. The teams that are left over share the inputs.
struct Split {
    uint32_t token_teams = 1;
    uint32_t output_teams = 1;
    uint32_t output_lanes = 1;
    uint32_t prefetch = 1;

    auto operator<=>(const Split&) const = default;
};

struct Tiling {
    uint32_t layer = 0;  ///< index in unet_layers
    uint32_t width = 0;  ///< tokens of a workgroup
    uint32_t height = 0;
    uint32_t teams = 0;
    uint32_t chunk = 0;   ///< input channels in shared memory at a time
    uint32_t slices = 1;  ///< workgroups that share the last layer's outputs
    Split first;
    std::optional<Split> second;  ///< fuses the next layer
    bool staged = false;          ///< the first layer's weights go through shared memory
    bool load_ahead = false;      ///< the next chunk, during the product
    bool rolled = false;          ///< hides loop counts from the compiler
    bool winograd = false;        ///< four products for two tokens of a column, in place of six
    bool paired = false;          ///< the halves of an FMA belong to one output, not to two

    [[nodiscard]] uint32_t last_layer() const { return second ? layer + 1 : layer; }
    auto operator<=>(const Tiling&) const = default;
};

/// What a tiling must know of the GPU.
struct TeamShape : Capabilities {
    TeamShape(const Capabilities& caps, uint32_t default_subgroup_size)
        : Capabilities(caps), lanes(team_lanes(caps, default_subgroup_size)) {}

    uint32_t lanes;
};

[[nodiscard]] uint32_t shared_bytes(const Tiling& tiling, const TeamShape& shape);

/// Groups that a thread holds while it stages a chunk.
[[nodiscard]] uint32_t thread_loads(const Tiling& tiling, const TeamShape& shape);

/// Whether the work divides evenly, and stays within the shaders' arrays and 32 KiB of shared memory.
[[nodiscard]] bool fits(const Tiling& tiling, const TeamShape& shape);

/// The specialisation constants of shaders/networks/unet/dispatch.glsl.
[[nodiscard]] std::vector<uint32_t> shader_constants(const Tiling& tiling, const TeamShape& shape);

/// The tuned dispatches, in running order.
[[nodiscard]] std::span<const Tiling> unet_table(const Capabilities& caps, GpuFamily family);

}  // namespace d4r::engine
