#include "tools/client/direct3d.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "tools/client/files.hpp"
#include "tools/client/host.hpp"

namespace d4r::client {

void check_hresult(HRESULT result, std::string_view attempt) {
    if (FAILED(result)) throw Error(fmt::format("cannot {}: error {:#010x}", attempt, static_cast<uint32_t>(result)));
}

std::string adapter_name(IDXGIAdapter& adapter) {
    DXGI_ADAPTER_DESC desc{};
    check_hresult(adapter.GetDesc(&desc), "describe the GPU");
    return to_string(std::filesystem::path(desc.Description));
}

ComPtr<IDXGIAdapter> choose_adapter(std::string_view wanted) {
    ComPtr<IDXGIFactory1> factory;
    check_hresult(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "open DXGI");
    std::vector<std::string> labels;
    ComPtr<IDXGIAdapter> adapter;
    for (UINT index = 0; SUCCEEDED(factory->EnumAdapters(index, adapter.ReleaseAndGetAddressOf())); ++index) {
        const std::string name = adapter_name(*adapter.Get());
        if (device_matches(wanted, index, name)) return adapter;
        labels.push_back(fmt::format("{}: {}", index, name));
    }
    if (labels.empty()) throw Error("no usable Direct3D device: DXGI found no GPU");
    throw Error(
        fmt::format("no usable Direct3D device matches '{}'; this machine has {}", wanted, fmt::join(labels, ", ")));
}

DXGI_FORMAT to_dxgi(Format format) {
    switch (format) {
    case Format::rgba16f: return DXGI_FORMAT_R16G16B16A16_FLOAT;
    case Format::rg16f: return DXGI_FORMAT_R16G16_FLOAT;
    case Format::r32f: return DXGI_FORMAT_R32_FLOAT;
    }
    return DXGI_FORMAT_UNKNOWN;
}

}  // namespace d4r::client
