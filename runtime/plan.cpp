#include "runtime/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "common/layer_proof.hpp"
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

}  // namespace

Choice<Preset> choose_preset(const PresetFacts& facts) {
    if (facts.asked != Preset::automatic) return {facts.asked, "asked for"};
    if (facts.of_model != Preset::automatic) return {facts.of_model, "the model's kind"};
    if (facts.is_integrated) return {Preset::lite, "an integrated GPU"};
    if (facts.ratio < native_below) return {Preset::f, "native size"};
    if (facts.ratio > triple_above) return {Preset::f, "a ratio of about 3 or more"};
    if (facts.hint == Preset::f) return {Preset::f, "the game's hint"};
    if (facts.hint != Preset::m) return {Preset::e, "the default"};

    constexpr double budget_ms = 2.5;
    const std::optional<double> ms = facts.m_milliseconds;
    if (facts.backend != Backend::coopmat) return {Preset::e, "the game hints at M, which is too slow without coopmat"};
    if (!ms) return {Preset::e, "the game hints at M, but this GPU is not known to afford it"};
    if (*ms > budget_ms) return {Preset::e, fmt::format("the game hints at M, which would take about {:.1f} ms", *ms)};
    return {Preset::m, fmt::format("the game's hint; it should take about {:.1f} ms", *ms)};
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
    const Choice<Preset> preset = choose_preset({
        .asked = order.preset != Preset::automatic ? order.preset : settings.preset,
        .of_model = preset_of(model.get()),
        .hint = order.hint,
        .ratio = upscale_ratio(order),
        .is_integrated = engine::is_integrated(device),
        .backend = backend.value,
        .m_milliseconds = engine::estimate_preset_m(device, order.output),
    });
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
                     .model = std::move(model)},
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
