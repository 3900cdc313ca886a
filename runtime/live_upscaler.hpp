// A feature's upscaler, which follows the player's preset and look, the game's ratio and the GPU's speed, while the
// game runs.
#pragma once

#include "interop/frame.hpp"
#include "runtime/plan.hpp"

namespace d4r::runtime {

/// Every member but the constructor is called under the device's lock.
class LiveUpscaler {
public:
    /// `settings` is what load_settings() has just given, if the order follows the player.
    LiveUpscaler(engine::Device& device, const engine::BorrowedDevice& vulkan, const Order& order,
                 const Settings& settings);

    /// The game's, with the player's overrides of its flags.
    [[nodiscard]] const Order& order() const { return order_; }
    /// What runs now.
    [[nodiscard]] const Plan& plan() const { return plan_; }
    /// The file of the user's model, if one runs.
    [[nodiscard]] std::filesystem::path model_file() const;

    /// Takes up the changes that are ready. One that fails is logged, and costs the game nothing.
    [[nodiscard]] engine::Upscaler& begin_frame(const interop::Frame& frame, bool hide_indicator);

    /// Allocates, and may build pipelines.
    void restart() { upscaler_.restart(plan_.upscaler.preset); }
    [[nodiscard]] uint64_t memory_bytes() const { return upscaler_.memory_bytes(); }

private:
    void follow_ratio(const interop::Frame& frame);
    void follow_speed();
    void follow_settings();
    void start_change(Plan plan);

    engine::BorrowedDevice vulkan_;
    Order order_;
    Settings settings_;
    Plan plan_;
    std::optional<Plan> next_plan_;  ///< while a change is under way
    bool has_begun_ = false;
    uint32_t frames_off_ratio_ = 0;  ///< in a row
    std::unique_ptr<SettingsFollower> follower_;
    engine::Upscaler upscaler_;  ///< last: only the device's lock allows its destruction
};

}  // namespace d4r::runtime
