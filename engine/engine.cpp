#include "engine/engine.hpp"

#include "engine/base/background.hpp"
#include "engine/checks.hpp"
#include "engine/base/embedded.hpp"
#include "engine/feature.hpp"
#include "engine/user_model.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace d4r::engine {
namespace {

// The GPU writes its word a moment before its command buffer completes, and the application learns of that later
// still. Between frames there is no hurry, so a released feature waits this many more.
constexpr FrameNumber grace_frames = 8;
// Once a frame this much later has run, a released feature's pending frames are taken to have been thrown away.
constexpr FrameNumber abandoned_after_frames = 1024;

struct SharedNetwork {
    SharedNetwork(Preset own_preset, std::shared_ptr<const Model> own_model, const Target& own_target)
        : preset(own_preset), model(std::move(own_model)), target(own_target) {}

    Preset preset;
    std::shared_ptr<const Model> model;  ///< the user's, if it runs
    Target target;
    std::mutex mutex;  ///< held while any of its pipelines is built
    std::unique_ptr<Network> network;
    OverlayPipelines overlay;
};

struct Order {
    UpscalerDesc desc;
    bool new_feature = false;
    OverlayNeeds overlay;
};

/// No frame has used these yet.
struct Parts {
    std::list<Feature> feature;  ///< one, or none
    Overlay overlay;
};

struct Change {
    Order order;
    Look look;
    // The task writes one of these.
    Parts parts;
    std::exception_ptr failure;
    std::optional<BackgroundTask> task;  ///< last, so that it has stopped before the rest is destroyed
};

}  // namespace

bool is_integrated(const BorrowedDevice& device) {
    return vk::query_properties(device).core.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

struct Device::Impl {
    Impl(const BorrowedDevice& borrowed, const std::u8string& cache_folder) : context(borrowed, cache_folder) {}

    SharedNetwork& find_network(const UpscalerDesc& desc, const Target& target) {
        const std::shared_ptr<const Model> model = stands_in(desc.model.get(), desc.preset) ? desc.model : nullptr;
        const std::scoped_lock lock(networks_mutex);
        for (SharedNetwork& shared : networks) {
            const bool is_same = model && shared.model ? *model == *shared.model : model == shared.model;
            if (shared.preset == desc.preset && shared.target == target && is_same) {
                return shared;
            }
        }
        return networks.emplace_back(desc.preset, model, target);
    }

    /// The one member that may run beside the others: it only adds to what recorded frames use.
    Parts build(const Order& order) {
        const UpscalerDesc& desc = order.desc;
        const Target target = make_target(context.borrowed(), desc.enabled, desc.backend);
        SharedNetwork& shared = find_network(desc, target);
        const std::scoped_lock lock(shared.mutex);
        if (!shared.network) {
            shared.network = shared.model ? std::make_unique<Network>(context, *shared.model, target)
                                          : std::make_unique<Network>(context, desc.preset, target);
        }
        Parts parts;
        if (order.new_feature) {
            parts.feature.emplace_back(*shared.network, desc);
        }
        parts.overlay = Overlay::make(order.overlay, shared.overlay, shared.network->stages(), desc.output);
        throw_if_cancelled();
        return parts;
    }

    void abandon(std::list<Change>& changes) noexcept {
        for (Change& change : changes) {
            change.task->cancel();
        }
        abandoned.splice(abandoned.end(), changes);
    }

    void free_abandoned_changes() {
        abandoned.remove_if([](const Change& change) { return change.task->is_done(); });
    }

    FrameNumber next_frame() {
        last_frame = std::max<FrameNumber>(last_frame + 1, 1);  // 0 means none
        return last_frame;
    }

    void free_idle_features() {
        free_abandoned_changes();
        released.remove_if([](const Feature& feature) { return feature.frames().is_idle(); });
    }

    /// `finished` is a frame of a live feature that has run.
    void free_features_left_behind(FrameNumber finished) {
        released.remove_if([&](const Feature& feature) {
            const FrameNumber wait = feature.frames().is_idle() ? grace_frames : abandoned_after_frames;
            return is_later(finished, feature.frames().last_recorded() + wait);
        });
    }

    vk::Context context;
    std::mutex networks_mutex;  ///< guards the list, not its entries
    std::list<SharedNetwork> networks;
    std::list<Feature> released;
    std::list<Change> abandoned;  ///< their tasks may still be using the members above
    FrameNumber last_frame = 0;
};

Device::Device(const BorrowedDevice& borrowed, const std::u8string& cache_folder)
    : impl_(std::make_unique<Impl>(borrowed, cache_folder)) {}

Device::~Device() = default;

uint64_t Device::memory_bytes() const {
    return impl_->context.memory_bytes();
}

struct Upscaler::Impl {
    /// The feature that is replaced is freed some frames after its last has run.
    void take(Parts parts) {
        if (!parts.feature.empty()) {
            device->released.splice(device->released.end(), feature);
            feature.splice(feature.end(), parts.feature);
        }
        feature.front().add_overlay(std::move(parts.overlay));
    }

    Device::Impl* device = nullptr;
    /// One element: a list can hand it to the device without allocating, which a destructor must not risk.
    std::list<Feature> feature;
    std::list<Change> change;  ///< at most one
    Look look;
    IndicatorPose pose;
};

Upscaler::Upscaler(Device& device, const UpscalerDesc& desc, const Look& look) : impl_(std::make_unique<Impl>()) {
    Device::Impl& shared = device.impl();
    check_desc(shared.context, desc);
    shared.free_idle_features();
    impl_->device = &shared;
    impl_->look = look;
    impl_->take(shared.build({desc, true, OverlayNeeds::of(look)}));
}

Upscaler::~Upscaler() {
    Device::Impl& shared = *impl_->device;
    shared.abandon(impl_->change);
    shared.released.splice(shared.released.end(), impl_->feature);
    shared.free_idle_features();
}

void Upscaler::request(Preset preset, const Look& look) {
    const Feature& feature = impl_->feature.front();
    const OverlayNeeds lacking = feature.overlay().lacks(look);
    Order order{feature.desc(), preset != feature.desc().preset, lacking};
    order.desc.preset = preset;
    if (order.new_feature) {
        order.overlay = OverlayNeeds::of(look);
    }
    if (!lacking.any()) {
        impl_->look = {look.sharpness, look.view, look.indicator, (order.new_feature ? impl_->look : look).caption};
    }

    std::list<Change>& current = impl_->change;
    if (!current.empty() && current.front().order.desc.preset == preset &&
        current.front().order.overlay == order.overlay) {
        current.front().look = look;
        return;
    }
    impl_->device->abandon(current);
    if (!order.new_feature && !lacking.any()) {
        return;
    }
    std::list<Change> started(1);
    Change& change = started.front();
    change.order = order;
    change.look = look;
    change.task.emplace([&change, &shared = *impl_->device] {
        try {
            change.parts = shared.build(change.order);
        } catch (...) {
            change.failure = std::current_exception();
        }
    });
    current.splice(current.end(), started);
}

bool Upscaler::settle() {
    if (impl_->change.empty()) {
        return true;
    }
    if (!impl_->change.front().task->is_done()) {
        return false;
    }
    std::list<Change> done;
    done.swap(impl_->change);
    Change& change = done.front();
    if (change.failure) {
        std::rethrow_exception(change.failure);
    }
    impl_->take(std::move(change.parts));
    impl_->look = std::move(change.look);
    return true;
}

void Upscaler::show(const Look& look) {
    impl_->device->abandon(impl_->change);
    const Feature& feature = impl_->feature.front();
    if (const OverlayNeeds lacking = feature.overlay().lacks(look); lacking.any()) {
        impl_->take(impl_->device->build({feature.desc(), false, lacking}));
    }
    impl_->look = look;
}

void Upscaler::restart() {
    const Feature& feature = impl_->feature.front();
    impl_->take(impl_->device->build({feature.desc(), true, feature.overlay().parts()}));
}

void Upscaler::pose_indicator(const IndicatorPose& pose) {
    impl_->pose = pose;
}

const Look& Upscaler::look() const {
    return impl_->look;
}

void Upscaler::evaluate(VkCommandBuffer cmd, const Frame& frame) {
    Device::Impl& shared = *impl_->device;
    Feature& feature = impl_->feature.front();
    if (cmd == VK_NULL_HANDLE) {
        throw Error(Fault::invalid_argument, "the command buffer is null");
    }
    check_frame(shared.context, feature.desc(), frame);
    if (const FrameNumber finished = feature.frames().last_finished(); finished != 0) {
        shared.free_features_left_behind(finished);
    }
    shared.free_abandoned_changes();
    feature.record(vk::Commands(shared.context, cmd), frame, shared.next_frame(), impl_->look, impl_->pose);
}

std::span<const std::string_view> Upscaler::stage_names() {
    static constexpr std::array<std::string_view, 4> names{"exposure", "input", "trunk", "reconstruct"};
    return names;
}

}  // namespace d4r::engine
