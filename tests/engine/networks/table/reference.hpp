// The layers of a table in plain loops, straight from docs/formats.md.
#pragma once

#include "engine/models/model.hpp"

namespace d4r::test {

struct Grid {
    int width = 1;
    int height = 1;
    int channels = 0;
    std::vector<float> values;  ///< [y][x][channel]
};

/// What the head reads. Like the GPU, it stores each convolution's result as f16.
[[nodiscard]] Grid run_table(const engine::Model& model, const Grid& tokens, const std::array<float, 4>& conditions);

}  // namespace d4r::test
