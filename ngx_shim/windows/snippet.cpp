// What nvngx_dlss.dll has beyond the core. snippet.def picks its other exports from the core's.
#include <algorithm>

#include "ngx_shim/capabilities.hpp"
#include "ngx_shim/failure.hpp"
#include "ngx_shim/snippet_version.h"

using namespace d4r::ngx;

D4R_EXPORT Result populate_parameters(Parameters* parameters) {
    return guarded("PopulateParameters_Impl",
                   [&] { write_capabilities(*required(parameters, "the parameter object")); });
}

D4R_EXPORT uint32_t NVSDK_NGX_GetSnippetVersion() {
    return D4R_SNIPPET_MAJOR << 16 | D4R_SNIPPET_MINOR << 8;
}

// These four are the least that the snippet needs of its core, application, driver and GPU.
D4R_EXPORT uint32_t NVSDK_NGX_GetAPIVersion() {
    return oldest_api_version;
}

D4R_EXPORT uint32_t NVSDK_NGX_GetApplicationId() {
    return 0;
}

D4R_EXPORT uint32_t NVSDK_NGX_GetDriverVersion() {
    return 0;
}

D4R_EXPORT uint32_t NVSDK_NGX_GetGPUArchitecture() {
    return 0;
}

/// The same as a major and a minor number, of which `parts` has room for `capacity`.
D4R_EXPORT Result NVSDK_NGX_GetDriverVersionEx(uint32_t* parts, uint32_t capacity, uint32_t* count) {
    constexpr uint32_t part_count = 2;
    return guarded("GetDriverVersionEx", [&] {
        if (!parts) required(count, "the output argument");
        if (count) *count = part_count;
        if (parts) std::fill_n(parts, std::min(capacity, part_count), 0);
    });
}

/// The callback's signature is not published, so it is never called.
D4R_EXPORT Result NVSDK_NGX_SetInfoCallback(void* /*callback*/) {
    return Result::success;
}
