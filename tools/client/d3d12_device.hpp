// A D3D12 device with one queue, set up as a game would. Failures throw Error.
#pragma once

#include <d3d12.h>

#include <functional>
#include <string>
#include <vector>

#include "tools/client/direct3d.hpp"
#include "tools/client/host.hpp"

namespace d4r::client {

struct D3D12Commands {
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList> list;
};

class D3D12Device {
public:
    /// Takes the d3d12.dll that the loader finds, such as one beside the executable.
    explicit D3D12Device(const HostOptions& options);
    D3D12Device(const D3D12Device&) = delete;
    D3D12Device& operator=(const D3D12Device&) = delete;

    [[nodiscard]] ID3D12Device* handle() const { return device_.Get(); }
    [[nodiscard]] const std::string& name() const { return name_; }

    [[nodiscard]] ComPtr<ID3D12Resource> create_resource(const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
                                                         D3D12_RESOURCE_STATES state) const;
    /// In the one state that its heap allows, or for the default heap the common one.
    [[nodiscard]] ComPtr<ID3D12Resource> create_buffer(size_t bytes, D3D12_HEAP_TYPE heap) const;
    /// A list that is open for recording.
    [[nodiscard]] D3D12Commands create_commands(D3D12_COMMAND_LIST_TYPE type) const;

    using Recorder = std::function<void(ID3D12GraphicsCommandList&)>;
    /// Fills a new command list for the next finish().
    void record(const Recorder& recorder);
    /// Submits the recorded lists in order, and waits for them.
    void finish();
    void run(const Recorder& recorder) {
        record(recorder);
        finish();
    }

private:
    std::string name_;
    ComPtr<ID3D12Device> device_;
    ComPtr<ID3D12CommandQueue> queue_;
    ComPtr<ID3D12Fence> fence_;
    uint64_t submissions_ = 0;
    std::vector<D3D12Commands> recorded_;
};

/// Records a change of state for all of a resource.
void transition(ID3D12GraphicsCommandList& list, ID3D12Resource& resource, D3D12_RESOURCE_STATES from,
                D3D12_RESOURCE_STATES to);

}  // namespace d4r::client
