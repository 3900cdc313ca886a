// How fast a GPU has been measured to be, and what follows for the presets that it has not run.
#pragma once

#include "runtime/order.hpp"

namespace d4r::runtime {

struct Speed {
    Preset preset = Preset::e;  ///< that ran
    engine::FrameTime time;

    /// A cautious estimate for a frame of any preset.
    [[nodiscard]] double milliseconds(Preset wanted, Backend backend) const;
};

/// The name under which a speed is remembered.
[[nodiscard]] std::string speed_key(std::span<const uint8_t> gpu_uuid, Backend backend, VkExtent2D output);

// The first speed of a key stays, in this process and in the user's folder, so that the choice of preset does.
// Any thread may call these, under any lock.

[[nodiscard]] std::optional<Speed> recall_speed(const std::string& key);
void remember_speed(const std::string& key, const Speed& speed);

}  // namespace d4r::runtime
