// All that a shim calls: the devices that hosts have added, and the features that live on them. Any thread may call
// these. They throw engine::Error, and never call a shim back.
#pragma once

#include "interop/device.hpp"
#include "runtime/order.hpp"

namespace d4r::runtime {

using interop::Api;

/// The host's own handle for a device. Null stands for the API's latest device, or in remove_devices for all of them.
struct DeviceKey {
    Api api;
    const void* handle = nullptr;
};

/// From 1, and never used twice.
using FeatureId = uint32_t;

/// Makes it the latest. A device that is already known keeps its features. False if it is sure to be one.
bool add_device(DeviceKey key, std::unique_ptr<interop::Device> interop);
/// Releases their features too. The GPU must have finished with them.
void remove_devices(DeviceKey key);
[[nodiscard]] bool has_devices();
/// Throws unless the device is known.
void require_device(DeviceKey key);

struct Created {
    FeatureId id = 0;
    Preset preset = Preset::automatic;
    Backend backend = Backend::automatic;
};

/// Allocates and builds pipelines, while other threads' frames go on.
[[nodiscard]] Created create_feature(DeviceKey key, Order order);
/// `commands` is the host's command buffer, command list or context, and is not null.
void evaluate_feature(Api api, FeatureId id, void* commands, const interop::Frame& frame);
void release_feature(FeatureId id);
/// Throws unless the feature lives.
void require_feature(FeatureId id);

// These add a call that the shim has refused to each capture, with as much of it as was read.
void note_refusal(const Order& order, const char* reason) noexcept;
void note_refusal(FeatureId id, const interop::Frame& frame, const char* reason) noexcept;

/// Output size over render size in one of an ABI's modes.
struct Ratios {
    double optimal;
    double largest;
};

struct RenderSizes {
    VkExtent2D optimal, least, most;
};

/// What to tell a game that asks. The player's settings go before `usual`.
[[nodiscard]] RenderSizes render_sizes(VkExtent2D output, Mode mode, Ratios usual);

/// Whether a Direct3D 12 game's resources come in the states of Unreal's plugin, if the player has said.
[[nodiscard]] std::optional<bool> forced_unreal_states();

[[nodiscard]] uint64_t memory_bytes();

}  // namespace d4r::runtime
