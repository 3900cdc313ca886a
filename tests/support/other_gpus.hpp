// Lavapipe as other GPUs: their driver's name, matrices and subgroups, which wide_subgroups.glsl emulates.
#pragma once

#include "tools/gpu/test_device.hpp"

namespace d4r::test {

struct OtherGpu {
    std::string_view name;
    VkDriverId driver{};
    uint32_t lanes = 0;
    engine::MatrixShape matrix;
    uint32_t claimed_lanes = lanes;  ///< what the engine is told
};

inline constexpr OtherGpu arc{"Arc", VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA, 8, {8, 8, 16, true}};
inline constexpr OtherGpu xe2{"Xe2", arc.driver, 16, {8, 16, 16}};
/// With lavapipe's own matrices, since it takes minutes to compile the kernels for 16x16x16.
inline constexpr OtherGpu radeon{"Radeon", VK_DRIVER_ID_MESA_RADV, 64, engine::MatrixShape::cube(8)};
inline constexpr std::array other_gpus{arc, xe2, radeon};

/// For a Gpu, of which one may live at a time.
[[nodiscard]] DeviceOptions posing_as(const OtherGpu& other, engine::Backend backend);

}  // namespace d4r::test
