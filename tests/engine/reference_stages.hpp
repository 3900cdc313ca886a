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
    Tensor features, tokens;
    Image guide;
};

[[nodiscard]] Embedded reference_input_stage(const engine::Model& model, const Inputs& inputs, bool hdr,
                                             const Remembered& old, VkExtent2D tokens);

struct Reconstructed {
    Image history, shown, state;
};

/// For each token, the fine controls of its quads: with a second look at the U-Net's, or from the transformer's tokens.
[[nodiscard]] Tensor reference_controls(const engine::Model& model, const Inputs& inputs, bool hdr,
                                        const Image& old_history, const Image& guide, const TrunkResult& trunk);
[[nodiscard]] Tensor reference_controls(const engine::Model& model, const Tensor& tokens, const Tensor& features);

[[nodiscard]] Reconstructed reference_reconstruction(const Inputs& inputs, bool hdr, const Image& old_history,
                                                     const Image& guide, const Tensor& fine_controls);

}  // namespace d4r::test
