#pragma once

#include <d3d11.h>

#include "tools/client/direct3d.hpp"
#include "tools/client/host.hpp"
#include "tools/client/library.hpp"
#include "ngx/d3d.hpp"

namespace d4r::client {

class D3D11Texture final : public Texture {
public:
    /// `bytes_per_texel` is that of `desc.Format`.
    D3D11Texture(ID3D11Device& device, const D3D11_TEXTURE2D_DESC& desc, size_t bytes_per_texel);

    [[nodiscard]] void* resource() override { return static_cast<ID3D11Resource*>(texture_.Get()); }
    void upload(std::span<const std::byte> texels) override;
    [[nodiscard]] Texels download() override;

private:
    ComPtr<ID3D11Device> device_;
    ComPtr<ID3D11DeviceContext> context_;
    ComPtr<ID3D11Texture2D> texture_;
    D3D11_TEXTURE2D_DESC desc_;
    size_t row_bytes_;
};

/// Direct3D 11 orders all work by itself, so only a download waits for the GPU.
class D3D11Host final : public Host {
public:
    explicit D3D11Host(const HostOptions& options);
    ~D3D11Host() override;
    D3D11Host(const D3D11Host&) = delete;
    D3D11Host& operator=(const D3D11Host&) = delete;

    [[nodiscard]] std::string device_name() const override { return name_; }
    [[nodiscard]] std::unique_ptr<Texture> create_texture(const TextureDesc& desc) override;
    [[nodiscard]] OwnedParameters create_parameters() override;
    [[nodiscard]] OwnedFeature create_feature(ngx::Parameters& parameters) override;
    void evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) override;

    [[nodiscard]] void* native_device() const override { return device_.Get(); }
    void run(const std::function<void(void* commands)>& record) override { record(context_.Get()); }

    [[nodiscard]] ID3D11Device& device() const { return *device_.Get(); }
    [[nodiscard]] ID3D11DeviceContext& context() const { return *context_.Get(); }
    [[nodiscard]] const ngx::D3D11::Exports& exports() const { return exports_; }

private:
    Library library_;
    ngx::D3D11::Exports exports_;
    bool owns_ngx_;
    std::string name_;
    ComPtr<ID3D11Device> device_;
    ComPtr<ID3D11DeviceContext> context_;
};

}  // namespace d4r::client
