// What the test game draws: a ball that crosses a drifting wall, with detail finer than the render size can show.
#pragma once

#include "tools/client/frame.hpp"

namespace d4r::games {

/// One frame, as a game hands it over.
struct Shot {
    client::Image colour;    ///< RGBA, from 0 to 1
    client::Image depth;     ///< near is 1 if the flags say so
    client::Image motion;    ///< in pixels of its own image, as the flags say
    client::Image mask;      ///< strong in one corner, and 0 elsewhere
    client::Image exposure;  ///< one texel
    client::Jitter jitter{};
};

struct Scene {
    client::Size output{48, 32};
    float speed = 1;  ///< 0 for a still scene, and negative for another view

    /// `flags` are ngx::create_flag bits.
    [[nodiscard]] Shot shoot(int frame, client::Size render, uint32_t flags) const;
    /// The RGBA that an upscaler should show.
    [[nodiscard]] client::Image truth(int frame) const;
};

}  // namespace d4r::games
