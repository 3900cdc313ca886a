#include "tools/client/d3d12_device.hpp"

#include <utility>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

/// Loaded only when asked for, so that the other APIs work without it. It stays loaded.
PFN_D3D12_CREATE_DEVICE load_create_device() {
    const HMODULE library = LoadLibraryW(L"d3d12.dll");
    void* const function = library ? reinterpret_cast<void*>(GetProcAddress(library, "D3D12CreateDevice")) : nullptr;
    if (!function) throw Error("cannot load d3d12.dll");
    return reinterpret_cast<PFN_D3D12_CREATE_DEVICE>(function);
}

D3D12_RESOURCE_STATES buffer_state(D3D12_HEAP_TYPE heap) {
    switch (heap) {
    case D3D12_HEAP_TYPE_UPLOAD: return D3D12_RESOURCE_STATE_GENERIC_READ;
    case D3D12_HEAP_TYPE_READBACK: return D3D12_RESOURCE_STATE_COPY_DEST;
    default: return D3D12_RESOURCE_STATE_COMMON;
    }
}

}  // namespace

D3D12Device::D3D12Device(const DeviceOptions& options) : Direct3DDevice(options) {
    check_hresult(load_create_device()(adapter(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(device_.GetAddressOf())),
                  "open " + name());
    const D3D12_COMMAND_QUEUE_DESC queue{.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    check_hresult(device_->CreateCommandQueue(&queue, IID_PPV_ARGS(queue_.GetAddressOf())), "create a queue");
    check_hresult(device_->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(fence_.GetAddressOf())),
                  "create a fence");
}

ComPtr<ID3D12Resource> D3D12Device::create_resource(const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
                                                    D3D12_RESOURCE_STATES state) const {
    const D3D12_HEAP_PROPERTIES properties{.Type = heap};
    ComPtr<ID3D12Resource> resource;
    check_hresult(device_->CreateCommittedResource(&properties, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                                   IID_PPV_ARGS(resource.GetAddressOf())),
                  "create a resource");
    return resource;
}

ComPtr<ID3D12Resource> D3D12Device::create_buffer(size_t bytes, D3D12_HEAP_TYPE heap) const {
    return create_resource({.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                            .Width = bytes,
                            .Height = 1,
                            .DepthOrArraySize = 1,
                            .MipLevels = 1,
                            .SampleDesc = {.Count = 1},
                            .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR},
                           heap, buffer_state(heap));
}

D3D12Commands D3D12Device::create_commands(D3D12_COMMAND_LIST_TYPE type) const {
    D3D12Commands commands;
    check_hresult(device_->CreateCommandAllocator(type, IID_PPV_ARGS(commands.allocator.GetAddressOf())),
                  "create a command allocator");
    check_hresult(device_->CreateCommandList(0, type, commands.allocator.Get(), nullptr,
                                             IID_PPV_ARGS(commands.list.GetAddressOf())),
                  "create a command list");
    return commands;
}

void D3D12Device::record(const Recorder& recorder) {
    D3D12Commands commands = create_commands(D3D12_COMMAND_LIST_TYPE_DIRECT);
    recorder(commands.list.Get());
    check_hresult(commands.list->Close(), "record a command list");
    recorded_.push_back(std::move(commands));
}

void D3D12Device::finish() {
    const std::vector<D3D12Commands> running = std::exchange(recorded_, {});
    for (const D3D12Commands& commands : running) {
        ID3D12CommandList* const list = commands.list.Get();
        queue_->ExecuteCommandLists(1, &list);
    }
    check_hresult(queue_->Signal(fence_.Get(), ++submissions_), "submit commands");
    check_hresult(fence_->SetEventOnCompletion(submissions_, nullptr), "wait for the GPU");
}

}  // namespace d4r::client
