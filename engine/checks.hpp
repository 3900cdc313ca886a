// The engine's preconditions. Each check throws an Error that names the bad argument.
#pragma once

#include "engine/base/context.hpp"

namespace d4r::engine {

/// As in "1920x1080".
[[nodiscard]] std::string text(VkExtent2D size);

/// Whether `size` pixels from the region's origin lie inside its image.
[[nodiscard]] bool holds(const ImageRegion& image, VkExtent2D size);

void check_output_size(VkExtent2D output);
void check_render_size(VkExtent2D render, VkExtent2D output);
void check_size(const char* name, const ImageRegion& image, VkExtent2D size);
void check_desc(const vk::Context& context, const UpscalerDesc& desc);
void check_frame(const vk::Context& context, const UpscalerDesc& desc, const Frame& frame);
void check_mask_frame(const vk::Context& context, const MaskFrame& frame);

}  // namespace d4r::engine
