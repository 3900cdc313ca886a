// The exports for Direct3D 11, which have a library of their own.
#include "interop/d3d/com.hpp"
#include "interop/d3d11/device.hpp"
#include "xess_shim/context.hpp"

namespace d4r::xess {

D4R_XESS_D3D11(D4R_XESS_DECLARE)

Result xessD3D11CreateContext(void* device, Handle* handle) {
    return create_context("xessD3D11CreateContext", device, handle, [&] {
        auto& given = *static_cast<ID3D11Device*>(device);
        return runtime::lease_device({runtime::Api::d3d11, interop::d3d11::identity(given)},
                                     interop::d3d11::make_device(given));
    });
}

Result xessD3D11Init(Handle handle, const Init* init) {
    return serve("xessD3D11Init", handle,
                 [&](Context& context) { context.initialise({*required(init, "the parameter structure")}); });
}

Result xessD3D11GetInitParams(Handle handle, Init* init) {
    return serve("xessD3D11GetInitParams", handle, [&](Context& context) { cleared(init) = context.init().init; });
}

Result xessD3D11Execute(Handle handle, const Execute<void*>* frame) {
    return serve("xessD3D11Execute", handle, [&](Context& context) {
        interop::d3d::ComPtr<ID3D11DeviceContext> immediate;
        static_cast<ID3D11Device*>(context.device)->GetImmediateContext(&immediate);
        context.execute(immediate.Get(), frame, [](void* given, bool /*is_output*/) {
            return given ? std::optional(interop::Resource{given}) : std::nullopt;
        });
    });
}

}  // namespace d4r::xess
