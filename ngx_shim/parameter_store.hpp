// The parameter objects that the library hands out. Hosts may pass objects of their own, so nothing else downcasts.
#pragma once

#include "ngx/parameters.hpp"

namespace d4r::ngx {

[[nodiscard]] Parameters* allocate_parameters();

/// Throws unless `parameters` came from allocate_parameters and is still alive.
void destroy_parameters(Parameters* parameters);

/// The one object that the library keeps for hosts of the oldest SDKs.
[[nodiscard]] Parameters& shared_parameters();

}  // namespace d4r::ngx
