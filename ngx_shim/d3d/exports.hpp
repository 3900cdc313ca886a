// NGX's core-layer exports for a version of Direct3D, each a translation into the calls that all APIs share.
#pragma once

#include "ngx/d3d.hpp"
#include "ngx_shim/calls.hpp"
#include "ngx_shim/d3d/adapter.hpp"
#include "ngx_shim/failure.hpp"

namespace d4r::ngx::d3d {

/// What Init_ProjectID says of a game that has no well-known engine. The other forms of Init name none.
inline constexpr int32_t custom_engine = 0;

/// `Binding` has:
///   static constexpr Api api;
///   static std::unique_ptr<Front> connect(Device&, int32_t engine);
///   static const void* identity(Device&);     the same for every interface of one device
///   static const void* device_of(Commands&);  the identity of its device
template <typename Binding, typename Device>
Result init(Device* device, int32_t engine, uint32_t version, const CommonInfo* info) {
    return calls::init({Binding::api, device ? Binding::identity(*device) : nullptr}, version, info,
                       [&] { return Binding::connect(*device, engine); });
}

}  // namespace d4r::ngx::d3d

// Declared from the types that hosts use, so a definition that strays from its type does not compile.
#define D4R_DECLARE_D3D_EXPORT(name, API) D4R_EXPORT API::name NVSDK_NGX_##API##_##name;

// NOLINTBEGIN(bugprone-macro-parentheses)
/// API is D3D11 or D3D12. Use it in namespace d4r::ngx.
/// Some hosts declare Init with the SDK's argument order, so nothing after its device can be trusted.
#define D4R_DEFINE_D3D_EXPORTS(API, Binding)                                                                      \
    D4R_NGX_D3D_EXPORTS(D4R_DECLARE_D3D_EXPORT, API)                                                              \
    Result NVSDK_NGX_##API##_Init(uint64_t, const wchar_t*, API::Device* device, uint32_t) {                      \
        return d3d::init<Binding>(device, d3d::custom_engine, oldest_api_version, nullptr);                       \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_Init_Ext(uint64_t, const wchar_t*, API::Device* device, uint32_t version,            \
                                      const CommonInfo* info) {                                                   \
        return d3d::init<Binding>(device, d3d::custom_engine, version, info);                                     \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_Init_ProjectID(const char*, int32_t engine, const char*, const wchar_t*,             \
                                            API::Device* device, uint32_t version, const CommonInfo* info) {      \
        return d3d::init<Binding>(device, engine, version, info);                                                 \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_Shutdown() {                                                                         \
        return calls::shutdown({Binding::api});                                                                   \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_Shutdown1(API::Device* device) {                                                     \
        return calls::shutdown({Binding::api, device ? Binding::identity(*device) : nullptr});                    \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_GetParameters(Parameters** parameters) {                                             \
        return calls::get_parameters(Binding::api, parameters);                                                   \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_AllocateParameters(Parameters** parameters) {                                        \
        return calls::allocate_parameters(parameters);                                                            \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_GetCapabilityParameters(Parameters** parameters) {                                   \
        return calls::get_capability_parameters(Binding::api, parameters);                                        \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_DestroyParameters(Parameters* parameters) {                                          \
        return calls::destroy_parameters(parameters);                                                             \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_GetScratchBufferSize(Feature feature, const Parameters*, size_t* bytes) {            \
        return calls::get_scratch_buffer_size(feature, bytes);                                                    \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_CreateFeature(API::Commands* commands, Feature feature, Parameters* parameters,      \
                                           Handle** handle) {                                                     \
        return calls::create_feature({Binding::api, commands ? Binding::device_of(*commands) : nullptr}, feature, \
                                     parameters, handle);                                                         \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_EvaluateFeature(API::Commands* commands, const Handle* handle,                       \
                                             const Parameters* parameters, void*) {                               \
        return calls::evaluate_feature(Binding::api, commands, handle, parameters);                               \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_ReleaseFeature(Handle* handle) {                                                     \
        return calls::release_feature(handle);                                                                    \
    }                                                                                                             \
    Result NVSDK_NGX_##API##_GetFeatureRequirements(IDXGIAdapter* adapter, const Discovery* discovery,            \
                                                    Requirement* requirement) {                                   \
        return d3d::get_feature_requirements(adapter, discovery, requirement);                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)
