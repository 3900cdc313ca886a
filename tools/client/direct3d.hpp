// What the Direct3D hosts share.
#pragma once

#include <dxgi.h>
#include <wrl/client.h>

#include <string>
#include <string_view>

#include "tools/client/texels.hpp"

namespace d4r::client {

using Microsoft::WRL::ComPtr;

/// Throws Error on a failure. `attempt` completes "cannot ...".
void check_hresult(HRESULT result, std::string_view attempt);

/// By index or part of its name; with neither, the first, which DXGI takes to be the best.
[[nodiscard]] ComPtr<IDXGIAdapter> choose_adapter(std::string_view wanted);
[[nodiscard]] std::string adapter_name(IDXGIAdapter& adapter);

[[nodiscard]] DXGI_FORMAT to_dxgi(Format format);

}  // namespace d4r::client
