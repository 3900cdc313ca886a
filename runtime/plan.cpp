#include "runtime/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "common/layer_proof.hpp"
#include "engine/base/context.hpp"
#include "engine/checks.hpp"
#include "engine/user_model.hpp"
#include "runtime/log.hpp"
#include "runtime/settings/text.hpp"
#include "runtime/status.hpp"

namespace d4r::runtime {
namespace {

// Games round their render sizes, and some ask for native size less a pixel.
constexpr double native_below = 1.1;
constexpr double halfway = 2;
constexpr double triple_above = 2.75;

engine::EnabledFeatures enabled_features(uint32_t bits) {
    return {
        .shader_float16 = (bits & feature_bit::shader_float16) != 0,
        .storage_buffer_16bit = (bits & feature_bit::storage_buffer_16bit) != 0,
        .subgroup_size_control = (bits & feature_bit::subgroup_size_control) != 0,
        .cooperative_matrix = (bits & feature_bit::cooperative_matrix) != 0,
    };
}

/// Output pixels for each render pixel at creation, along one side.
double upscale_ratio(const Order& order) {
    const auto area = [](VkExtent2D size) { return static_cast<double>(size.width) * size.height; };
    return std::sqrt(area(order.output) / area(order.render));
}

engine::Preset to_engine(Preset preset, double ratio) {
    switch (preset) {
    case Preset::m: return engine::Preset::m;
    case Preset::lite: return engine::Preset::lite;
    case Preset::f: return ratio < halfway ? engine::Preset::f_native : engine::Preset::f_3x;
    case Preset::automatic:
    case Preset::e: break;
    }
    return engine::Preset::e;
}

// Ours are the engine's, after "automatic".
engine::Backend to_engine(Backend backend) {
    return static_cast<engine::Backend>(static_cast<int>(backend) - 1);
}

Backend from_engine(engine::Backend backend) {
    return static_cast<Backend>(static_cast<int>(backend) + 1);
}

Preset preset_of(const engine::Model* model) {
    for (const Preset preset : {Preset::e, Preset::m, Preset::lite}) {
        if (engine::stands_in(model, to_engine(preset, 1))) return preset;
    }
    return Preset::automatic;
}

Choice<Backend> choose_backend(const Order& order, uint32_t features, Backend best, Backend setting) {
    if (order.backend == Backend::automatic) {
        if (setting != Backend::automatic && setting <= best) return {setting, "asked for"};
        // One file may serve several GPUs, and a slower backend is better than a game without its upscaler.
        if (setting > best) {
            log::warning(
                fmt::format("Backend={} needs device features that this GPU lacks or that are not enabled; using {}",
                            name(setting), name(best)));
        }
        return {best, features != 0 ? "the fastest that the enabled device features allow"
                                    : "no device feature is known to be enabled"};
    }
    if (order.backend > best) {
        throw engine::Error(engine::Fault::unavailable_backend,
                            "the " + std::string(name(order.backend)) +
                                " backend needs device features that this GPU " +
                                "lacks or that are not enabled; the fastest available is " + std::string(name(best)));
    }
    return {order.backend, "asked for"};
}

template <typename T>
std::string to_text(const Choice<T>& choice) {
    return std::string(name(choice.value)) + " (" + choice.reason + ")";
}

std::string flag_names(uint32_t flags) {
    constexpr std::pair<uint32_t, const char*> names[] = {
        {flag::hdr, " IsHDR"},
        {flag::motion_at_render_size, " MVLowRes"},
        {flag::motion_jittered, " MVJittered"},
        {flag::depth_inverted, " DepthInverted"},
        {flag::auto_exposure, " AutoExposure"},
        {flag::upscale_alpha, " AlphaUpscaling"},
    };
    std::string text;
    for (const auto& [bit, flag_name] : names) {
        if (flags & bit) text += flag_name;
    }
    return text.empty() ? " none" : text;
}

Choice<Preset> usual_preset(const PresetFacts& facts) {
    if (facts.ratio < native_below) return {Preset::f, "native size"};
    if (facts.ratio > triple_above) return {Preset::f, "a ratio of about 3 or more"};
    if (facts.hint == Preset::f) return {Preset::f, "the game's hint"};
    if (facts.hint != Preset::m) return {Preset::e, "the default"};
    return {Preset::e, facts.suits_m ? "the game hints at M, but this GPU is not known to afford it"
                                     : "the game hints at M, which is too slow without coopmat"};
}

}  // namespace

Choice<Preset> choose_preset(const PresetFacts& facts) {
    if (facts.asked != Preset::automatic) return {facts.asked, "asked for"};
    if (facts.of_model != Preset::automatic) return {facts.of_model, "the model's kind"};
    const Choice<Preset> usual = usual_preset(facts);
    if (!facts.speed) return facts.is_integrated ? Choice<Preset>{Preset::lite, "an integrated GPU"} : usual;

    const auto ms = [&](Preset preset) { return facts.speed->milliseconds(preset, facts.backend); };
    const bool allows_m = facts.suits_m && (facts.hint == Preset::automatic || facts.hint == Preset::m);
    const auto fitting = [&](Preset preset) -> Choice<Preset> {
        return {preset, fmt::format("about {:.1f} ms, within the budget of {}", ms(preset), facts.budget_ms)};
    };
    if (allows_m && ms(Preset::m) <= facts.budget_ms) return fitting(Preset::m);
    if (ms(usual.value) <= facts.budget_ms) return fitting(usual.value);
    return {Preset::lite, fmt::format("{} takes about {:.1f} ms, over the budget of {}", name(usual.value),
                                      ms(usual.value), facts.budget_ms)};
}

size_t ratio_band(const Order& order) {
    const double ratio = upscale_ratio(order);
    return ratio < native_below ? 0 : ratio < halfway ? 1 : ratio <= triple_above ? 2 : 3;
}

std::shared_ptr<const engine::Model> load_user_model(const Order& order, const Settings& settings) {
    if (order.model) return engine::load_model(*order.model);
    try {
        return settings.model.empty() ? nullptr : engine::load_model(settings.model);
    } catch (const engine::Error& error) {
        log::warning(fmt::format("Model={}: {}; using d4r's own", settings::utf8(settings.model), error.what()));
        return nullptr;
    }
}

Plan make_plan(const Order& order, const engine::BorrowedDevice& device, const Settings& settings,
               std::shared_ptr<const engine::Model> model) {
    const uint32_t features = order.device_features;
    const engine::EnabledFeatures enabled = enabled_features(features);
    const Choice<Backend> backend =
        choose_backend(order, features, from_engine(engine::best_backend(device, enabled)), settings.backend);
    const engine::vk::Properties gpu = engine::vk::query_properties(device);
    // A software driver's time says nothing, and tests need a preset that stays.
    const bool can_time = order.follows_player && gpu.core.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    const std::string key = speed_key(gpu.uuid, backend.value, order.output);
    const std::optional<Speed> speed = can_time ? recall_speed(key) : std::nullopt;
    const PresetFacts facts{
        .asked = order.preset != Preset::automatic ? order.preset : settings.preset,
        .of_model = preset_of(model.get()),
        .hint = order.hint,
        .ratio = upscale_ratio(order),
        .is_integrated = gpu.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
        .backend = backend.value,
        .suits_m = engine::suits_preset_m(device, enabled, to_engine(backend.value), order.output),
        .speed = settings.budget_ms > 0 ? speed : std::nullopt,
        .budget_ms = settings.budget_ms,
    };
    const Choice<Preset> preset = choose_preset(facts);
    const bool is_timed = can_time && !speed && order.preset == Preset::automatic && !model;
    const bool awaits_speed = is_timed && facts.asked == Preset::automatic && settings.budget_ms > 0;
    const engine::Preset network = to_engine(preset.value, upscale_ratio(order));
    const char* weights = !model ? ""
                          : engine::stands_in(model.get(), network)
                              ? " with the Model setting's weights"
                              : " without the Model setting, which is for another preset";
    const auto has = [&](uint32_t bit) { return (order.flags & bit) != 0; };
    return {
        .preset = preset.value,
        .backend = backend.value,
        .render = order.render,
        .upscaler = {.output = order.output,
                     .preset = network,
                     .backend = to_engine(backend.value),
                     .enabled = enabled,
                     .hdr = has(flag::hdr),
                     .motion_at_render_size = has(flag::motion_at_render_size),
                     .motion_jittered = has(flag::motion_jittered),
                     .depth_inverted = has(flag::depth_inverted),
                     .auto_exposure = has(flag::auto_exposure),
                     .upscale_alpha = has(flag::upscale_alpha),
                     .is_timed = is_timed,
                     .model = std::move(model)},
        .awaited_speed = awaits_speed ? key : "",
        .summary = engine::text(order.render) + " -> " + engine::text(order.output) + ", preset " + to_text(preset) +
                   weights + ", backend " + to_text(backend) + ", flags" + flag_names(order.flags),
        .lacks_features = features == 0 && backend.reason != "asked for",
    };
}

void announce(const Plan& plan) {
    log::info("upscaling " + plan.summary);
    status::feature(plan.summary, plan.lacks_features);
}

}  // namespace d4r::runtime
