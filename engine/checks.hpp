// The engine's preconditions. Each check throws an Error that names the bad argument.
#pragma once

#include "engine/vk/context.hpp"

namespace d4r::engine {

void check_desc(const vk::Context& context, const UpscalerDesc& desc);
void check_frame(const vk::Context& context, const UpscalerDesc& desc, const Frame& frame);

}  // namespace d4r::engine
