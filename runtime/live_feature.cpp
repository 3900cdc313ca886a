#include "runtime/live_feature.hpp"

#include <algorithm>
#include <cmath>

#include "engine/checks.hpp"
#include "runtime/capture/values.hpp"
#include "runtime/log.hpp"
#include "runtime/settings/text.hpp"

namespace d4r::runtime {
namespace {

using capture::Call;
using capture::Kind;

/// Games leave the numbers that they do not use at zero, or uninitialised.
interop::Frame with_defaults(interop::Frame frame, const Order& order) {
    if (frame.render.width == 0 || frame.render.height == 0) frame.render = order.render;
    frame.output_size = frame.output_within(order.output);
    for (float& offset : frame.jitter) offset = std::isfinite(offset) ? offset : 0;
    for (float& scale : frame.motion_scale) scale = std::isfinite(scale) && scale != 0 ? scale : 1;
    // Beyond these bounds a factor would take the stages' products out of a float's range.
    for (float* factor : {&frame.pre_exposure, &frame.exposure_scale}) {
        *factor = *factor > 1e-12F && *factor < 1e12F ? *factor : 1;
    }
    frame.sharpness = frame.sharpness > 0 ? std::min(frame.sharpness, 1.0F) : 0;
    frame.mask_limit = frame.mask_limit > 0 ? std::min(frame.mask_limit, 1.0F) : 0;
    return frame;
}

}  // namespace

LiveFeature::LiveFeature(uint32_t id, const Order& order, const Settings& settings, engine::Device& engine,
                         interop::Device& interop, capture::Recorder& recorder)
    : id_(id),
      order_(order),
      engine_(engine),
      interop_(interop),
      recorder_(recorder),
      upscaler_(engine, interop.vulkan(), order, settings) {}

void LiveFeature::capture_creation() noexcept {
    if (!order_.follows_player) return;
    recorder_.follow(current_settings()->capture);
    join_capture();
}

void LiveFeature::join_capture() noexcept {
    if (joined_capture_ == recorder_.capture_number()) return;
    recorder_.add([&] {
        // A replay starts from a new upscaler. A reset alone would keep some of the past, such as the last jitter.
        if (has_history_) upscaler_.restart();
        joined_capture_ = recorder_.capture_number();
        Order in_force = upscaler_.order();
        in_force.render = plan().render;
        in_force.preset = plan().preset;
        in_force.backend = plan().backend;
        Call call = capture::make_call(id_, order_, in_force);
        call.notes.emplace(capture::note::plan, plan().summary);
        if (const std::filesystem::path model = upscaler_.model_file(); !model.empty()) {
            call.notes.emplace(capture::note::model, settings::utf8(model.filename()));
        }
        return call;
    });
}

void LiveFeature::evaluate(void* commands, const interop::Frame& given) {
    const bool is_captured = order_.follows_player;
    if (is_captured) recorder_.begin_frame(current_settings()->capture);
    interop::Frame frame = with_defaults(given, order_);
    engine::check_render_size(frame.render, frame.output_size);

    const engine::Preset preset = plan().upscaler.preset;
    // The indicator shows times, which no replay could repeat.
    engine::Upscaler& upscaler = upscaler_.begin_frame(frame, /*hide_indicator=*/recorder_.is_recording());
    if (plan().upscaler.preset != preset) joined_capture_ = 0;
    if (is_captured) join_capture();

    interop_.collect(engine_);
    const std::unique_ptr<interop::Loan> loan = interop_.borrow(commands, frame, frame.output_size);
    for (const std::string& line : loan->warnings) log::warning(line);
    has_history_ = true;
    if (is_captured && recorder_.is_recording()) {
        frame.sharpness = upscaler.look().sharpness;
        frame.view = upscaler.look().view;
        recorder_.evaluate(capture::make_call(id_, given, frame),
                           {engine_, upscaler, plan().upscaler, loan->commands, loan->frame});
    } else {
        upscaler.evaluate(loan->commands, loan->frame);
    }
    loan->complete();
}

void LiveFeature::capture_release() noexcept {
    if (!order_.follows_player) return;
    recorder_.follow(current_settings()->capture);
    recorder_.add([&] { return Call{.kind = Kind::release, .feature = id_}; });
}

}  // namespace d4r::runtime
