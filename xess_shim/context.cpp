#include "xess_shim/context.hpp"

#include "runtime/log.hpp"
#include "xess_shim/ratios.hpp"

namespace d4r::xess {
namespace {

using engine::Fault;
using interop::Role;

Result result_of(Fault fault) {
    switch (fault) {
    case Fault::unsupported_device: return Result::unsupported_device;
    case Fault::unavailable_backend: return Result::unsupported;
    case Fault::unknown_device: return Result::uninitialised;
    case Fault::unknown_feature: return Result::invalid_context;
    case Fault::out_of_memory: return Result::out_of_memory;
    case Fault::device_lost:
    case Fault::platform: return Result::device;
    default: return Result::invalid_argument;
    }
}

const char* name_of(Result result) {
    switch (result) {
    case Result::unsupported_device: return "UnsupportedDevice";
    case Result::uninitialised: return "Uninitialized";
    case Result::invalid_argument: return "InvalidArgument";
    case Result::out_of_memory: return "DeviceOutOfMemory";
    case Result::device: return "Device";
    case Result::not_implemented: return "NotImplemented";
    case Result::invalid_context: return "InvalidContext";
    case Result::unsupported: return "Unsupported";
    default: return "Unknown";
    }
}

uint32_t plain_flags(uint32_t flags) {
    const auto bit = [&](uint32_t given, uint32_t plain) { return (flags & given) != 0 ? plain : 0; };
    constexpr uint32_t inverted = runtime::flag::hdr | runtime::flag::motion_at_render_size;
    return inverted ^ (bit(flag::ldr, runtime::flag::hdr) |
                       bit(flag::motion_at_output_size, runtime::flag::motion_at_render_size) |
                       bit(flag::motion_jittered, runtime::flag::motion_jittered) |
                       bit(flag::depth_inverted, runtime::flag::depth_inverted) |
                       bit(flag::auto_exposure, runtime::flag::auto_exposure));
}

}  // namespace

constexpr runtime::Codes<Result> codes{result_of, name_of, Result::unknown, Result::unknown, Result::not_implemented};

void deliver_log(const Listener* listener) noexcept {
    runtime::log::deliver([&](const runtime::log::Line& line) {
        const int32_t level = static_cast<int32_t>(line.level) - static_cast<int32_t>(runtime::Verbosity::debug);
        const LogCallback callback = listener ? listener->callback.load() : nullptr;
        if (callback && level >= listener->level) callback(line.text.c_str(), level);
    });
}

Result refuse_diagnostics(const char* call, Handle handle, void** data) noexcept {
    return serve(call, handle, [&](Context&) {
        if (data) *data = nullptr;
        throw Failure(Result::not_implemented, "d4r has its own captures and timings in place of this");
    });
}

Context& Context::of(runtime::Api wanted) {
    if (api != wanted) throw Failure(Result::invalid_context, "this context belongs to another graphics API");
    return *this;
}

void Context::initialise(const WideInit& given) {
    const auto [output, quality, flags] = given.init;
    const VkExtent2D render = render_sizes(output, quality, has_legacy_ratios).optimal;
    // A change of quality alone keeps the feature, whose preset follows the frames.
    const bool serves = init_ && init_->init.output.width == output.width &&
                        init_->init.output.height == output.height &&
                        plain_flags(init_->init.flags) == plain_flags(flags);
    if (!serves)
        upscaler.create({.render = render, .output = output, .flags = plain_flags(flags), .is_render_a_guess = true});
    init_ = given;
    is_reset_due_ = serves;
    has_built = false;
}

const WideInit& Context::init() const {
    if (!init_) throw Failure(Result::uninitialised, "this context has not been initialised");
    return *init_;
}

void Context::execute(void* commands, const Values& values, const Resources& resources) {
    const Init& made = init().init;
    const auto has = [&](uint32_t bit) { return (made.flags & bit) != 0; };
    interop::Frame frame;
    frame.resources = resources;
    if (!has(flag::exposure_texture)) frame[Role::exposure].reset();
    if (!has(flag::mask)) frame[Role::bias_current].reset();
    if (!has(flag::motion_at_output_size) && !frame[Role::depth]) {
        throw Failure(Result::invalid_argument, "the depth image is null, which only high-resolution velocity allows");
    }
    if (values.render.width == 0 || values.render.height == 0)
        throw Failure(Result::invalid_argument, "the input size is 0");
    const auto place = [&](Role role, const char* name, VkOffset2D origin) {
        if (!frame[role]) return;
        frame[role]->name = name;
        frame[role]->origin = origin;
    };
    place(Role::colour, "the color texture", values.colour_base);
    place(Role::depth, "the depth texture", values.depth_base);
    place(Role::motion, "the velocity texture", values.motion_base);
    place(Role::output, "the output texture", values.output_base);
    place(Role::exposure, "the exposure texture", {});
    place(Role::bias_current, "the responsive mask", values.mask_base);

    const VkExtent2D grid = has(flag::motion_at_output_size) ? made.output : values.render;
    const std::array to_pixels =
        has(flag::motion_in_ndc) ? std::array{0.5F * grid.width, -0.5F * grid.height} : std::array{1.0F, 1.0F};
    for (size_t axis = 0; axis < 2; ++axis) {
        frame.jitter[axis] = values.jitter[axis] * jitter_scale[axis];
        frame.motion_scale[axis] = motion_scale[axis] * to_pixels[axis];
    }
    frame.render = values.render;
    frame.reset = values.reset != 0 || is_reset_due_;
    frame.fixed_exposure = values.exposure;
    frame.exposure_scale = exposure_multiplier;
    frame.mask_limit = mask_limit;
    upscaler.evaluate(commands, frame);
    is_reset_due_ = false;
}

}  // namespace d4r::xess
