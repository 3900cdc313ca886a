// What d4r's Vulkan layer says about a device. Every front's features are planned with it.
#pragma once

#include <cstdint>

#include "engine/engine.hpp"

namespace d4r::ngx {

/// The device_feature bits that the layer saw enabled on this very device; none without the layer.
[[nodiscard]] uint32_t proven_features(const engine::BorrowedDevice& device);

}  // namespace d4r::ngx
