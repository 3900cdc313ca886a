// The exports for Direct3D 12.
#include "interop/d3d12/device.hpp"
#include "xess_shim/context.hpp"

namespace d4r::xess {
namespace {

using runtime::Api;

/// Unreal's plugin puts its textures into these states itself.
std::optional<interop::Resource> read_texture(void* given, bool is_output) {
    if (!given) return std::nullopt;
    const auto state =
        is_output ? D3D12_RESOURCE_STATE_UNORDERED_ACCESS : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    return interop::Resource{.handle = given, .state = static_cast<uint32_t>(state)};
}

}  // namespace

D4R_XESS_D3D12(D4R_XESS_DECLARE)

Result xessD3D12CreateContext(void* device, Handle* handle) {
    return create_context("xessD3D12CreateContext", device, handle, [&] {
        auto& given = *static_cast<ID3D12Device*>(device);
        return runtime::lease_device({Api::d3d12, interop::d3d12::identity(given)}, interop::d3d12::make_device(given));
    });
}

Result xessD3D12BuildPipelines(Handle handle, void* /*library*/, uint8_t /*blocks*/, uint32_t /*flags*/) {
    return serve("xessD3D12BuildPipelines", handle, [](Context& context) { context.of(Api::d3d12).has_built = true; });
}

Result xessD3D12Init(Handle handle, const WideInit* init) {
    return serve("xessD3D12Init", handle, [&](Context& context) {
        context.of(Api::d3d12).initialise(*required(init, "the parameter structure"));
    });
}

Result xessD3D12GetInitParams(Handle handle, WideInit* init) {
    return serve("xessD3D12GetInitParams", handle,
                 [&](Context& context) { cleared(init) = context.of(Api::d3d12).init(); });
}

Result xessD3D12Execute(Handle handle, void* list, const Execute<void*>* frame) {
    return serve("xessD3D12Execute", handle,
                 [&](Context& context) { context.of(Api::d3d12).execute(list, frame, read_texture); });
}

Result xessD3D12GetProfilingData(Handle handle, void** data) {
    return refuse_diagnostics("xessD3D12GetProfilingData", handle, data);
}

Result xessD3D12GetResourcesToDump(Handle handle, void** resources) {
    return refuse_diagnostics("xessD3D12GetResourcesToDump", handle, resources);
}

}  // namespace d4r::xess
