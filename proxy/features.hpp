// The device features of d4r's fast backends, wherever a request keeps them.
#pragma once

#include <cstdint>

#include "proxy/device_request.hpp"
#include "proxy/gpu.hpp"

namespace d4r::proxy {

/// Adds each feature that the GPU has and that the request can take.
void enable_features(DeviceRequest& request, const Gpu& gpu);

/// The feature_bit values of a device made from this request, whoever asked for them.
[[nodiscard]] uint32_t enabled_features(const DeviceRequest& request, const Gpu& gpu);

}  // namespace d4r::proxy
