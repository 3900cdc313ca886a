// The input sizes of XeSS's quality settings.
#pragma once

#include "runtime/runtime.hpp"
#include "xess/api.hpp"

namespace d4r::xess {

/// The ratios are those before XeSS 1.3 if `is_legacy`, or if the library that we replaced was that old: such a game
/// may have them built in. Throws for an unknown quality or an empty output, but any size may be asked about.
[[nodiscard]] runtime::RenderSizes render_sizes(VkExtent2D output, Quality quality, bool is_legacy);

}  // namespace d4r::xess
