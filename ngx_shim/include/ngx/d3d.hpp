// The Direct3D exports of NGX's core layer. Each type is that of the functions NVSDK_NGX_D3D11_<name> and
// NVSDK_NGX_D3D12_<name>. A resource key holds an ID3D11Resource* or an ID3D12Resource*.
#pragma once

#include "ngx/parameters.hpp"
#include "ngx/types.hpp"

struct IDXGIAdapter;
struct ID3D11Device;
struct ID3D11DeviceContext;
struct ID3D12Device;
struct ID3D12GraphicsCommandList;

namespace d4r::ngx {

#define D4R_NGX_D3D_EXPORTS(X, ARGUMENT) \
    X(Init, ARGUMENT)                    \
    X(Init_Ext, ARGUMENT)                \
    X(Init_ProjectID, ARGUMENT)          \
    X(Shutdown, ARGUMENT)                \
    X(Shutdown1, ARGUMENT)               \
    X(GetParameters, ARGUMENT)           \
    X(AllocateParameters, ARGUMENT)      \
    X(GetCapabilityParameters, ARGUMENT) \
    X(DestroyParameters, ARGUMENT)       \
    X(GetScratchBufferSize, ARGUMENT)    \
    X(CreateFeature, ARGUMENT)           \
    X(EvaluateFeature, ARGUMENT)         \
    X(ReleaseFeature, ARGUMENT)          \
    X(GetFeatureRequirements, ARGUMENT)

template <int Version, typename DeviceType, typename CommandsType>
struct Direct3D {
    using Device = DeviceType;
    using Commands = CommandsType;

    using Init = Result(uint64_t application, const wchar_t* data_path, Device*, uint32_t version);
    using Init_Ext = Result(uint64_t application, const wchar_t* data_path, Device*, uint32_t version,
                            const CommonInfo*);
    using Init_ProjectID = Result(const char* project, int32_t engine, const char* engine_version,
                                  const wchar_t* data_path, Device*, uint32_t version, const CommonInfo*);
    using Shutdown = Result();
    using Shutdown1 = Result(Device*);
    using GetParameters = Result(Parameters**);
    using AllocateParameters = Result(Parameters**);
    using GetCapabilityParameters = Result(Parameters**);
    using DestroyParameters = Result(Parameters*);
    using GetScratchBufferSize = Result(Feature, const Parameters*, size_t*);
    using CreateFeature = Result(Commands*, Feature, Parameters*, Handle**);
    using EvaluateFeature = Result(Commands*, const Handle*, const Parameters*, void* progress_callback);
    using ReleaseFeature = Result(Handle*);
    using GetFeatureRequirements = Result(IDXGIAdapter*, const Discovery*, Requirement*);

    /// A host's view of a loaded library.
    struct Exports {
#define D4R_MEMBER(name, unused) Direct3D::name* name = nullptr;  // NOLINT(bugprone-macro-parentheses)
        D4R_NGX_D3D_EXPORTS(D4R_MEMBER, )
#undef D4R_MEMBER

        /// `find` turns a symbol's name into its address. Returns the first name not found, or null.
        template <typename Find>
        const char* load(const Find& find) {
#define D4R_LOAD(name, unused)                                                                    \
    {                                                                                             \
        const char* symbol = Version == 11 ? "NVSDK_NGX_D3D11_" #name : "NVSDK_NGX_D3D12_" #name; \
        (name) = reinterpret_cast<decltype(name)>(find(symbol));                                  \
        if (!(name)) return symbol;                                                               \
    }
            D4R_NGX_D3D_EXPORTS(D4R_LOAD, )
#undef D4R_LOAD
            return nullptr;
        }
    };
};

using D3D11 = Direct3D<11, ID3D11Device, ID3D11DeviceContext>;
using D3D12 = Direct3D<12, ID3D12Device, ID3D12GraphicsCommandList>;

}  // namespace d4r::ngx
