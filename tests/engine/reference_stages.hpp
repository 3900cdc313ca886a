// The input stage and the reconstruction in plain loops, for frames with an exposure of their own, inverted depth,
// motion at the render size and origins of 0.
#pragma once

#include "tests/engine/game.hpp"
#include "tools/reference/unet.hpp"

namespace d4r::test {

/// What a frame leaves for the next.
struct Remembered {
    Picture history, guide, state;
};

struct Embedded {
    Tensor tokens;
    Picture guide;
};

[[nodiscard]] Embedded reference_input_stage(const engine::Model& model, const Inputs& inputs, bool hdr,
                                             const Remembered& old, VkExtent2D tokens);

struct Reconstructed {
    Picture history, state;
};

[[nodiscard]] Reconstructed reference_reconstruction(const engine::Model& model, const Inputs& inputs, bool hdr,
                                                     const Picture& old_history, const Picture& guide,
                                                     const TrunkResult& trunk);

}  // namespace d4r::test
