// What a GPU can do for a kernel, and the three sets of that which the user knows as backends.
#pragma once

#include "engine/engine.hpp"

namespace d4r::engine {

/// Capabilities by name, as a set of bits.
using Needs = uint32_t;

namespace need {
inline constexpr Needs halves = 1;
inline constexpr Needs storage_16bit = 2;
inline constexpr Needs subgroup_size = 4;
inline constexpr Needs matrix_shape = 8;
/// All that products of cooperative matrices take.
inline constexpr Needs matrices = halves | storage_16bit | subgroup_size | matrix_shape;
}  // namespace need

struct Capabilities {
    bool halves = false;  ///< f16 arithmetic
    bool storage_16bit = false;
    uint32_t subgroup_size = 0;  ///< that a pipeline can require, or 0
    uint32_t matrix_size = 0;    ///< M, N and K of f16 products, with f16 or f32 accumulators; or 0

    bool operator==(const Capabilities&) const = default;

    [[nodiscard]] constexpr bool meet(Needs needs) const {
        const Needs met = (halves ? need::halves : 0) | (storage_16bit ? need::storage_16bit : 0) |
                          (subgroup_size != 0 ? need::subgroup_size : 0) | (matrix_size != 0 ? need::matrix_shape : 0);
        return (needs & ~met) == 0;
    }

    [[nodiscard]] constexpr bool has_matrices() const { return meet(need::matrices); }

    [[nodiscard]] constexpr Capabilities only(Needs wanted) const {
        return {halves && (wanted & need::halves) != 0, storage_16bit && (wanted & need::storage_16bit) != 0,
                (wanted & need::subgroup_size) != 0 ? subgroup_size : 0,
                (wanted & need::matrix_shape) != 0 ? matrix_size : 0};
    }
};

/// A backend on one GPU. Networks and stages are given its capabilities without its name.
struct Target : Capabilities {
    Backend backend = Backend::fp32;

    bool operator==(const Target&) const = default;
};

/// What a backend takes of all that a GPU offers. Throws if it needs more.
[[nodiscard]] Target make_target(const Capabilities& offered, Backend backend);
[[nodiscard]] Target make_target(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend);

[[nodiscard]] std::string_view backend_name(Backend backend);

}  // namespace d4r::engine
