#pragma once

#include <unknwn.h>
#include <wrl/client.h>

namespace d4r::interop::d3d {

using Microsoft::WRL::ComPtr;

/// Null when the object has no such interface.
template <typename Interface>
[[nodiscard]] ComPtr<Interface> query(IUnknown& object, const IID& id = __uuidof(Interface)) {
    ComPtr<Interface> found;
    if (FAILED(object.QueryInterface(id, reinterpret_cast<void**>(found.GetAddressOf())))) return nullptr;
    return found;
}

}  // namespace d4r::interop::d3d
