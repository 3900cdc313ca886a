#pragma once

#include <d3d12.h>

#include "interop/device.hpp"

namespace d4r::interop::d3d12 {

[[nodiscard]] std::unique_ptr<Device> make_device(ID3D12Device& device);

/// The same for every interface of one device, and for an overlay's wrapper around it.
[[nodiscard]] const void* identity(ID3D12Device& device);
/// That of their device.
[[nodiscard]] const void* identity(ID3D12GraphicsCommandList& commands);

}  // namespace d4r::interop::d3d12
