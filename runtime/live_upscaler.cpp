#include "runtime/live_upscaler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/user_model.hpp"
#include "runtime/log.hpp"

namespace d4r::runtime {
namespace {

Order overridden(Order order, const Settings& settings) {
    const uint32_t flags = settings.flags.apply(order.flags);
    if (std::exchange(order.flags, flags) != flags) log::info("the settings override some of the game's flags");
    return order;
}

engine::Look look_of(const Settings& settings, const Plan& plan) {
    return {.sharpness = settings.sharpness,
            .view = settings.compare && settings.view == engine::View::picture ? engine::View::split : settings.view,
            .indicator = settings.indicator,
            .caption = "d4r " + std::string(name(plan.preset)) + " " + std::string(name(plan.backend))};
}

}  // namespace

LiveUpscaler::LiveUpscaler(engine::Device& device, const engine::BorrowedDevice& vulkan, const Order& order,
                           const Settings& settings)
    : vulkan_(vulkan),
      order_(overridden(order, settings)),
      settings_(settings),
      plan_(make_plan(order_, vulkan, settings, load_user_model(order, settings))),
      follower_(order.follows_player ? std::make_unique<SettingsFollower>() : nullptr),
      upscaler_(device, plan_.upscaler, look_of(settings, plan_)) {}

std::filesystem::path LiveUpscaler::model_file() const {
    return engine::stands_in(plan_.upscaler.model.get(), plan_.upscaler.preset) ? order_.model.value_or(settings_.model)
                                                                                : "";
}

engine::Upscaler& LiveUpscaler::begin_frame(const interop::Frame& frame, bool hide_indicator) {
    if (!follower_) {
        upscaler_.show({.sharpness = frame.sharpness, .view = frame.view});
        return upscaler_;
    }
    try {
        if (order_.is_render_a_guess) follow_ratio(frame);
        follow_speed();
        follow_settings();
    } catch (const std::exception& error) {
        next_plan_.reset();
        log::warning(std::string("the changed settings cannot take effect: ") + error.what());
    }
    upscaler_.sharpen(settings_.sharpness > 0 ? 0 : frame.sharpness);
    upscaler_.pose_indicator({hide_indicator, frame.mirrored});
    return upscaler_;
}

// Another preset costs the history. So after the first frame it takes a reset, or a ratio that lasts, as dynamic
// resolution's does not.
void LiveUpscaler::follow_ratio(const interop::Frame& frame) {
    constexpr uint32_t lasting_frames = 60;
    Order seen = order_;
    for (const auto side : {&VkExtent2D::width, &VkExtent2D::height}) {
        seen.render.*side =
            std::max<uint64_t>(uint64_t{frame.render.*side} * order_.output.*side / frame.output_size.*side, 1);
    }
    const bool is_first = !std::exchange(has_begun_, true);
    frames_off_ratio_ = ratio_band(seen) == ratio_band(order_) ? 0 : frames_off_ratio_ + 1;
    if (!is_first && frames_off_ratio_ < (frame.reset ? 1 : lasting_frames)) return;
    order_ = seen;
    Plan plan = make_plan(order_, vulkan_, settings_, plan_.upscaler.model);
    if (!is_first) return start_change(std::move(plan));
    if (plan.upscaler.preset != plan_.upscaler.preset) upscaler_.restart(plan.upscaler.preset);
    plan_ = std::move(plan);
    upscaler_.show(look_of(settings_, plan_));
    announce(plan_);
}

void LiveUpscaler::follow_speed() {
    const std::optional<engine::FrameTime> time = upscaler_.time();
    if (plan_.awaited_speed.empty() || next_plan_ || !time) return;
    log::info(fmt::format("preset {} takes {:.2f} ms on this GPU", name(plan_.preset), time->whole_ms));
    remember_speed(std::exchange(plan_.awaited_speed, {}), {plan_.preset, *time});
    start_change(make_plan(order_, vulkan_, settings_, plan_.upscaler.model));
}

void LiveUpscaler::follow_settings() {
    if (const std::optional<Settings> news = follower_->news()) {
        settings_.sharpness = news->sharpness;
        settings_.view = news->view;
        settings_.compare = news->compare;
        settings_.indicator = news->indicator;
        settings_.preset = news->preset;
        settings_.budget_ms = news->budget_ms;
        start_change(make_plan(order_, vulkan_, settings_, plan_.upscaler.model));
    }
    if (!next_plan_) return;
    const bool is_other_preset = next_plan_->upscaler.preset != plan_.upscaler.preset;
    try {
        if (!upscaler_.settle()) return;
    } catch (const std::exception& error) {
        if (!is_other_preset) throw;
        log::warning("preset " + std::string(name(next_plan_->preset)) + " cannot be used, so " +
                     std::string(name(plan_.preset)) + " stays: " + error.what());
        start_change(plan_);
        return;
    }
    plan_ = std::move(*next_plan_);
    next_plan_.reset();
    if (is_other_preset) announce(plan_);
}

void LiveUpscaler::start_change(Plan plan) {
    upscaler_.request(plan.upscaler.preset, look_of(settings_, plan));
    next_plan_ = std::move(plan);
}

}  // namespace d4r::runtime
