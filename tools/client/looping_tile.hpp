// Input for timing: a small animation that repeats in space and in time, so that it is quick to make at any size and
// its motion vectors stay true when its frames are played round and round.
#pragma once

#include <cstdint>

#include "tools/client/abi.hpp"

namespace d4r::client {

inline constexpr uint32_t looping_tile_frames = 8;

/// Textured discs circle over a textured, shearing background: HDR, with inverted depth. `index` wraps round.
[[nodiscard]] Frame render_looping_tile(uint32_t index);

/// Input textures that are filled with copies of one frame of the tile.
class TiledInputs {
public:
    TiledInputs(Device& device, Size size, uint32_t index);

    /// The frame with these inputs, their size and their jitter.
    [[nodiscard]] FrameDesc fill(FrameDesc frame) const;

private:
    std::unique_ptr<Texture> colour_, depth_, motion_;
    Jitter jitter_;
};

}  // namespace d4r::client
