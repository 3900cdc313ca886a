// A scene that is quick to draw at any size: a ball that crosses a drifting wall.
#pragma once

#include "tools/client/abi.hpp"

namespace d4r::client {

struct BallScene {
    Size output{48, 32};
    float speed = 1;   ///< 0 for a still scene, and negative for another view
    float detail = 1;  ///< at 1, the wall is finer than half the output size can show

    /// RGBA from 0 to 1, with the render size, depth and motion that `desc` states. The mask is strong in one corner.
    [[nodiscard]] Frame shoot(int frame, const FeatureDesc& desc) const;
    /// The RGBA that an upscaler should show.
    [[nodiscard]] Image truth(int frame) const;
};

}  // namespace d4r::client
