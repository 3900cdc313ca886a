#pragma once

#include "rig.hpp"
#include "tools/gpu/test_device.hpp"

namespace d4r::games {

/// On a device of the test's own choosing.
[[nodiscard]] std::unique_ptr<Rig> make_vulkan_rig(const test::DeviceOptions& options);

}  // namespace d4r::games
