// Decides how an ordered feature will run.
#pragma once

#include "runtime/settings/settings.hpp"
#include "runtime/speed.hpp"

namespace d4r::runtime {

template <typename T>
struct Choice {
    T value;
    std::string reason;
};

/// All that the choice of a preset goes by.
struct PresetFacts {
    Preset asked = Preset::automatic;     ///< by the host, or else by the player
    Preset of_model = Preset::automatic;  ///< the one with the kind of network that the user's model has
    Preset hint = Preset::automatic;
    double ratio = 2;  ///< output pixels for each render pixel, along one side
    bool is_integrated = false;
    Backend backend = Backend::fp32;
    bool suits_m = false;
    std::optional<Speed> speed;  ///< none before it is measured, or without a budget
    double budget_ms = 0;
};

[[nodiscard]] Choice<Preset> choose_preset(const PresetFacts& facts);

/// Two orders that differ only in their sizes get the same network if this is the same for both.
[[nodiscard]] size_t ratio_band(const Order& order);

struct Plan {
    Preset preset = Preset::automatic;
    Backend backend = Backend::automatic;
    VkExtent2D render{};  ///< that the preset was chosen for
    engine::UpscalerDesc upscaler;
    std::string awaited_speed;    ///< the key of one that is still to be measured and could change the preset, or empty
    std::string summary;          ///< the choices and their reasons, for the log
    bool lacks_features = false;  ///< it runs the slowest backend only because no feature is known to be enabled
};

/// The order's model, or else the player's, or none. A player's bad file gets a warning; a host's is an error.
[[nodiscard]] std::shared_ptr<const engine::Model> load_user_model(const Order& order, const Settings& settings);

/// Throws when the order names a backend that the device cannot run.
[[nodiscard]] Plan make_plan(const Order& order, const engine::BorrowedDevice& device, const Settings& settings,
                             std::shared_ptr<const engine::Model> model);

/// Tells the log and the status file.
void announce(const Plan& plan);

}  // namespace d4r::runtime
