#pragma once

#include <d3d11.h>

#include "interop/device.hpp"

namespace d4r::interop::d3d11 {

[[nodiscard]] std::unique_ptr<Device> make_device(ID3D11Device& device);

/// The same for every interface of one device, and for an overlay's wrapper around it.
[[nodiscard]] const void* identity(ID3D11Device& device);
/// That of their device.
[[nodiscard]] const void* identity(ID3D11DeviceContext& commands);

}  // namespace d4r::interop::d3d11
