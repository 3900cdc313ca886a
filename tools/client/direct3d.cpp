#include "tools/client/direct3d.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "tools/client/files.hpp"

namespace d4r::client {

void check_hresult(HRESULT result, std::string_view attempt) {
    if (FAILED(result)) throw Error(fmt::format("cannot {}: error {:#010x}", attempt, static_cast<uint32_t>(result)));
}

uint16_t layers_of(const TextureDesc& desc) {
    return desc.usage.has_siblings ? 3 : 1;
}

uint16_t levels_of(const TextureDesc& desc) {
    return desc.size.pixels() > 1 ? layers_of(desc) : 1;
}

Direct3DDevice::Direct3DDevice(const DeviceOptions& options) {
    ComPtr<IDXGIFactory1> factory;
    check_hresult(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "open DXGI");
    std::vector<std::string> labels;
    for (UINT index = 0; SUCCEEDED(factory->EnumAdapters(index, adapter_.ReleaseAndGetAddressOf())); ++index) {
        DXGI_ADAPTER_DESC desc{};
        check_hresult(adapter_->GetDesc(&desc), "describe the GPU");
        name_ = to_string(std::filesystem::path(desc.Description));
        if (device_matches(options.gpu, index, name_)) return;
        labels.push_back(fmt::format("{}: {}", index, name_));
    }
    if (labels.empty()) throw Error("no usable Direct3D device: DXGI found no GPU");
    throw Error(fmt::format("no usable Direct3D device matches '{}'; this machine has {}", options.gpu,
                            fmt::join(labels, ", ")));
}

}  // namespace d4r::client
