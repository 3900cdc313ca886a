// What the commands tell the user while they work, all on stderr.
#pragma once

#include "tools/client/game.hpp"
#include "tools/client/progress.hpp"

namespace d4r::cli {

/// One line: device, preset, backend and sizes.
void announce(const client::Host& host, const client::Game& game, const client::FeatureDesc& desc);

using client::Progress;

}  // namespace d4r::cli
