#pragma once

#include "interop/device.hpp"

namespace d4r::interop::vulkan {

/// `given` may lack its entry points. The layer overrules the feature_bit values that the host claims.
[[nodiscard]] std::unique_ptr<Device> make_device(const engine::BorrowedDevice& given, uint32_t claimed_features = 0);

}  // namespace d4r::interop::vulkan
