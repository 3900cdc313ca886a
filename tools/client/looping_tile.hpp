// Input for timing: a small animation that repeats in space and in time, so that it is quick to make at any size and
// its motion vectors stay true when its frames are played round and round.
#pragma once

#include <cstdint>

#include "tools/client/frame.hpp"
#include "tools/client/game.hpp"

namespace d4r::client {

inline constexpr uint32_t looping_tile_frames = 8;

/// Textured discs circle over a textured, shearing background: HDR, with inverted depth. `index` wraps round.
[[nodiscard]] Frame render_looping_tile(uint32_t index);

/// Fills the targets with copies of the tile.
void upload_tiled(const RenderTargets& targets, const Frame& tile);

}  // namespace d4r::client
