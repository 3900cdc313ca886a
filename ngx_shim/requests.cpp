#include "ngx_shim/requests.hpp"

#include <algorithm>

#include "ngx_shim/failure.hpp"
#include "ngx_shim/numbers.hpp"

namespace d4r::ngx {
namespace {

using interop::Role;

uint32_t read_or_zero(const Parameters& parameters, const char* key) {
    return parameters.get<uint32_t>(key).value_or(0);
}

std::array<float, 2> read_reals(const Parameters& parameters, key::Pair keys, float unset) {
    return {parameters.get<float>(keys.x).value_or(unset), parameters.get<float>(keys.y).value_or(unset)};
}

/// The game's for its quality mode is a letter: 1 is A. From J on they are NVIDIA's transformers.
runtime::Preset read_hint(const Parameters& parameters) {
    // In the order of Quality.
    constexpr std::array keys{key::hint_performance,       key::hint_balanced,      key::hint_quality,
                              key::hint_ultra_performance, key::hint_ultra_quality, key::hint_dlaa};
    constexpr uint32_t hint_j = 10;
    const uint32_t quality = read_or_zero(parameters, key::quality);
    const uint32_t hint = quality < keys.size() ? read_or_zero(parameters, keys[quality]) : 0;
    if (hint == static_cast<uint32_t>(Preset::f)) return runtime::Preset::f;
    if (hint != 0 && hint <= static_cast<uint32_t>(Preset::e)) return runtime::Preset::e;
    return hint >= hint_j ? runtime::Preset::m : runtime::Preset::automatic;
}

template <typename Plain, typename Choice, size_t count>
Plain read_choice(const Parameters& parameters, const char* key, const Choice (&choices)[count]) {
    const uint32_t number = read_or_zero(parameters, key);
    const Choice* choice = std::ranges::find(choices, Choice{number});
    if (choice != std::end(choices)) return static_cast<Plain>(choice - choices);
    throw Failure(Result::unsupported_parameter,
                  std::string(key) + " " + std::to_string(number) + " is unknown to this version of d4r");
}

// The output's base counts without DLSS.Enable.Output.Subrects too: Streamline gives one and never sets that.
std::optional<interop::Resource> read_resource(const Parameters& parameters, Role role) {
    const auto& [key, base] = resource_keys.at(static_cast<size_t>(role));
    const bool is_optional = role == Role::exposure || role == Role::bias_current;
    void* const handle = parameters.get_pointer<void*>(key);
    const bool is_waived = role == Role::depth && read_or_zero(parameters, key::without_depth) != 0;
    if (!handle && (is_optional || is_waived)) return std::nullopt;
    if (!handle) throw Failure(Result::missing_input, std::string("the ") + key + " image is not set");
    const auto coordinate = [&](const char* name) {
        const auto value = static_cast<int32_t>(read_or_zero(parameters, name));
        if (value >= 0 || is_optional) return value;
        throw Failure(Result::invalid_parameter, std::string(name) + " lies outside the image");
    };
    return interop::Resource{handle, key, base ? VkOffset2D{coordinate(base->x), coordinate(base->y)} : VkOffset2D{}};
}

}  // namespace

uint32_t read_required(const Parameters& parameters, const char* key) {
    if (const auto value = parameters.get<uint32_t>(key)) return *value;
    throw Failure(Result::invalid_parameter, std::string(key) + " is not set");
}

void read_order(const Parameters& parameters, runtime::Order& order) {
    order.follows_player = read_or_zero(parameters, key::ignore_settings) == 0;
    order.render = {read_required(parameters, key::size.x), read_required(parameters, key::size.y)};
    order.output = {read_required(parameters, key::out_size.x), read_required(parameters, key::out_size.y)};
    order.flags = read_or_zero(parameters, key::create_flags) & runtime::flag::all;
    order.device_features = read_or_zero(parameters, key::device_features);
    order.hint = read_hint(parameters);
    order.preset = read_choice<runtime::Preset>(parameters, key::preset, all_presets);
    order.backend = read_choice<runtime::Backend>(parameters, key::backend, all_backends);
    if (const auto* model = parameters.get_pointer<const char8_t*>(key::model)) order.model = model;
}

void read_frame(const Parameters& parameters, interop::Frame& frame) {
    frame.render = {read_or_zero(parameters, key::render_size.x), read_or_zero(parameters, key::render_size.y)};
    frame.jitter = read_reals(parameters, key::jitter, 0);
    frame.motion_scale = read_reals(parameters, key::motion_scale, 1);
    frame.pre_exposure = parameters.get<float>(key::pre_exposure).value_or(1);
    frame.exposure_scale = parameters.get<float>(key::exposure_scale).value_or(1);
    frame.reset = read_or_zero(parameters, key::reset) != 0;
    if (auto* pool = parameters.get_pointer<VkQueryPool>(key::timestamp_pool)) {
        frame.timestamps = {pool, read_or_zero(parameters, key::timestamp_first)};
    }
    frame.output_size = {read_or_zero(parameters, key::output_size.x), read_or_zero(parameters, key::output_size.y)};
    frame.fixed_exposure = parameters.get<float>(key::fixed_exposure).value_or(0);
    frame.mask_limit = parameters.get<float>(key::mask_limit).value_or(1);
    frame.sharpness = parameters.get<float>(key::sharpening).value_or(0);
    if (const uint32_t view = read_or_zero(parameters, key::debug_view);
        view <= static_cast<uint32_t>(engine::View::split)) {
        frame.view = static_cast<engine::View>(view);
    }
    frame.mirrored = {read_or_zero(parameters, key::mirror_indicator.x) != 0,
                      read_or_zero(parameters, key::mirror_indicator.y) != 0};
    for (uint32_t role = 0; role < interop::role_count; ++role)
        frame[Role{role}] = read_resource(parameters, Role{role});
}

void write_choices(Parameters& parameters, const runtime::Created& created) {
    const std::span stages = engine::Upscaler::stage_names();
    parameters.set(key::chosen_preset, from_plain(created.preset));
    parameters.set(key::chosen_backend, from_plain(created.backend));
    parameters.set(key::stage_count, static_cast<uint32_t>(stages.size()));
    parameters.set(key::stage_names, stages.data());
}

}  // namespace d4r::ngx
