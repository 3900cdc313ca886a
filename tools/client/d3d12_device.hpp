// A D3D12 device with one queue, set up as a game would. Failures throw Error.
#pragma once

#include <d3d12.h>

#include "tools/client/direct3d.hpp"

namespace d4r::client {

struct D3D12Commands {
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList> list;
};

class D3D12Device final : public Direct3DDevice {
public:
    /// Takes the d3d12.dll that the loader finds, such as one beside the executable.
    explicit D3D12Device(const DeviceOptions& options);

    [[nodiscard]] Api api() const override { return Api::d3d12; }
    [[nodiscard]] void* native() const override { return handle(); }
    [[nodiscard]] std::unique_ptr<Texture> create_texture(const TextureDesc& desc) override;
    void record(const Recorder& recorder) override;
    void finish() override;

    [[nodiscard]] ID3D12Device* handle() const { return device_.Get(); }
    [[nodiscard]] ComPtr<ID3D12Resource> create_resource(const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
                                                         D3D12_RESOURCE_STATES state) const;
    /// In the one state that its heap allows, or for the default heap the common one.
    [[nodiscard]] ComPtr<ID3D12Resource> create_buffer(size_t bytes, D3D12_HEAP_TYPE heap) const;
    /// A list that is open for recording.
    [[nodiscard]] D3D12Commands create_commands(D3D12_COMMAND_LIST_TYPE type) const;

private:
    ComPtr<ID3D12Device> device_;
    ComPtr<ID3D12CommandQueue> queue_;
    ComPtr<ID3D12Fence> fence_;
    uint64_t submissions_ = 0;
    std::vector<D3D12Commands> recorded_;
};

}  // namespace d4r::client
