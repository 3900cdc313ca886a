#pragma once

#include "tools/client/d3d12_device.hpp"
#include "tools/client/library.hpp"
#include "ngx/d3d.hpp"

namespace d4r::client {

class D3D12Host final : public Host {
public:
    explicit D3D12Host(const HostOptions& options);
    ~D3D12Host() override;
    D3D12Host(const D3D12Host&) = delete;
    D3D12Host& operator=(const D3D12Host&) = delete;

    [[nodiscard]] std::string device_name() const override { return device_.name(); }
    [[nodiscard]] std::unique_ptr<Texture> create_texture(const TextureDesc& desc) override;
    [[nodiscard]] OwnedParameters create_parameters() override;
    [[nodiscard]] OwnedFeature create_feature(ngx::Parameters& parameters) override;
    void evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) override;

    [[nodiscard]] void* native_device() const override { return device_.handle(); }
    void run(const std::function<void(void* commands)>& record) override;

    [[nodiscard]] D3D12Device& device() { return device_; }
    [[nodiscard]] const ngx::D3D12::Exports& exports() const { return exports_; }

private:
    Library library_;
    ngx::D3D12::Exports exports_;
    bool owns_ngx_;
    D3D12Device device_;
};

}  // namespace d4r::client
