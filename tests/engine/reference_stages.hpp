// The input stage and the reconstruction in plain loops, for frames with an exposure of their own, inverted depth,
// motion at the render size and origins of 0.
#pragma once

#include "tests/engine/frames.hpp"
#include "tools/reference/unet.hpp"

namespace d4r::test {

/// What a frame leaves for the next.
struct Remembered {
    Image history, guide, state;
};

struct Embedded {
    Tensor tokens;
    Image guide;
};

[[nodiscard]] Embedded reference_input_stage(const engine::Model& model, const Inputs& inputs, bool hdr,
                                             const Remembered& old, VkExtent2D tokens);

struct Reconstructed {
    Image history, shown, state;
};

[[nodiscard]] Reconstructed reference_reconstruction(const engine::Model& model, const Inputs& inputs, bool hdr,
                                                     const Image& old_history, const Image& guide,
                                                     const TrunkResult& trunk);

}  // namespace d4r::test
