#include "ngx_shim/calls.hpp"

#include "ngx_shim/capabilities.hpp"
#include "ngx_shim/failure.hpp"
#include "ngx_shim/log.hpp"
#include "ngx_shim/parameter_store.hpp"

namespace d4r::ngx::calls {
namespace {

void forget_host_when_idle() {
    guarded("Shutdown", [] {
        if (!runtime().has_devices()) log::detach_host();
    });
}

}  // namespace

Result init(DeviceKey key, uint32_t version, const CommonInfo* info,
            const std::function<std::unique_ptr<Front>()>& connect) {
    log::attach_host(version >= logging_api_version ? info : nullptr);
    const Result result = guarded("Init", [&] {
        required(key.handle, "the device");
        runtime().add_device(key, connect());
    });
    if (failed(result)) forget_host_when_idle();
    return result;
}

Result shutdown(DeviceKey key) {
    const Result result = guarded("Shutdown", [&] {
        runtime().remove_devices(key);
        log::debug("shut down");
    });
    forget_host_when_idle();
    return result;
}

Result get_parameters(Api api, Parameters** parameters) {
    return guarded("GetParameters", [&] {
        Parameters*& output = cleared(parameters);
        runtime().require_device({api});
        output = &shared_parameters();
        write_capabilities(*output);
    });
}

Result get_capability_parameters(Api api, Parameters** parameters) {
    return guarded("GetCapabilityParameters", [&] {
        Parameters*& output = cleared(parameters);
        runtime().require_device({api});
        output = ngx::allocate_parameters();
        write_capabilities(*output);
    });
}

Result allocate_parameters(Parameters** parameters) {
    return guarded("AllocateParameters", [&] {
        Parameters*& output = cleared(parameters);
        output = ngx::allocate_parameters();
    });
}

Result destroy_parameters(Parameters* parameters) {
    return guarded("DestroyParameters", [&] { ngx::destroy_parameters(required(parameters, "the parameter object")); });
}

Result get_scratch_buffer_size(Feature feature, size_t* bytes) {
    return guarded("GetScratchBufferSize", [&] {
        cleared(bytes);
        require_supported(feature);
    });
}

Result create_feature(DeviceKey key, Feature feature, Parameters* parameters, Handle** handle) {
    return guarded("CreateFeature", [&] {
        Handle*& output = cleared(handle);
        require_supported(feature);
        output = runtime().create_feature(key, *required(parameters, "the parameter object"));
    });
}

Result evaluate_feature(Api api, void* commands, const Handle* handle, const Parameters* parameters) {
    return guarded("EvaluateFeature", [&] {
        runtime().evaluate_feature(api, *required(handle, "the feature handle"),
                                   required(commands, api == Api::d3d11 ? "the context" : "the command buffer"),
                                   *required(parameters, "the parameter object"));
    });
}

Result release_feature(const Handle* handle) {
    return guarded("ReleaseFeature", [&] { runtime().release_feature(*required(handle, "the feature handle")); });
}

}  // namespace d4r::ngx::calls

/// Fails for every feature: games that were told of a successful update have gone on to use what was not there.
D4R_EXPORT d4r::ngx::Result NVSDK_NGX_UpdateFeature(const d4r::ngx::Identifier*, d4r::ngx::Feature) {
    d4r::ngx::log::debug("UpdateFeature: d4r downloads nothing");
    return d4r::ngx::Result::feature_not_supported;
}
