// The game's own library, which `d4r install` keeps beside ours, and which does all that d4r does not.
#pragma once

#include "ffx/api.hpp"

namespace d4r::ffx {

/// Loaded at the first call, and never unloaded. Null if there is none. Hold no lock across its functions: they call
/// ours.
[[nodiscard]] const Exports* original() noexcept;

}  // namespace d4r::ffx
