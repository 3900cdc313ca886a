// The constants and structures of the stage shaders, from the file that the shaders include.
#pragma once

#include <array>
#include <cstdint>

namespace d4r::engine::glsl {

using uint = uint32_t;
using vec2 = std::array<float, 2>;
using ivec2 = std::array<int32_t, 2>;

#include "shaders/stages/interface.h"

static_assert(sizeof(StageConstants) <= 128, "the most push constants that every device takes");

}  // namespace d4r::engine::glsl
