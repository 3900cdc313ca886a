#pragma once

#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

/// Puts a call of a format 1 capture into today's terms. `result` is the word that stands where `refused` now does.
void migrate_format1(Call& call, uint32_t result);

}  // namespace d4r::runtime::capture
