#pragma once

#include "interop/device.hpp"

namespace d4r::interop::vulkan {

/// `given` may lack its entry points.
[[nodiscard]] std::unique_ptr<Device> make_device(const engine::BorrowedDevice& given);

}  // namespace d4r::interop::vulkan
