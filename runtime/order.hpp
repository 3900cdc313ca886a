// What a host asks of a new feature, in plain values.
#pragma once

#include <filesystem>

#include "engine/engine.hpp"

namespace d4r::runtime {

enum class Preset : uint8_t { automatic, e, f, m, lite };
enum class Backend : uint8_t { automatic, fp32, fp16, coopmat };
/// The entries of a game's menu.
enum class Mode : uint8_t { performance, balanced, quality, ultra_performance, ultra_quality, native };

/// By number, as players type them and captures store them.
inline constexpr std::array<std::string_view, 5> preset_names{"auto", "E", "F", "M", "lite"};
inline constexpr std::array<std::string_view, 4> backend_names{"auto", "fp32", "fp16", "coopmat"};

[[nodiscard]] constexpr std::string_view name(Preset preset) {
    return preset_names.at(static_cast<size_t>(preset));
}

[[nodiscard]] constexpr std::string_view name(Backend backend) {
    return backend_names.at(static_cast<size_t>(backend));
}

/// What a host says of its images. Captures store these numbers.
namespace flag {
inline constexpr uint32_t hdr = 1;
inline constexpr uint32_t motion_at_render_size = 2;
inline constexpr uint32_t motion_jittered = 4;
inline constexpr uint32_t depth_inverted = 8;
inline constexpr uint32_t auto_exposure = 64;
inline constexpr uint32_t upscale_alpha = 128;
inline constexpr uint32_t all = 207;
}  // namespace flag

struct Order {
    VkExtent2D render{};
    VkExtent2D output{};  ///< the largest that a frame may have
    uint32_t flags = 0;
    uint32_t device_features = 0;     ///< feature_bit values that the host vouches for
    Preset hint = Preset::automatic;  ///< the game's wish, which may be passed over
    // These three go before the player's settings.
    Preset preset = Preset::automatic;
    Backend backend = Backend::automatic;
    std::optional<std::filesystem::path> model;
    bool is_render_a_guess = false;  ///< then the preset follows the ratio that the frames have
    bool follows_player = true;      ///< else neither d4r.ini nor a variable has any say, and it is not captured
};

}  // namespace d4r::runtime
