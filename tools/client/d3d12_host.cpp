#include "tools/client/d3d12_host.hpp"

#include "tools/client/d3d12_texture.hpp"

namespace d4r::client {

D3D12Host::D3D12Host(const HostOptions& options)
    : library_(options.library.empty() ? find_library() : options.library),
      exports_(library_.exports<ngx::D3D12::Exports>()),
      owns_ngx_(options.initialise_ngx),
      device_(options) {
    if (!owns_ngx_) return;
    const ngx::CommonInfo info = capture_log(options.echo_log);
    check(exports_.Init_Ext(/*application=*/0, L".", device_.handle(), ngx::api_version, &info), "initialise NGX");
}

D3D12Host::~D3D12Host() {
    if (owns_ngx_) exports_.Shutdown1(device_.handle());
}

std::unique_ptr<Texture> D3D12Host::create_texture(const TextureDesc& desc) {
    return std::make_unique<D3D12Texture>(device_, to_d3d12(desc));
}

OwnedParameters D3D12Host::create_parameters() {
    ngx::Parameters* parameters = nullptr;
    check(exports_.GetCapabilityParameters(&parameters), "query NGX's capabilities");
    return {parameters, exports_.DestroyParameters};
}

OwnedFeature D3D12Host::create_feature(ngx::Parameters& parameters) {
    OwnedFeature feature;
    device_.run([&](ID3D12GraphicsCommandList& list) {
        ngx::Handle* handle = nullptr;
        check(exports_.CreateFeature(&list, ngx::Feature::super_sampling, &parameters, &handle), "create the upscaler");
        feature = {handle, exports_.ReleaseFeature};
    });
    return feature;
}

void D3D12Host::evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) {
    device_.run([&](ID3D12GraphicsCommandList& list) {
        check(exports_.EvaluateFeature(&list, &feature, &parameters, nullptr), "upscale a frame");
    });
}

void D3D12Host::run(const std::function<void(void* commands)>& record) {
    device_.run([&](ID3D12GraphicsCommandList& list) { record(&list); });
}

}  // namespace d4r::client
