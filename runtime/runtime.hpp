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

/// A device stays known for as long as a copy of any of its leases lives, and the last one frees all that is on it.
struct Lease {
    DeviceKey key;
    std::shared_ptr<const void> hold;
};

/// In place of add_device() and remove_devices(), for a host that keeps its device for as long as it has a lease.
[[nodiscard]] Lease lease_device(DeviceKey key, std::unique_ptr<interop::Device> interop);

struct Created {
    FeatureId id = 0;
    Preset preset = Preset::automatic;
    Backend backend = Backend::automatic;
    uint64_t memory_bytes = 0;  ///< without what it shares with other features
};

/// Allocates and builds pipelines, while other threads' frames go on.
[[nodiscard]] Created create_feature(DeviceKey key, Order order);
/// `commands` is the host's command buffer, command list or context, and is not null.
void evaluate_feature(Api api, FeatureId id, void* commands, const interop::Frame& frame);
/// On the feature's device. The mask is the output of `images`, and the opaque picture stands in the place of the
/// motion.
void make_mask(FeatureId id, void* commands, const interop::Frame& images, const engine::MaskRecipe& recipe);
/// As it runs now.
[[nodiscard]] Created describe_feature(FeatureId id);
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
    /// How the ABI turns an output's side into the render's. By default it rounds to the nearest.
    uint32_t (*divide)(uint32_t side, double ratio) = nullptr;
};

struct RenderSizes {
    VkExtent2D optimal, least, most;
};

/// What to tell a game that asks. The player's settings go before `usual`.
[[nodiscard]] RenderSizes render_sizes(VkExtent2D output, Mode mode, Ratios usual);

[[nodiscard]] double ratio(Mode mode, double usual);

/// Whether a Direct3D 12 game's resources come in the states of Unreal's plugin, if the player has said.
[[nodiscard]] std::optional<bool> forced_unreal_states();

[[nodiscard]] uint64_t memory_bytes();

}  // namespace d4r::runtime
