// The transformer in plain loops, and random weights for it. Free of Catch2, so tools can use it.
#pragma once

#include "tools/reference/unet.hpp"

namespace d4r::test {

/// The 1x1 convolution of this name.
[[nodiscard]] Tensor apply(const engine::Model& model, std::string_view name, const Tensor& input);

/// The block whose layers' names begin with `name`.
[[nodiscard]] Tensor run_block(const engine::Model& model, std::string_view name, uint32_t shift, const Tensor& input);

/// Each 2x2 patch as one token of four times the channels.
[[nodiscard]] Tensor gather_patches(const Tensor& input);
/// The reverse, plus the skip.
[[nodiscard]] Tensor spread_patches(const Tensor& patches, const Tensor& skip);
[[nodiscard]] Tensor concatenate(const Tensor& first, const Tensor& second);

/// Every layer of preset M, with gains and position biases far from their defaults.
[[nodiscard]] engine::Model random_transformer(std::mt19937& random);

}  // namespace d4r::test
