// What a GPU can do for a kernel, and the three sets of that which the user knows as backends.
#pragma once

#include "engine/engine.hpp"

namespace d4r::engine {

/// Drivers that share their tuned tilings. The general ones are chosen from RADV's code.
enum class GpuFamily : uint8_t { general, amd, nvidia, intel, software };

[[nodiscard]] constexpr GpuFamily gpu_family(VkDriverId driver) {
    switch (driver) {
    case VK_DRIVER_ID_MESA_RADV:
    case VK_DRIVER_ID_AMD_OPEN_SOURCE:
    case VK_DRIVER_ID_AMD_PROPRIETARY: return GpuFamily::amd;
    case VK_DRIVER_ID_NVIDIA_PROPRIETARY:
    case VK_DRIVER_ID_MESA_NVK: return GpuFamily::nvidia;
    case VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA:
    case VK_DRIVER_ID_INTEL_PROPRIETARY_WINDOWS: return GpuFamily::intel;
    case VK_DRIVER_ID_MESA_LLVMPIPE: return GpuFamily::software;
    default: return GpuFamily::general;
    }
}

/// A product of halves takes m tokens of k inputs to n outputs.
struct MatrixShape {
    uint32_t m = 0, n = 0, k = 0;
    bool float_sums = false;  ///< the GPU has no accumulators of halves

    bool operator==(const MatrixShape&) const = default;

    [[nodiscard]] static constexpr MatrixShape cube(uint32_t side) { return {side, side, side}; }
};

/// Those that the kernels can use, the best first.
inline constexpr auto matrix_shapes =
    std::to_array<MatrixShape>({MatrixShape::cube(16), {8, 16, 16}, MatrixShape::cube(8), {8, 8, 16, true}});

/// Capabilities by name, as a set of bits.
using Needs = uint32_t;

namespace need {
inline constexpr Needs halves = 1;
inline constexpr Needs storage_16bit = 2;
inline constexpr Needs subgroup_size = 4;
inline constexpr Needs matrix_shape = 8;
inline constexpr Needs float_sums = 16;  ///< comes and goes with the shape
/// All that products of cooperative matrices take.
inline constexpr Needs matrices = halves | storage_16bit | subgroup_size | matrix_shape;
}  // namespace need

struct Capabilities {
    bool halves = false;  ///< f16 arithmetic
    bool storage_16bit = false;
    uint32_t subgroup_size = 0;  ///< that a pipeline can require, or 0
    MatrixShape matrix{};        ///< or zeros

    bool operator==(const Capabilities&) const = default;

    [[nodiscard]] constexpr bool meet(Needs needs) const {
        const Needs met = (halves ? need::halves : 0) | (storage_16bit ? need::storage_16bit : 0) |
                          (subgroup_size != 0 ? need::subgroup_size : 0) | (matrix.k != 0 ? need::matrix_shape : 0) |
                          (matrix.float_sums ? need::float_sums : 0);
        return (needs & ~met) == 0;
    }

    [[nodiscard]] constexpr bool has_matrices() const { return meet(need::matrices); }

    [[nodiscard]] constexpr Capabilities only(Needs wanted) const {
        return {halves && (wanted & need::halves) != 0, storage_16bit && (wanted & need::storage_16bit) != 0,
                (wanted & need::subgroup_size) != 0 ? subgroup_size : 0,
                (wanted & need::matrix_shape) != 0 ? matrix : MatrixShape{}};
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
