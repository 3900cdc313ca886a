// The constants and structures of the layers' shaders, from the file that the shaders include.
#pragma once

#include "engine/base/tiling.hpp"
#include "engine/stages/interface.hpp"

namespace d4r::engine::glsl {

#include "shaders/networks/table/interface.h"

static_assert(sizeof(Step) == 20 * sizeof(uint) && sizeof(Chain) == 73 * sizeof(uint), "see constants.glsl");

}  // namespace d4r::engine::glsl
