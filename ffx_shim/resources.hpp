// A described resource as the runtime's plain one.
#pragma once

#include "ffx/api.hpp"
#include "interop/device.hpp"

namespace d4r::ffx {

/// Nothing for a null handle. Throws for one that is no 2D texture, or is in an unknown state.
[[nodiscard]] std::optional<interop::Resource> read_resource(interop::Api api, const Resource& given, const char* name);

}  // namespace d4r::ffx
