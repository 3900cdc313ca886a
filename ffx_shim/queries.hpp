// What a host may ask about upscaling.
#pragma once

#include "ffx_shim/upscaler.hpp"

namespace d4r::ffx {

/// FSR 3.1.5. OptiScaler would take a 4 for FSR 4, and work around that one's habits.
inline constexpr uint64_t version_id = uint64_t{0xF5A5CA1E} << 32U | 3U << 22U | 1U << 12U | 5U;

/// `upscaler` is null for a question without a context. Results whose pointers are null are skipped.
void answer(Upscaler* upscaler, Header& question);

}  // namespace d4r::ffx
