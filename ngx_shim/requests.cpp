#include "ngx_shim/requests.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "engine/checks.hpp"
#include "engine/base/formats.hpp"
#include "ngx_shim/failure.hpp"

namespace d4r::ngx {
namespace {

using Role = ImageSource::Role;

uint32_t read_or_zero(const Parameters& parameters, const char* key) {
    return parameters.get<uint32_t>(key).value_or(0);
}

uint32_t read_preset_hint(const Parameters& parameters) {
    // In the order of Quality.
    constexpr std::array keys{key::hint_performance,       key::hint_balanced,      key::hint_quality,
                              key::hint_ultra_performance, key::hint_ultra_quality, key::hint_dlaa};
    const uint32_t quality = read_or_zero(parameters, key::quality);
    return quality < keys.size() ? read_or_zero(parameters, keys[quality]) : 0;
}

float read_finite_or_zero(const Parameters& parameters, const char* key) {
    const float value = parameters.get<float>(key).value_or(0);
    return std::isfinite(value) ? value : 0;
}

/// Games leave the factors that they do not use at zero.
float read_factor(const Parameters& parameters, const char* key) {
    const float value = read_finite_or_zero(parameters, key);
    return value != 0 ? value : 1;
}

/// Beyond these bounds a factor is uninitialised memory, and would take the stages' products out of a float's range.
float read_exposure_factor(const Parameters& parameters, const char* key) {
    const float value = read_finite_or_zero(parameters, key);
    return value > 1e-12F && value < 1e12F ? value : 1;
}

int32_t read_coordinate(const Parameters& parameters, const char* key) {
    const auto value = static_cast<int32_t>(read_or_zero(parameters, key));
    if (value < 0) throw Failure(Result::invalid_parameter, std::string(key) + " lies outside the image");
    return value;
}

VkOffset2D read_origin(const Parameters& parameters, key::Pair keys) {
    return {read_coordinate(parameters, keys.x), read_coordinate(parameters, keys.y)};
}

template <typename Choice, size_t count>
Choice read_choice(const Parameters& parameters, const char* key, const Choice (&choices)[count]) {
    const uint32_t number = read_or_zero(parameters, key);
    const Choice* choice = std::ranges::find(choices, Choice{number});
    if (choice != std::end(choices)) return *choice;
    throw Failure(Result::unsupported_parameter,
                  std::string(key) + " " + std::to_string(number) + " is unknown to this version of d4r");
}

void check_render_size(VkExtent2D render, VkExtent2D output) {
    if (render.width > 0 && render.height > 0 && render.width <= output.width && render.height <= output.height) return;
    throw Failure(Result::invalid_parameter,
                  "the render size " + to_text(render) + " is not between 1x1 and the output size " + to_text(output));
}

VkExtent2D read_frame_size(const Parameters& parameters, const CreateRequest& feature) {
    VkExtent2D render{read_or_zero(parameters, key::render_size.x), read_or_zero(parameters, key::render_size.y)};
    if (render.width == 0 || render.height == 0) render = feature.render;
    check_render_size(render, feature.output);
    return render;
}

struct ImageReader {
    const Parameters& parameters;
    ImageSource& images;
    Warnings* warnings;

    [[nodiscard]] engine::ImageRegion required(const char* key, Role role, VkOffset2D origin) const {
        const void* resource = parameters.get_pointer<const void*>(key);
        if (!resource) throw Failure(Result::missing_input, std::string("the ") + key + " image is not set");
        engine::ImageRegion region = images.image(resource, role, key);
        region.origin = origin;
        return region;
    }

    /// Engines bind a placeholder, such as a black 1x1 texture, where they have nothing to give. Refusing the frame
    /// for that would cost the player the whole picture.
    [[nodiscard]] std::optional<engine::ImageRegion> optional(const char* key, Role role, std::optional<key::Pair> base,
                                                              VkExtent2D size) const {
        if (!parameters.get_pointer<const void*>(key)) return std::nullopt;
        std::string reason;
        try {
            const engine::ImageRegion region =
                required(key, role, base ? read_origin(parameters, *base) : VkOffset2D{});
            if (!engine::holds(region, size)) {
                reason = key + (" is " + to_text(region.extent)) + ", which does not cover the frame";
            } else if (engine::format_traits(region.format).channels == 0) {
                reason = key + std::string(" has no float or normalised format");
            } else {
                return region;
            }
        } catch (const Failure& failure) {
            if (failure.result() == Result::platform_error) throw;
            reason = failure.what();
        }
        if (warnings) warnings->push_back(reason + "; going on without it");
        return std::nullopt;
    }
};

}  // namespace

std::string to_text(VkExtent2D size) {
    return std::to_string(size.width) + "x" + std::to_string(size.height);
}

uint32_t read_required(const Parameters& parameters, const char* key) {
    if (const auto value = parameters.get<uint32_t>(key)) return *value;
    throw Failure(Result::invalid_parameter, std::string(key) + " is not set");
}

VkExtent2D read_output_size(const Parameters& parameters, key::Pair keys) {
    using engine::max_output_size, engine::min_output_size;
    const VkExtent2D size{read_required(parameters, keys.x), read_required(parameters, keys.y)};
    if (std::min(size.width, size.height) < min_output_size || std::max(size.width, size.height) > max_output_size) {
        throw Failure(Result::invalid_parameter, "the output size " + to_text(size) + " is not between " +
                                                     to_text({min_output_size, min_output_size}) + " and " +
                                                     to_text({max_output_size, max_output_size}));
    }
    return size;
}

CreateRequest read_create_request(const Parameters& parameters) {
    const CreateRequest request{
        .render = {read_required(parameters, key::size.x), read_required(parameters, key::size.y)},
        .output = read_output_size(parameters, key::out_size),
        .flags = read_or_zero(parameters, key::create_flags),
        .output_subrects = read_or_zero(parameters, key::enable_output_subrects) != 0,
        .device_features = read_or_zero(parameters, key::device_features),
        .preset_hint = read_preset_hint(parameters),
        .preset = read_choice(parameters, key::preset, all_presets),
        .backend = read_choice(parameters, key::backend, all_backends),
    };
    check_render_size(request.render, request.output);
    return request;
}

engine::Frame read_frame(const Parameters& parameters, const CreateRequest& feature, ImageSource& images,
                         Warnings* warnings) {
    engine::Frame frame;
    frame.render = read_frame_size(parameters, feature);
    frame.jitter = {read_finite_or_zero(parameters, key::jitter.x), read_finite_or_zero(parameters, key::jitter.y)};
    frame.motion_scale = {read_factor(parameters, key::motion_scale.x), read_factor(parameters, key::motion_scale.y)};
    frame.pre_exposure = read_exposure_factor(parameters, key::pre_exposure);
    frame.exposure_scale = read_exposure_factor(parameters, key::exposure_scale);
    frame.reset = read_or_zero(parameters, key::reset) != 0;
    if (auto* pool = parameters.get_pointer<VkQueryPool>(key::timestamp_pool)) {
        frame.timestamps = {pool, read_or_zero(parameters, key::timestamp_first)};
    }

    const ImageReader reader{parameters, images, warnings};
    frame.colour = reader.required(key::colour, Role::colour, read_origin(parameters, key::colour_base));
    frame.depth = reader.required(key::depth, Role::depth, read_origin(parameters, key::depth_base));
    frame.motion = reader.required(key::motion, Role::motion, read_origin(parameters, key::motion_base));
    frame.exposure = reader.optional(key::exposure, Role::exposure, std::nullopt, {1, 1});
    frame.bias_current = reader.optional(key::bias_current, Role::bias_current, key::bias_current_base, frame.render);
    frame.output = reader.required(key::output, Role::output,
                                   feature.output_subrects ? read_origin(parameters, key::output_base) : VkOffset2D{});
    return frame;
}

}  // namespace d4r::ngx
