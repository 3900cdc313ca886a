// Tilings that are set by hand for the shapes of preset lite, from the timings of tools/tune.
#pragma once

#include "engine/networks/table/tiling.hpp"

namespace d4r::engine {

/// Empty if there are none for these layers on this GPU.
[[nodiscard]] std::vector<ChainTiling> known_tilings(const LayerGraph& graph, const LayerTarget& target);

}  // namespace d4r::engine
