// Turns a checked frame into the push constants of the stages.
#pragma once

#include "engine/engine.hpp"
#include "engine/stages/interface.hpp"

namespace d4r::engine {

/// What a frame's constants need to know of the one before. Zeros stand for a first frame.
struct FramePlace {
    glsl::vec2 jitter{};  ///< in output pixels, which stay the same when the render size changes
    glsl::ivec2 output_size{};
};

[[nodiscard]] FramePlace place_of(const UpscalerDesc& desc, const Frame& frame);

[[nodiscard]] glsl::StageConstants stage_constants(const UpscalerDesc& desc, const Frame& frame, FramePlace previous);

/// `previous_frame` is the number of the feature's frame before this one, or 0.
[[nodiscard]] glsl::ExposureConstants exposure_constants(const UpscalerDesc& desc, const Frame& frame,
                                                         uint32_t previous_frame);

}  // namespace d4r::engine
