#include "engine/stages/frame_constants.hpp"

#include "engine/base/context.hpp"
#include "engine/base/formats.hpp"

#include <algorithm>
#include <cmath>

namespace d4r::engine {
namespace {

glsl::ivec2 pair(VkExtent2D size) {
    return {static_cast<int32_t>(size.width), static_cast<int32_t>(size.height)};
}

glsl::ivec2 origin(const std::optional<ImageRegion>& image) {
    return image ? glsl::ivec2{image->origin.x, image->origin.y} : glsl::ivec2{};
}

uint32_t flags(const UpscalerDesc& desc, const Frame& frame) {
    const auto flag = [](bool on, uint32_t bit) { return on ? bit : 0; };
    return flag(desc.hdr, glsl::FLAG_HDR) |
           flag(format_traits(frame.output.format).largest > 1, glsl::FLAG_WIDE_OUTPUT) |
           flag(format_traits(frame.colour.format).srgb, glsl::FLAG_SRGB_COLOUR) |
           flag(desc.depth_inverted, glsl::FLAG_DEPTH_INVERTED) |
           flag(!desc.motion_at_render_size, glsl::FLAG_OUTPUT_SIZE_MOTION) |
           flag(frame.bias_current.has_value(), glsl::FLAG_MASK) | flag(!frame.depth, glsl::FLAG_NO_DEPTH) |
           flag(frame.exposure && !desc.auto_exposure, glsl::FLAG_GIVEN_EXPOSURE) | flag(frame.reset, glsl::FLAG_RESET);
}

}  // namespace

FramePlace place_of(const UpscalerDesc& desc, const Frame& frame) {
    const VkExtent2D output = frame.output_within(desc.output);
    return {{frame.jitter[0] * static_cast<float>(output.width) / static_cast<float>(frame.render.width),
             frame.jitter[1] * static_cast<float>(output.height) / static_cast<float>(frame.render.height)},
            pair(output)};
}

glsl::StageConstants stage_constants(const UpscalerDesc& desc, const Frame& frame, FramePlace previous) {
    const FramePlace now = place_of(desc, frame);
    if (previous.output_size[0] == 0) previous.output_size = now.output_size;
    const auto mask_cut = static_cast<uint32_t>(std::lround(255 * (1 - frame.mask_limit)));
    glsl::StageConstants constants{
        .jitter = frame.jitter,
        .render_size = pair(frame.render),
        .output_size = now.output_size,
        .colour_origin = origin(frame.colour),
        .depth_origin = origin(frame.depth),
        .motion_origin = origin(frame.motion),
        .mask_origin = origin(frame.bias_current),
        .output_origin = origin(frame.output),
        .flags = flags(desc, frame) | (previous.output_size != now.output_size ? glsl::FLAG_RESIZED : 0) |
                 mask_cut << glsl::MASK_CUT_BIT,
        .typed_output = static_cast<uint32_t>(std::ranges::find(typed_output_formats, frame.output.format) -
                                              typed_output_formats.begin()),
        .output_limit = format_traits(frame.output.format).largest};
    for (size_t axis = 0; axis < 2; ++axis) {
        const auto render = static_cast<float>(constants.render_size[axis]);
        const auto output = static_cast<float>(constants.output_size[axis]);
        const int32_t stored = pair(desc.output)[axis];
        const float stretch = static_cast<float>(previous.output_size[axis]) / output;
        constants.step[axis] = render / output;
        constants.ratio[axis] = output / render;
        constants.pixel_uv[axis] = stretch / static_cast<float>(stored);
        constants.guide_uv[axis] = 0.5F * stretch / static_cast<float>(vk::divide_up(stored, 2));
        constants.motion_scale[axis] =
            frame.motion_scale[axis] * (desc.motion_at_render_size ? constants.ratio[axis] : 1);
        // Jitter shifts the picture, so a jittered vector holds the previous shift less this one.
        constants.motion_bias[axis] = desc.motion_jittered ? now.jitter[axis] - previous.jitter[axis] / stretch : 0;
    }
    return constants;
}

glsl::ExposureConstants exposure_constants(const UpscalerDesc& desc, const Frame& frame, uint32_t previous_frame) {
    return {.render_size = pair(frame.render),
            .colour_origin = origin(frame.colour),
            .exposure_origin = origin(frame.exposure),
            .flags = flags(desc, frame) | (previous_frame == 0 ? glsl::FLAG_RESET : 0),
            .previous_frame = previous_frame,
            .pre_exposure = frame.pre_exposure,
            .exposure_scale = frame.exposure_scale,
            .fixed_exposure = desc.auto_exposure ? 0 : frame.fixed_exposure};
}

}  // namespace d4r::engine
