#pragma once

#include "ngx/d3d.hpp"

namespace d4r::ngx::d3d {

/// An adapter is supported if it is DXVK's, which both translation layers use, and the engine can use its GPU.
Result get_feature_requirements(IDXGIAdapter* adapter, const Discovery* discovery, Requirement* requirement);

}  // namespace d4r::ngx::d3d
