// Layer tables with random weights, and their files.
#pragma once

#include "engine/models/model.hpp"

#include <random>

namespace d4r::test {

/// Gives each row random weights that keep its result near the size of its source.
[[nodiscard]] engine::Model with_weights(std::vector<engine::Layer> rows, std::mt19937& random);

/// `embed`, these rows, and a `head` that reads the last of them.
[[nodiscard]] engine::Model layer_table(std::vector<engine::Layer> rows, std::mt19937& random);

/// A valid table of about this many rows, with any kinds, shapes and links.
[[nodiscard]] engine::Model random_table(uint32_t rows, std::mt19937& random);

/// In format 2, with f16 weights.
[[nodiscard]] std::vector<std::byte> file_of(const engine::Model& model);

}  // namespace d4r::test
