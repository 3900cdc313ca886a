#include "tools/client/d3d11_host.hpp"

#include <algorithm>

#include "tools/client/error.hpp"

namespace d4r::client {

D3D11Texture::D3D11Texture(ID3D11Device& device, const D3D11_TEXTURE2D_DESC& desc, size_t bytes_per_texel)
    : device_(&device), desc_(desc), row_bytes_(desc.Width * bytes_per_texel) {
    device.GetImmediateContext(&context_);
    check_hresult(device.CreateTexture2D(&desc, nullptr, &texture_), "create a texture");
}

void D3D11Texture::upload(std::span<const std::byte> texels) {
    if (texels.size() != row_bytes_ * desc_.Height) throw Error("the texels do not fill the texture");
    context_->UpdateSubresource(texture_.Get(), 0, nullptr, texels.data(), static_cast<UINT>(row_bytes_), 0);
}

Texels D3D11Texture::download() {
    D3D11_TEXTURE2D_DESC desc = desc_;
    desc.Usage = D3D11_USAGE_STAGING;
    desc.BindFlags = 0;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ComPtr<ID3D11Texture2D> staging;
    check_hresult(device_->CreateTexture2D(&desc, nullptr, &staging), "create a staging texture");
    context_->CopyResource(staging.Get(), texture_.Get());

    Texels texels(row_bytes_ * desc.Height);
    D3D11_MAPPED_SUBRESOURCE mapped{};
    check_hresult(context_->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &mapped), "read a texture");
    for (size_t row = 0; row < desc.Height; ++row) {
        std::copy_n(static_cast<const std::byte*>(mapped.pData) + row * mapped.RowPitch, row_bytes_,
                    texels.data() + row * row_bytes_);
    }
    context_->Unmap(staging.Get(), 0);
    return texels;
}

D3D11Host::D3D11Host(const HostOptions& options)
    : library_(options.library.empty() ? find_library() : options.library),
      exports_(library_.exports<ngx::D3D11::Exports>()),
      owns_ngx_(options.initialise_ngx) {
    const ComPtr<IDXGIAdapter> adapter = choose_adapter(options.device);
    name_ = adapter_name(*adapter.Get());
    check_hresult(D3D11CreateDevice(adapter.Get(), D3D_DRIVER_TYPE_UNKNOWN, nullptr, 0, nullptr, 0, D3D11_SDK_VERSION,
                                    &device_, nullptr, &context_),
                  "open " + name_);
    if (!owns_ngx_) return;
    const ngx::CommonInfo info = capture_log(options.echo_log);
    check(exports_.Init_Ext(/*application=*/0, L".", device_.Get(), ngx::api_version, &info), "initialise NGX");
}

D3D11Host::~D3D11Host() {
    if (owns_ngx_) exports_.Shutdown1(device_.Get());
}

std::unique_ptr<Texture> D3D11Host::create_texture(const TextureDesc& desc) {
    const bool is_output = desc.role == TextureDesc::Role::output;
    const D3D11_TEXTURE2D_DESC native{
        .Width = desc.size.width,
        .Height = desc.size.height,
        .MipLevels = 1,
        .ArraySize = 1,
        .Format = to_dxgi(desc.format),
        .SampleDesc = {.Count = 1},
        .BindFlags =
            UINT{D3D11_BIND_SHADER_RESOURCE} | (is_output ? D3D11_BIND_UNORDERED_ACCESS : D3D11_BIND_RENDER_TARGET)};
    auto texture = std::make_unique<D3D11Texture>(device(), native, texel_bytes(desc.format));
    texture->upload(Texels(size_t{desc.size.width} * desc.size.height * texel_bytes(desc.format)));
    return texture;
}

OwnedParameters D3D11Host::create_parameters() {
    ngx::Parameters* parameters = nullptr;
    check(exports_.GetCapabilityParameters(&parameters), "query NGX's capabilities");
    return {parameters, exports_.DestroyParameters};
}

OwnedFeature D3D11Host::create_feature(ngx::Parameters& parameters) {
    ngx::Handle* handle = nullptr;
    check(exports_.CreateFeature(context_.Get(), ngx::Feature::super_sampling, &parameters, &handle),
          "create the upscaler");
    return {handle, exports_.ReleaseFeature};
}

void D3D11Host::evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) {
    check(exports_.EvaluateFeature(context_.Get(), &feature, &parameters, nullptr), "upscale a frame");
}

}  // namespace d4r::client
