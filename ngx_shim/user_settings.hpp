// What the player has set, which goes before what the game asks for.
#pragma once

#include "ngx/extension.hpp"

namespace d4r::ngx {

/// D4R_PRESET, in either case. A value that names no preset gets a warning and counts as unset. Hold no lock.
[[nodiscard]] Preset user_preset();

}  // namespace d4r::ngx
