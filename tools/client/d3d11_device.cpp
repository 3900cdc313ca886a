#include "tools/client/d3d11_device.hpp"

#include <algorithm>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

/// Direct3D 11 uploads depth and stencil together.
Texels with_stencil(std::span<const std::byte> depth, const TextureDesc& desc) {
    const size_t stencil_at = desc.format.fields[0].bits / 8;
    const size_t texel_bytes = stencil_at < desc.format.bytes ? desc.format.bytes : 2 * desc.format.bytes;
    const Texels stencil = stencil_noise(desc.size);
    Texels both(stencil.size() * texel_bytes);
    for (size_t texel = 0; texel < stencil.size(); ++texel) {
        std::copy_n(&depth[texel * desc.format.bytes], stencil_at, &both[texel * texel_bytes]);
        both[texel * texel_bytes + stencil_at] = stencil[texel];
    }
    return both;
}

class D3D11Texture final : public Texture {
public:
    D3D11Texture(const D3D11Device& device, const TextureDesc& desc)
        : Texture(desc), device_(device), texture_(device.create_resource(to_d3d11(desc))) {}

    [[nodiscard]] void* native() const override { return static_cast<ID3D11Resource*>(texture_.Get()); }

    [[nodiscard]] Texels download() override {
        if (desc().format.kind == Format::Kind::depth_stencil) throw Error("depth with stencil is only uploaded");
        D3D11_TEXTURE2D_DESC readable = to_d3d11(desc());
        readable.Usage = D3D11_USAGE_STAGING;
        readable.BindFlags = 0;
        readable.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
        const ComPtr<ID3D11Texture2D> staging = device_.create_resource(readable);
        device_.context().CopyResource(staging.Get(), texture_.Get());

        Texels texels(desc().bytes());
        D3D11_MAPPED_SUBRESOURCE mapped{};
        check_hresult(device_.context().Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped), "read a texture");
        for (size_t row = 0; row < readable.Height; ++row) {
            std::copy_n(static_cast<const std::byte*>(mapped.pData) + row * mapped.RowPitch, desc().row_bytes(),
                        &texels[row * desc().row_bytes()]);
        }
        device_.context().Unmap(staging.Get(), 0);
        return texels;
    }

private:
    void store(std::span<const std::byte> texels) override {
        Texels both;
        if (desc().format.kind == Format::Kind::depth_stencil) texels = both = with_stencil(texels, desc());
        const auto pitch = static_cast<UINT>(texels.size() / desc().size.height);
        device_.context().UpdateSubresource(texture_.Get(), 0, nullptr, texels.data(), pitch, 0);
    }

    const D3D11Device& device_;
    ComPtr<ID3D11Texture2D> texture_;
};

}  // namespace

D3D11_TEXTURE2D_DESC to_d3d11(const TextureDesc& desc) {
    const Usage& usage = desc.usage;
    UINT bind = D3D11_BIND_SHADER_RESOURCE;
    if (desc.format.kind != Format::Kind::colour) bind |= D3D11_BIND_DEPTH_STENCIL;
    if (usage.is_target || usage.is_writable()) bind |= D3D11_BIND_UNORDERED_ACCESS;
    if (usage.is_target || usage.storage == Usage::Storage::none) bind |= D3D11_BIND_RENDER_TARGET;
    return {.Width = desc.size.width,
            .Height = desc.size.height,
            .MipLevels = levels_of(desc),
            .ArraySize = layers_of(desc),
            .Format = static_cast<DXGI_FORMAT>(desc.format.dxgi),
            .SampleDesc = {.Count = 1},
            .BindFlags = bind};
}

D3D11Device::D3D11Device(const DeviceOptions& options) : Direct3DDevice(options) {
    check_hresult(D3D11CreateDevice(adapter(), D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                                    &device_, nullptr, &context_),
                  "open " + name());
}

ComPtr<ID3D11Texture2D> D3D11Device::create_resource(const D3D11_TEXTURE2D_DESC& desc) const {
    ComPtr<ID3D11Texture2D> texture;
    check_hresult(device_->CreateTexture2D(&desc, nullptr, &texture), "create a texture");
    return texture;
}

std::unique_ptr<Texture> D3D11Device::create_texture(const TextureDesc& desc) {
    return std::make_unique<D3D11Texture>(*this, desc);
}

}  // namespace d4r::client
