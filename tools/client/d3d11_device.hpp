#pragma once

#include <d3d11.h>

#include "tools/client/direct3d.hpp"

namespace d4r::client {

/// Direct3D 11 orders all work by itself, so only a download waits for the GPU.
class D3D11Device final : public Direct3DDevice {
public:
    explicit D3D11Device(const DeviceOptions& options);

    [[nodiscard]] Api api() const override { return Api::d3d11; }
    [[nodiscard]] void* native() const override { return handle(); }
    [[nodiscard]] std::unique_ptr<Texture> create_texture(const TextureDesc& desc) override;
    void record(const Recorder& recorder) override { recorder(context_.Get()); }
    void finish() override {}

    [[nodiscard]] ID3D11Device* handle() const { return device_.Get(); }
    [[nodiscard]] ID3D11DeviceContext& context() const { return *context_.Get(); }
    [[nodiscard]] ComPtr<ID3D11Texture2D> create_resource(const D3D11_TEXTURE2D_DESC& desc) const;

private:
    ComPtr<ID3D11Device> device_;
    ComPtr<ID3D11DeviceContext> context_;
};

[[nodiscard]] D3D11_TEXTURE2D_DESC to_d3d11(const TextureDesc& desc);

}  // namespace d4r::client
