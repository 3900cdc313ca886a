// What the tilings of all stages and networks are made of; docs/architecture.md explains the terms.
#pragma once

#include "engine/base/context.hpp"
#include "engine/base/target.hpp"

#include <algorithm>

namespace d4r::engine {

namespace glsl {
using uint = uint32_t;
#include "shaders/matrix/interface.h"
}  // namespace glsl

inline constexpr uint32_t group_channels = glsl::GROUP;
inline constexpr uint32_t group_bytes = 16;

/// As in shaders/matrix/group.glsl.
[[nodiscard]] constexpr uint32_t token_pitch(uint32_t channels) {
    return (channels / group_channels) | 1U;
}

/// The tokens of an output, padded so that five levels below them have whole sizes.
[[nodiscard]] constexpr VkExtent2D token_grid(VkExtent2D output) {
    constexpr uint32_t token_pixels = 4;
    constexpr uint32_t deepest_pixels = token_pixels << 5U;
    return {vk::round_up(output.width, deepest_pixels) / token_pixels,
            vk::round_up(output.height, deepest_pixels) / token_pixels};
}

/// Each level halves the one before.
[[nodiscard]] constexpr VkExtent2D level_size(VkExtent2D tokens, uint32_t level) {
    return {vk::divide_up(tokens.width, 1U << level), vk::divide_up(tokens.height, 1U << level)};
}

/// `default_subgroup_size` is the device's, for where none can be required.
[[nodiscard]] constexpr uint32_t team_lanes(const Capabilities& caps, uint32_t default_subgroup_size) {
    constexpr uint32_t tuned_lanes = 32;
    const uint32_t subgroup_size = caps.subgroup_size != 0 ? caps.subgroup_size : default_subgroup_size;
    return caps.has_matrices() ? subgroup_size : std::max(subgroup_size, tuned_lanes);
}

}  // namespace d4r::engine
