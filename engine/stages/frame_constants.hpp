// Turns a checked frame into the push constants of the stages.
#pragma once

#include "engine/engine.hpp"
#include "engine/stages/interface.hpp"

namespace d4r::engine {

/// The frame's jitter in output pixels, which stay the same when the render size changes.
[[nodiscard]] glsl::vec2 output_jitter(const UpscalerDesc& desc, const Frame& frame);

/// `previous_jitter` is output_jitter() of the frame before.
[[nodiscard]] glsl::StageConstants stage_constants(const UpscalerDesc& desc, const Frame& frame,
                                                   glsl::vec2 previous_jitter);

/// `previous_frame` is the number of the feature's frame before this one, or 0.
[[nodiscard]] glsl::ExposureConstants exposure_constants(const UpscalerDesc& desc, const Frame& frame,
                                                         uint32_t previous_frame);

}  // namespace d4r::engine
