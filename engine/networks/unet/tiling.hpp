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
    bool by_token = false;        ///< upsamples one token at a time, with fewer registers and more loads

    [[nodiscard]] uint32_t last_layer() const { return second ? layer + 1 : layer; }
    auto operator<=>(const Tiling&) const = default;
};

/// What a tiling must know of the GPU.
struct TeamShape : Capabilities {
    TeamShape(const Capabilities& caps, const vk::Properties& gpu);

    uint32_t lanes;
    uint32_t max_threads;
    uint32_t max_shared_bytes;
};

[[nodiscard]] uint32_t shared_bytes(const Tiling& tiling, const TeamShape& shape);

/// Groups that a thread holds while it stages a chunk.
[[nodiscard]] uint32_t thread_loads(const Tiling& tiling, const TeamShape& shape);

/// Whether the work divides evenly, and stays within the shaders' arrays and the GPU's limits.
[[nodiscard]] bool fits(const Tiling& tiling, const TeamShape& shape);

/// The specialisation constants of shaders/networks/unet/dispatch.glsl.
[[nodiscard]] std::vector<uint32_t> shader_constants(const Tiling& tiling, const TeamShape& shape);

/// The dispatches, in running order: the family's own where they fit, and else general ones.
[[nodiscard]] std::span<const Tiling> unet_table(const TeamShape& shape, GpuFamily family);
[[nodiscard]] inline std::span<const Tiling> unet_table(const Capabilities& caps, const vk::Properties& gpu) {
    return unet_table({caps, gpu}, gpu_family(gpu.driver));
}

}  // namespace d4r::engine
