// The procedural textures and outlines of the built-in scene. Lengths are in metres, colours are linear albedo.
// `blur` is the width that a texture is filtered over, as a game's mip-mapping would; outlines are never filtered.
#pragma once

#include <optional>

#include "tools/client/vec3.hpp"

namespace d4r::client::street {

inline constexpr float pavement_left = -3.0F;
inline constexpr float pavement_right = 1.1F;

/// Radiance, not albedo.
[[nodiscard]] Vec3 sky(Vec3 direction);
[[nodiscard]] Vec3 ground(float x, float z, float blur);
/// `normal` is in the ball's own frame.
[[nodiscard]] Vec3 ball(Vec3 normal);

// Upright cut-outs that run along the street for ever. Each is empty where a ray passes through.
[[nodiscard]] std::optional<Vec3> houses(float along, float up, float blur);
[[nodiscard]] std::optional<Vec3> poles_and_wires(float along, float up, float blur);
[[nodiscard]] std::optional<Vec3> picket_fence(float along, float up, float blur);
[[nodiscard]] std::optional<Vec3> railing(float along, float up, float blur);

}  // namespace d4r::client::street
