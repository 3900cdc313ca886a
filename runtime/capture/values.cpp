#include "runtime/capture/values.hpp"

#include <algorithm>
#include <span>

namespace d4r::runtime::capture {
namespace {

template <typename Visit>
void each_value(Order& order, const Visit& visit) {
    visit("render.width", order.render.width);
    visit("render.height", order.render.height);
    visit("output.width", order.output.width);
    visit("output.height", order.output.height);
    visit("flags", order.flags);
    visit("device_features", order.device_features);
    visit("hint", order.hint);
    visit("preset", order.preset);
    visit("backend", order.backend);
}

template <typename Visit>
void each_value(interop::Frame& frame, const Visit& visit) {
    visit("render.width", frame.render.width);
    visit("render.height", frame.render.height);
    visit("jitter.x", frame.jitter[0]);
    visit("jitter.y", frame.jitter[1]);
    visit("motion_scale.x", frame.motion_scale[0]);
    visit("motion_scale.y", frame.motion_scale[1]);
    visit("pre_exposure", frame.pre_exposure);
    visit("exposure_scale", frame.exposure_scale);
    visit("output.width", frame.output_size.width);
    visit("output.height", frame.output_size.height);
    visit("fixed_exposure", frame.fixed_exposure);
    visit("mask_limit", frame.mask_limit);
    visit("reset", frame.reset);
    visit("sharpness", frame.sharpness);
    visit("view", frame.view);
    for (size_t role = 0; role < interop::role_count; ++role) {
        if (frame.resources[role]) visit(role_names[role] + std::string(".state"), frame.resources[role]->state);
    }
}

template <typename T>
constexpr bool is_named = std::same_as<T, Preset> || std::same_as<T, Backend>;
template <typename T>
using Stored =
    std::conditional_t<is_named<T>, std::string, std::conditional_t<std::same_as<T, float>, float, uint32_t>>;

template <typename Plain>
Values to_values(Plain plain) {
    Values values;
    each_value(plain, [&]<typename T>(std::string key, T value) {
        if constexpr (is_named<T>) {
            values.emplace(std::move(key), std::string(name(value)));
        } else {
            values.emplace(std::move(key), static_cast<Stored<T>>(value));
        }
    });
    return values;
}

template <typename Plain>
Call to_call(Kind kind, uint32_t feature, const Plain& given, const Plain& in_force) {
    Call call{.kind = kind, .feature = feature, .parameters = to_values(given), .in_force = to_values(in_force)};
    std::erase_if(call.in_force, [&](const auto& entry) { return call.parameters.at(entry.first) == entry.second; });
    return call;
}

template <typename Plain>
Plain from_call(const Call& call) {
    Plain plain;
    each_value(plain, [&]<typename T>(const std::string& key, T& value) {
        const auto stored = find<Stored<T>>(call.in_force.contains(key) ? call.in_force : call.parameters, key);
        if (!stored) return;
        if constexpr (is_named<T>) {
            using Names = std::span<const std::string_view>;
            const Names names = std::same_as<T, Preset> ? Names(preset_names) : Names(backend_names);
            const auto known = std::ranges::find(names, *stored);
            if (known == names.end()) throw FormatError("names a " + key + " that this d4r does not have");
            value = static_cast<T>(known - names.begin());
        } else {
            value = static_cast<T>(*stored);
        }
    });
    return plain;
}

}  // namespace

Call make_call(uint32_t feature, const Order& given, const Order& in_force) {
    return to_call(Kind::create, feature, given, in_force);
}

Call make_call(uint32_t feature, const interop::Frame& given, const interop::Frame& in_force) {
    return to_call(Kind::evaluate, feature, given, in_force);
}

Order order_of(const Call& call) {
    return from_call<Order>(call);
}

interop::Frame frame_of(const Call& call) {
    return from_call<interop::Frame>(call);
}

}  // namespace d4r::runtime::capture
