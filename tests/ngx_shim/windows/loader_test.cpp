// A program of its own, since any Vulkan device or instance left by another test would keep the loader in memory.
#include <dxgi.h>
#include <windows.h>
#include <wrl/client.h>

#include <catch2/catch_test_macros.hpp>

#include "ngx/d3d.hpp"

using namespace d4r;
using Microsoft::WRL::ComPtr;

namespace {

/// Asks as a launcher does, with an adapter that it then releases.
bool is_supported(const ngx::D3D11::Exports& exports) {
    ComPtr<IDXGIFactory1> factory;
    REQUIRE(CreateDXGIFactory1(IID_PPV_ARGS(&factory)) == S_OK);
    ComPtr<IDXGIAdapter> adapter;
    REQUIRE(factory->EnumAdapters(0, &adapter) == S_OK);
    const ngx::Discovery discovery;
    ngx::Requirement requirement;
    REQUIRE(exports.GetFeatureRequirements(adapter.Get(), &discovery, &requirement) == ngx::Result::success);
    return requirement.unsupported == 0;
}

}  // namespace

TEST_CASE("The Vulkan loader outlives DXVK's last adapter") {
    const HMODULE core = LoadLibraryW(L"_nvngx.dll");
    REQUIRE(core != nullptr);
    ngx::D3D11::Exports exports;
    REQUIRE(exports.load([&](const char* name) { return reinterpret_cast<void*>(GetProcAddress(core, name)); }) ==
            nullptr);

    CHECK(is_supported(exports));
    REQUIRE(GetModuleHandleW(L"winevulkan.dll") != nullptr);
    CHECK(is_supported(exports));
}
