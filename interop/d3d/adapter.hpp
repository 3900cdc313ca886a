#pragma once

#include <unknwn.h>

#include <optional>

namespace d4r::interop::d3d {

/// Whether the engine can use a DXGI adapter's GPU. Nothing unless it is DXVK's, which both translation layers use.
[[nodiscard]] std::optional<bool> is_usable(IUnknown& adapter);

}  // namespace d4r::interop::d3d
