// What the library tells a host about itself, the same on every graphics API.
#pragma once

#include "ngx/parameters.hpp"

namespace d4r::ngx {

/// Availability, and the callbacks for optimal settings and statistics.
void write_capabilities(Parameters& parameters);

/// Throws for every feature but super resolution.
void require_supported(Feature feature);

/// Fills `requirement` with "supported", or marks it and throws for a feature that we lack.
void write_requirement(const Discovery* discovery, Requirement* requirement);

}  // namespace d4r::ngx
