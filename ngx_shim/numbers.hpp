// NGX's keys and numbers for the runtime's plain values. A replay goes the other way.
#pragma once

#include "common/layer_proof.hpp"
#include "interop/frame.hpp"
#include "ngx/extension.hpp"
#include "ngx/keys.hpp"
#include "ngx/types.hpp"
#include "runtime/order.hpp"

namespace d4r::ngx {

struct ResourceKeys {
    const char* resource;
    std::optional<key::Pair> base;
};

/// Indexed by interop::Role.
inline constexpr std::array<ResourceKeys, interop::role_count> resource_keys{{
    {key::colour, key::colour_base},
    {key::depth, key::depth_base},
    {key::motion, key::motion_base},
    {key::output, key::output_base},
    {key::exposure, std::nullopt},
    {key::bias_current, key::bias_current_base},
}};

[[nodiscard]] constexpr Preset from_plain(runtime::Preset preset) {
    return all_presets[static_cast<size_t>(preset)];
}

[[nodiscard]] constexpr Backend from_plain(runtime::Backend backend) {
    return all_backends[static_cast<size_t>(backend)];
}

// The bits, and the order of the modes, are the runtime's.
static_assert(create_flag::hdr == runtime::flag::hdr &&
              create_flag::motion_jittered == runtime::flag::motion_jittered &&
              create_flag::motion_at_render_size == runtime::flag::motion_at_render_size &&
              create_flag::depth_inverted == runtime::flag::depth_inverted &&
              create_flag::auto_exposure == runtime::flag::auto_exposure &&
              create_flag::upscale_alpha == runtime::flag::upscale_alpha && device_feature::all == feature_bit::all &&
              static_cast<int>(Quality::dlaa) == static_cast<int>(runtime::Mode::native));

}  // namespace d4r::ngx
