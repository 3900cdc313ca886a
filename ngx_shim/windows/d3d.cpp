// NGX's core-layer exports for Direct3D 11 and 12, each a translation into the calls that all APIs share.
#include "ngx/d3d.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "interop/d3d/adapter.hpp"
#include "interop/d3d11/device.hpp"
#include "interop/d3d12/device.hpp"
#include "ngx_shim/calls.hpp"
#include "ngx_shim/capabilities.hpp"
#include "ngx_shim/failure.hpp"
#include "runtime/immortal.hpp"
#include "runtime/log.hpp"

namespace d4r::ngx {
namespace {

using interop::Role;
using interop::d3d11::identity;
using interop::d3d12::identity;
using runtime::Api;

/// The engines that Init_ProjectID names. The other forms of Init name none.
constexpr int32_t custom_engine = 0;
constexpr int32_t unreal_engine = 1;

/// Which frames come in the states of Unreal's plugin.
enum class UnrealStates : uint8_t { never, unless_from_streamline, always };

/// By the identity of each Direct3D 12 device.
struct UnrealDevices {
    std::mutex mutex;
    std::map<const void*, UnrealStates> states;
};

UnrealStates unreal_states_of(const void* device) {
    auto& devices = runtime::immortal<UnrealDevices>();
    const std::scoped_lock lock(devices.mutex);
    return devices.states[device];
}

/// Streamline names the game's engine, but makes every input a shader resource. That it is loaded proves nothing:
/// Unreal's games have it for frame generation, beside the plugin. Its DLLs are known by their export, in any folder
/// and under any name.
bool is_streamline(const void* caller) {
    // Asking takes the loader's lock, which a frame should not wait for.
    thread_local const void* last_caller = nullptr;
    thread_local bool answer = false;
    if (caller == std::exchange(last_caller, caller)) return answer;
    constexpr DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module = nullptr;
    answer = GetModuleHandleExW(flags, static_cast<LPCWSTR>(caller), &module) &&
             GetProcAddress(module, "slGetPluginFunction");
    return answer;
}

template <typename Object>
const void* identity_or_null(Object* object) {
    return object ? identity(*object) : nullptr;
}

void add_device(ID3D11Device& device, int32_t /*engine*/) {
    runtime::add_device({Api::d3d11, identity(device)}, interop::d3d11::make_device(device));
}

void add_device(ID3D12Device& device, int32_t engine) {
    if (!runtime::add_device({Api::d3d12, identity(device)}, interop::d3d12::make_device(device))) return;
    const std::optional<bool> forced = runtime::forced_unreal_states();
    const bool is_unreal = forced.value_or(engine == unreal_engine);
    if (forced || is_unreal) {
        runtime::log::info(std::string(forced ? "resource_states is set" : "Unreal Engine") + ": taking " +
                           (is_unreal ? "Color to be a render target and MotionVectors an unordered access view"
                                      : "every input to be a shader resource") +
                           (forced ? "" : ", except from Streamline"));
    }
    auto& devices = runtime::immortal<UnrealDevices>();
    const std::scoped_lock lock(devices.mutex);
    devices.states[identity(device)] = !is_unreal ? UnrealStates::never
                                       : forced   ? UnrealStates::always
                                                  : UnrealStates::unless_from_streamline;
}

template <typename Device>
Result init(Device* device, int32_t engine, uint32_t version, const CommonInfo* info) {
    return calls::init(device, version, info, [&] { add_device(*device, engine); });
}

void describe_textures(ID3D11DeviceContext& /*context*/, const void* /*caller*/, interop::Frame& /*frame*/) {}

void describe_textures(ID3D12GraphicsCommandList& list, const void* caller, interop::Frame& frame) {
    for (std::optional<interop::Resource>& resource : frame.resources) {
        if (resource) resource->state = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    }
    frame[Role::output]->state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;

    const UnrealStates states = unreal_states_of(identity(list));
    if (states == UnrealStates::never || (states == UnrealStates::unless_from_streamline && is_streamline(caller)))
        return;
    // A texture that was created without the flag cannot be in the state, whatever its engine usually does.
    const auto leave_as = [&](Role role, D3D12_RESOURCE_FLAGS needed, D3D12_RESOURCE_STATES state) {
        if ((static_cast<ID3D12Resource*>(frame[role]->handle)->GetDesc().Flags & needed) != 0)
            frame[role]->state = state;
    };
    if (list.GetType() == D3D12_COMMAND_LIST_TYPE_DIRECT) {  // no other can hold a render target
        leave_as(Role::colour, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, D3D12_RESOURCE_STATE_RENDER_TARGET);
    }
    leave_as(Role::motion, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
}

Result get_feature_requirements(IDXGIAdapter* adapter, const Discovery* discovery, Requirement* requirement) {
    return guarded("GetFeatureRequirements", [&] {
        write_requirement(discovery, requirement);
        requirement->unsupported = unsupported::adapter;  // stays if the question itself fails
        const std::optional<bool> is_usable = interop::d3d::is_usable(*required(adapter, "the adapter"));
        if (!is_usable) {
            runtime::log::error(
                "GetFeatureRequirements: this DXGI adapter is not DXVK's, and d4r can serve Direct3D only "
                "through DXVK or vkd3d-proton");
        }
        if (is_usable == true) requirement->unsupported = 0;
    });
}

}  // namespace

// Declared from the types that hosts use, so a definition that strays from its type does not compile.
#define D4R_DECLARE_D3D_EXPORT(name, API) D4R_EXPORT API::name NVSDK_NGX_##API##_##name;

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Some hosts declare Init with the SDK's argument order, so nothing after its device can be trusted.
#define D4R_DEFINE_D3D_EXPORTS(API, api)                                                                             \
    D4R_NGX_D3D_EXPORTS(D4R_DECLARE_D3D_EXPORT, API)                                                                 \
    Result NVSDK_NGX_##API##_Init(uint64_t, const wchar_t*, API::Device* device, uint32_t) {                         \
        return init(device, custom_engine, oldest_api_version, nullptr);                                             \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_Init_Ext(uint64_t, const wchar_t*, API::Device* device, uint32_t version,               \
                                      const CommonInfo* info) {                                                      \
        return init(device, custom_engine, version, info);                                                           \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_Init_ProjectID(const char*, int32_t engine, const char*, const wchar_t*,                \
                                            API::Device* device, uint32_t version, const CommonInfo* info) {         \
        return init(device, engine, version, info);                                                                  \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_Shutdown() {                                                                            \
        return calls::shutdown({api});                                                                               \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_Shutdown1(API::Device* device) {                                                        \
        return calls::shutdown({api, identity_or_null(device)});                                                     \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_GetParameters(Parameters** parameters) {                                                \
        return calls::get_parameters(api, parameters);                                                               \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_AllocateParameters(Parameters** parameters) {                                           \
        return calls::allocate_parameters(parameters);                                                               \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_GetCapabilityParameters(Parameters** parameters) {                                      \
        return calls::get_capability_parameters(api, parameters);                                                    \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_DestroyParameters(Parameters* parameters) {                                             \
        return calls::destroy_parameters(parameters);                                                                \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_GetScratchBufferSize(Feature feature, const Parameters*, size_t* bytes) {               \
        return calls::get_scratch_buffer_size(feature, bytes);                                                       \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_CreateFeature(API::Commands* commands, Feature feature, Parameters* parameters,         \
                                           Handle** handle) {                                                        \
        return calls::create_feature({api, identity_or_null(commands)}, feature, parameters, handle);                \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_EvaluateFeature(API::Commands* commands, const Handle* handle,                          \
                                             const Parameters* parameters, void*) {                                  \
        const void* const caller = __builtin_return_address(0);                                                      \
        return calls::evaluate_feature(api, commands, handle, parameters,                                            \
                                       [&](interop::Frame& frame) { describe_textures(*commands, caller, frame); }); \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_ReleaseFeature(Handle* handle) {                                                        \
        return calls::release_feature(handle);                                                                       \
    }                                                                                                                \
    Result NVSDK_NGX_##API##_GetFeatureRequirements(IDXGIAdapter* adapter, const Discovery* discovery,               \
                                                    Requirement* requirement) {                                      \
        return get_feature_requirements(adapter, discovery, requirement);                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

D4R_DEFINE_D3D_EXPORTS(D3D11, Api::d3d11)
D4R_DEFINE_D3D_EXPORTS(D3D12, Api::d3d12)

}  // namespace d4r::ngx
