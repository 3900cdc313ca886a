#include "ngx_shim/plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "engine/user_model.hpp"
#include "ngx_shim/failure.hpp"
#include "ngx_shim/layer_proof.hpp"
#include "ngx_shim/log.hpp"
#include "ngx_shim/settings/text.hpp"

namespace d4r::ngx {
namespace {

template <typename T>
struct Choice {
    T value;
    std::string reason;
};

engine::EnabledFeatures enabled_features(uint32_t bits) {
    return {
        .shader_float16 = (bits & device_feature::shader_float16) != 0,
        .storage_buffer_16bit = (bits & device_feature::storage_buffer_16bit) != 0,
        .subgroup_size_control = (bits & device_feature::subgroup_size_control) != 0,
        .cooperative_matrix = (bits & device_feature::cooperative_matrix) != 0,
    };
}

/// Output pixels for each render pixel at creation, along one side.
double upscale_ratio(const CreateRequest& request) {
    const auto area = [](VkExtent2D size) { return static_cast<double>(size.width) * size.height; };
    return std::sqrt(area(request.output) / area(request.render));
}

engine::Preset to_engine(Preset preset, double ratio) {
    switch (preset) {
    case Preset::m: return engine::Preset::m;
    case Preset::lite: return engine::Preset::lite;
    case Preset::f: return ratio < 2 ? engine::Preset::f_native : engine::Preset::f_3x;
    case Preset::automatic:
    case Preset::e: break;
    }
    return engine::Preset::e;
}

engine::Backend to_engine(Backend backend) {
    switch (backend) {
    case Backend::coopmat: return engine::Backend::coopmat;
    case Backend::fp16: return engine::Backend::fp16;
    case Backend::automatic:
    case Backend::fp32: break;
    }
    return engine::Backend::fp32;
}

Backend from_engine(engine::Backend backend) {
    switch (backend) {
    case engine::Backend::coopmat: return Backend::coopmat;
    case engine::Backend::fp16: return Backend::fp16;
    case engine::Backend::fp32: break;
    }
    return Backend::fp32;
}

/// For a game that hints at one of NVIDIA's transformers.
Choice<Preset> m_if_affordable(const CreateRequest& request, const engine::BorrowedDevice& device, Backend backend) {
    constexpr double budget_ms = 2.5;
    if (backend != Backend::coopmat) return {Preset::e, "the game hints at M, which is too slow without coopmat"};
    const std::optional<double> ms = engine::estimate_preset_m(device, request.output);
    if (!ms) return {Preset::e, "the game hints at M, but this GPU is not known to afford it"};
    if (*ms > budget_ms) return {Preset::e, fmt::format("the game hints at M, which would take about {:.1f} ms", *ms)};
    return {Preset::m, fmt::format("the game's hint; it should take about {:.1f} ms", *ms)};
}

Choice<Preset> choose_preset(const CreateRequest& request, const engine::BorrowedDevice& device, Backend backend,
                             Preset setting, const engine::Model* model) {
    if (request.preset != Preset::automatic) return {request.preset, "asked for"};
    if (setting != Preset::automatic) return {setting, "asked for"};
    for (const Preset preset : {Preset::e, Preset::m, Preset::lite}) {
        if (engine::stands_in(model, to_engine(preset, 1))) return {preset, "the model's kind"};
    }
    if (engine::is_integrated(device)) return {Preset::lite, "an integrated GPU"};
    // Games round their render sizes, and some ask for native size less a pixel.
    if (upscale_ratio(request) < 1.1) return {Preset::f, "native size"};
    if (upscale_ratio(request) > 2.75) return {Preset::f, "a ratio of about 3 or more"};
    if (request.preset_hint == static_cast<uint32_t>(Preset::f)) return {Preset::f, "the game's hint"};
    constexpr uint32_t hint_j = 10;
    if (request.preset_hint >= hint_j) return m_if_affordable(request, device, backend);
    return {Preset::e, "the default"};
}

Choice<Backend> choose_backend(const CreateRequest& request, uint32_t features, Backend best, Backend setting) {
    if (request.backend == Backend::automatic) {
        if (setting != Backend::automatic && setting <= best) return {setting, "asked for"};
        // One file may serve several GPUs, and a slower backend is better than a game without its upscaler.
        if (setting > best) {
            log::warning_later(
                fmt::format("Backend={} needs device features that this GPU lacks or that are not enabled; using {}",
                            name(setting), name(best)));
        }
        return {best, features != 0 ? "the fastest that the enabled device features allow"
                                    : "no device feature is known to be enabled"};
    }
    if (request.backend > best) {
        throw Failure(Result::unsupported_parameter,
                      "the " + std::string(name(request.backend)) + " backend needs device features that this GPU " +
                          "lacks or that are not enabled; the fastest available is " + std::string(name(best)));
    }
    return {request.backend, "asked for"};
}

template <typename T>
std::string to_text(const Choice<T>& choice) {
    return std::string(name(choice.value)) + " (" + choice.reason + ")";
}

std::string flag_names(uint32_t flags) {
    constexpr std::pair<uint32_t, const char*> names[] = {
        {create_flag::hdr, " IsHDR"},
        {create_flag::motion_at_render_size, " MVLowRes"},
        {create_flag::motion_jittered, " MVJittered"},
        {create_flag::depth_inverted, " DepthInverted"},
        {create_flag::auto_exposure, " AutoExposure"},
        {create_flag::upscale_alpha, " AlphaUpscaling"},
    };
    std::string text;
    for (const auto& [bit, flag_name] : names) {
        if (flags & bit) text += flag_name;
    }
    return text.empty() ? " none" : text;
}

}  // namespace

std::shared_ptr<const engine::Model> load_user_model(const Settings& settings) {
    try {
        return settings.model.empty() ? nullptr : engine::load_model(settings.model);
    } catch (const engine::Error& error) {
        log::warning_later(fmt::format("Model={}: {}; using d4r's own", settings::utf8(settings.model), error.what()));
        return nullptr;
    }
}

Plan make_plan(const CreateRequest& request, const engine::BorrowedDevice& device, const Settings& settings,
               std::shared_ptr<const engine::Model> model) {
    const uint32_t features = request.device_features | proven_features(device);
    const engine::EnabledFeatures enabled = enabled_features(features);
    const Choice<Backend> backend =
        choose_backend(request, features, from_engine(engine::best_backend(device, enabled)), settings.backend);
    const Choice<Preset> preset = choose_preset(request, device, backend.value, settings.preset, model.get());
    const engine::Preset network = to_engine(preset.value, upscale_ratio(request));
    const char* weights = !model ? ""
                          : engine::stands_in(model.get(), network)
                              ? " with the Model setting's weights"
                              : " without the Model setting, which is for another preset";
    const auto has = [&](uint32_t flag) { return (request.flags & flag) != 0; };
    return {
        .preset = preset.value,
        .backend = backend.value,
        .upscaler = {.output = request.output,
                     .preset = network,
                     .backend = to_engine(backend.value),
                     .enabled = enabled,
                     .hdr = has(create_flag::hdr),
                     .motion_at_render_size = has(create_flag::motion_at_render_size),
                     .motion_jittered = has(create_flag::motion_jittered),
                     .depth_inverted = has(create_flag::depth_inverted),
                     .auto_exposure = has(create_flag::auto_exposure),
                     .upscale_alpha = has(create_flag::upscale_alpha),
                     .model = std::move(model)},
        .summary = ngx::to_text(request.render) + " -> " + ngx::to_text(request.output) + ", preset " +
                   to_text(preset) + weights + ", backend " + to_text(backend) + ", flags" + flag_names(request.flags),
        .lacks_features = features == 0 && backend.reason != "asked for",
    };
}

}  // namespace d4r::ngx
