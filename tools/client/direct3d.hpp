// What the Direct3D devices share.
#pragma once

#include <dxgi.h>
#include <wrl/client.h>

#include "tools/client/device.hpp"

namespace d4r::client {

using Microsoft::WRL::ComPtr;

/// Throws Error on a failure. `attempt` completes "cannot ...".
void check_hresult(HRESULT result, std::string_view attempt);

/// How many mip levels and array layers a texture has. Only the first of each is copied.
[[nodiscard]] uint16_t levels_of(const TextureDesc& desc);
[[nodiscard]] uint16_t layers_of(const TextureDesc& desc);

class Direct3DDevice : public Device {
public:
    /// With no GPU named, takes the first, which DXGI takes to be the best.
    explicit Direct3DDevice(const DeviceOptions& options);

    [[nodiscard]] std::string name() const final { return name_; }
    [[nodiscard]] void* native_gpu() const final { return adapter(); }
    [[nodiscard]] IDXGIAdapter* adapter() const { return adapter_.Get(); }

private:
    ComPtr<IDXGIAdapter> adapter_;
    std::string name_;
};

}  // namespace d4r::client
