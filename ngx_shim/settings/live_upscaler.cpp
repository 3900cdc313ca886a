#include "ngx_shim/settings/live_upscaler.hpp"

#include "ngx_shim/log.hpp"
#include "runtime/status.hpp"

namespace d4r::ngx {
namespace {

// Set by games that turn their picture over after upscaling it.
constexpr key::Pair mirror_indicator{"DLSS.Indicator.Invert.X.Axis", "DLSS.Indicator.Invert.Y.Axis"};

CreateRequest overridden(CreateRequest request, const Settings& settings) {
    request.flags = settings.flags.apply(request.flags);
    return request;
}

engine::View to_engine(DebugView view) {
    switch (view) {
    case DebugView::motion: return engine::View::motion;
    case DebugView::depth: return engine::View::depth;
    case DebugView::rejection: return engine::View::rejection;
    case DebugView::off: break;
    }
    return engine::View::picture;
}

engine::Look look_of(const Settings& settings, const Plan& plan) {
    return {.sharpness = settings.sharpness,
            .view = to_engine(settings.view),
            .indicator = settings.indicator,
            .caption = "d4r " + std::string(name(plan.preset)) + " " + std::string(name(plan.backend))};
}

}  // namespace

LiveUpscaler::LiveUpscaler(engine::Device& device, const engine::BorrowedDevice& vulkan, const CreateRequest& request,
                           const Settings& settings, bool follow_file)
    : vulkan_(vulkan),
      request_(overridden(request, settings)),
      settings_(settings),
      plan_(make_plan(request_, vulkan, settings, load_user_model(settings))),
      upscaler_(device, plan_.upscaler, look_of(settings, plan_)) {
    if (request_.flags != request.flags) log::info_later("the settings override some of the game's flags");
    if (follow_file) follower_.emplace();
}

engine::Upscaler& LiveUpscaler::begin_frame(const Parameters& parameters, bool hide_indicator) {
    try {
        follow_settings();
    } catch (const std::exception& error) {
        next_plan_.reset();
        log::warning_later(std::string("the changed settings cannot take effect: ") + error.what());
    }
    if (look().indicator) {
        const auto is_set = [&](const char* key) { return parameters.get<uint32_t>(key).value_or(0) != 0; };
        upscaler_.pose_indicator({hide_indicator, {is_set(mirror_indicator.x), is_set(mirror_indicator.y)}});
    }
    return upscaler_;
}

void LiveUpscaler::follow_settings() {
    if (const std::optional<Settings> news = follower_ ? follower_->news() : std::nullopt) {
        settings_.sharpness = news->sharpness;
        settings_.view = news->view;
        settings_.indicator = news->indicator;
        settings_.preset = news->preset;
        start_change(make_plan(request_, vulkan_, settings_, plan_.upscaler.model));
    }
    if (!next_plan_) return;
    const bool is_other_preset = next_plan_->upscaler.preset != plan_.upscaler.preset;
    try {
        if (!upscaler_.settle()) return;
    } catch (const std::exception& error) {
        if (!is_other_preset) throw;
        log::warning_later("preset " + std::string(name(next_plan_->preset)) + " cannot be used, so " +
                           std::string(name(plan_.preset)) + " stays: " + error.what());
        start_change(plan_);
        return;
    }
    plan_ = std::move(*next_plan_);
    next_plan_.reset();
    if (is_other_preset) log::info_later("upscaling " + plan_.summary);
    if (is_other_preset) d4r::runtime::status::feature(plan_.summary, plan_.lacks_features);
}

void LiveUpscaler::start_change(Plan plan) {
    upscaler_.request(plan.upscaler.preset, look_of(settings_, plan));
    next_plan_ = std::move(plan);
}

}  // namespace d4r::ngx
