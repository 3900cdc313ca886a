#include "ngx_shim/calls.hpp"

#include <deque>
#include <mutex>

#include "ngx_shim/capabilities.hpp"
#include "ngx_shim/failure.hpp"
#include "ngx_shim/parameter_store.hpp"
#include "ngx_shim/requests.hpp"
#include "runtime/immortal.hpp"
#include "runtime/log.hpp"

namespace d4r::ngx::calls {
namespace {

/// Four bytes each, never freed or reused: a stale handle stays readable and unknown.
Handle* new_handle(runtime::FeatureId id) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    return &runtime::immortal<std::deque<Handle>>().emplace_back(Handle{id});
}

void forget_host_when_idle() {
    guarded("Shutdown", [] {
        if (runtime::has_devices()) return;
        runtime::log::restart();
        set_log_callback({});
    });
}

}  // namespace

Result init(const void* device, uint32_t version, const CommonInfo* info, const std::function<void()>& add) {
    runtime::log::restart();
    if (info && version >= logging_api_version) set_log_callback(*info);
    const Result result = guarded("Init", [&] {
        required(device, "the device");
        add();
    });
    if (failed(result)) forget_host_when_idle();
    return result;
}

Result shutdown(DeviceKey key) {
    const Result result = guarded("Shutdown", [&] { runtime::remove_devices(key); });
    forget_host_when_idle();
    return result;
}

Result get_parameters(Api api, Parameters** parameters) {
    return guarded("GetParameters", [&] {
        Parameters*& output = cleared(parameters);
        runtime::require_device({api});
        output = &shared_parameters();
        write_capabilities(*output);
    });
}

Result get_capability_parameters(Api api, Parameters** parameters) {
    return guarded("GetCapabilityParameters", [&] {
        Parameters*& output = cleared(parameters);
        runtime::require_device({api});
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
        runtime::Order order;
        try {
            Handle*& output = cleared(handle);
            require_supported(feature);
            required(parameters, "the parameter object");
            runtime::require_device(key);
            read_order(*parameters, order);
            const runtime::Created created = runtime::create_feature(key, order);
            write_choices(*parameters, created);
            output = new_handle(created.id);
        } catch (const std::exception& error) {
            if (order.follows_player) runtime::note_refusal(order, error.what());
            throw;
        }
    });
}

Result evaluate_feature(Api api, void* commands, const Handle* handle, const Parameters* parameters,
                        const std::function<void(interop::Frame&)>& describe) {
    return guarded("EvaluateFeature", [&] {
        interop::Frame frame;
        try {
            required(commands, api == Api::d3d11 ? "the context" : "the command buffer");
            required(parameters, "the parameter object");
            runtime::require_feature(required(handle, "the feature handle")->id);
            read_frame(*parameters, frame);
            describe(frame);
            runtime::evaluate_feature(api, handle->id, commands, frame);
        } catch (const std::exception& error) {
            runtime::note_refusal(handle ? handle->id : 0, frame, error.what());
            throw;
        }
    });
}

Result release_feature(const Handle* handle) {
    return guarded("ReleaseFeature", [&] { runtime::release_feature(required(handle, "the feature handle")->id); });
}

}  // namespace d4r::ngx::calls

/// Fails for every feature: games that were told of a successful update have gone on to use what was not there.
D4R_EXPORT d4r::ngx::Result NVSDK_NGX_UpdateFeature(const d4r::ngx::Identifier*, d4r::ngx::Feature) {
    d4r::runtime::log::debug("UpdateFeature: d4r downloads nothing");
    d4r::ngx::deliver_log();
    return d4r::ngx::Result::feature_not_supported;
}
