#include "engine/checks.hpp"

#include "engine/base/formats.hpp"

#include <algorithm>
#include <cmath>

namespace d4r::engine {
namespace {

// Far beyond the half pixel that is asked for, and small enough to leave positions their precision.
constexpr float max_jitter = 64;

[[noreturn]] void refuse(const std::string& reason) {
    throw Error(Fault::invalid_argument, reason);
}

void check_region(const char* name, const ImageRegion& image, VkExtent2D size) {
    if (image.view == VK_NULL_HANDLE) {
        refuse(std::string("the ") + name + " image has no view");
    }
    check_size(name, image, size);
}

void check_input(const char* name, const ImageRegion& image, VkExtent2D size, uint32_t channels) {
    check_region(name, image, size);
    if (format_traits(image.format).channels < channels) {
        throw Error(Fault::unsupported_input_format, std::string("the ") + name + " image has VkFormat " +
                                                         std::to_string(image.format) +
                                                         ", but needs a float or normalised format of " +
                                                         std::to_string(channels) + " or more channels");
    }
}

/// `typed` are the formats that the kernel can name, as it must before Vulkan 1.3.
void check_written(const vk::Context& context, const char* name, const ImageRegion& image, VkExtent2D size,
                   uint32_t channels, std::span<const VkFormat> typed) {
    check_region(name, image, size);
    const auto refuse_format = [&](const char* reason) {
        throw Error(Fault::unsupported_output_format, std::string("the ") + name + " image has VkFormat " +
                                                          std::to_string(image.format) + ", which " + reason);
    };
    const FormatTraits traits = format_traits(image.format);
    if (traits.channels < channels || traits.srgb) {
        refuse_format("is not a float or normalised colour format without sRGB encoding");
    }
    const VkFormatFeatureFlags2 features = context.format_features(image.format);
    if ((features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) == 0 ||
        (context.has_format_features2() && (features & VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT) == 0)) {
        refuse_format("this GPU cannot write from a shader");
    }
    if (!context.has_format_features2() && std::ranges::count(typed, image.format) == 0) {
        refuse_format("can be written only if the application uses Vulkan 1.3");
    }
}

bool overlap(const ImageRegion& a, VkExtent2D a_size, const ImageRegion& b, VkExtent2D b_size) {
    return a.view == b.view && a.origin.x < b.origin.x + int64_t{b_size.width} &&
           b.origin.x < a.origin.x + int64_t{a_size.width} && a.origin.y < b.origin.y + int64_t{b_size.height} &&
           b.origin.y < a.origin.y + int64_t{a_size.height};
}

void check_values(const Frame& frame) {
    if (!std::ranges::all_of(frame.jitter, [](float offset) { return std::abs(offset) <= max_jitter; })) {
        refuse("the jitter is not finite, or is more than 64 pixels");
    }
    if (!std::ranges::all_of(frame.motion_scale, [](float scale) { return std::isfinite(scale); })) {
        refuse("the motion vector scale is not finite");
    }
    if (!std::isnormal(frame.pre_exposure) || frame.pre_exposure < 0) {
        refuse("the pre-exposure is not a positive, finite number");
    }
    if (!std::isnormal(frame.exposure_scale) || frame.exposure_scale < 0) {
        refuse("the exposure scale is not a positive, finite number");
    }
}

}  // namespace

std::string text(VkExtent2D size) {
    return std::to_string(size.width) + "x" + std::to_string(size.height);
}

bool holds(const ImageRegion& image, VkExtent2D size) {
    return image.origin.x >= 0 && image.origin.y >= 0 && int64_t{image.origin.x} + size.width <= image.extent.width &&
           int64_t{image.origin.y} + size.height <= image.extent.height;
}

void check_size(const char* name, const ImageRegion& image, VkExtent2D size) {
    if (!holds(image, size)) {
        refuse(std::string("the ") + name + " image is " + text(image.extent) + ", which does not hold " + text(size) +
               " pixels from (" + std::to_string(image.origin.x) + ", " + std::to_string(image.origin.y) + ")");
    }
}

void check_output_size(VkExtent2D output) {
    const auto [shorter, longer] = std::minmax(output.width, output.height);
    if (shorter < min_output_size || longer > max_output_size) {
        refuse("the output size " + text(output) + " is outside " + text({min_output_size, min_output_size}) + " to " +
               text({max_output_size, max_output_size}));
    }
}

void check_render_size(VkExtent2D render, VkExtent2D output) {
    if (render.width == 0 || render.height == 0 || render.width > output.width || render.height > output.height) {
        refuse("the render size " + text(render) + " is outside 1x1 to the output size " + text(output));
    }
}

void check_desc(const vk::Context& context, const UpscalerDesc& desc) {
    check_output_size(desc.output);
    if (std::max(desc.output.width, desc.output.height) > context.limits().maxImageDimension2D) {
        throw Error(Fault::unsupported_device, "the output size " + text(desc.output) + " is too large for this GPU");
    }
}

void check_frame(const vk::Context& context, const UpscalerDesc& desc, const Frame& frame) {
    const VkExtent2D output = frame.output_within(desc.output);
    if (output.width > desc.output.width || output.height > desc.output.height) {
        refuse("the output size " + text(output) + " is above the " + text(desc.output) +
               " that was given as its largest");
    }
    check_render_size(frame.render, output);
    check_values(frame);
    check_input("colour", frame.colour, frame.render, 3);
    if (frame.depth) {
        check_input("depth", *frame.depth, frame.render, 1);
    }
    if (!desc.motion_at_render_size && !holds(frame.motion, output) && holds(frame.motion, frame.render)) {
        refuse("the motion image is " + text(frame.motion.extent) +
               ", too small for the output-size vectors that the create flags promise: try MVLowRes = on in d4r.ini");
    }
    check_input("motion", frame.motion, desc.motion_at_render_size ? frame.render : output, 2);
    if (frame.exposure) {
        check_input("exposure", *frame.exposure, {1, 1}, 1);
    }
    if (frame.bias_current) {
        check_input("bias mask", *frame.bias_current, frame.render, 1);
    }
    check_written(context, "output", frame.output, output, 3, typed_output_formats);
    if (overlap(frame.colour, frame.render, frame.output, output)) {
        refuse("the colour and the output are the same pixels of one image");
    }
}

void check_mask_frame(const vk::Context& context, const MaskFrame& frame) {
    check_render_size(frame.size, {max_output_size, max_output_size});
    check_input("colour", frame.colour, frame.size, 3);
    check_input("opaque", frame.opaque, frame.size, 3);
    check_written(context, "mask", frame.mask, frame.size, 1, std::array{VK_FORMAT_R8_UNORM});
}

}  // namespace d4r::engine
