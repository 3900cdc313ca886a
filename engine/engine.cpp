#include "engine/engine.hpp"

#include "engine/base/background.hpp"
#include "engine/base/embedded.hpp"
#include "engine/base/pipeline_batch.hpp"
#include "engine/checks.hpp"
#include "engine/feature.hpp"
#include "engine/mask_maker.hpp"
#include "engine/user_model.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace d4r::engine {
namespace {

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
    std::shared_ptr<Feature> feature;  ///< or none
    Overlay overlay;
    uint64_t bytes = 0;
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

struct Device::Impl {
    Impl(const BorrowedDevice& borrowed, const std::u8string& cache_folder) : context(borrowed, cache_folder) {}

    SharedNetwork& find_network(const UpscalerDesc& desc, const Target& target) {
        const std::shared_ptr<const Model> model = stands_in(desc.model.get(), desc.preset) ? desc.model : nullptr;
        const std::scoped_lock lock(networks_mutex);
        ledger.prepare();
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
            vk::PipelineBatch batch(context);
            auto network = shared.model ? std::make_unique<Network>(context, *shared.model, target)
                                        : std::make_unique<Network>(context, desc.preset, target);
            network->stages().prepare(desc.upscale_alpha);
            batch.build();
            shared.network = std::move(network);
        }
        const uint64_t before = vk::bytes_allocated_by_thread();
        Parts parts;
        if (order.new_feature) {
            parts.feature = std::make_shared<Feature>(*shared.network, desc);
        }
        parts.overlay = Overlay::make(order.overlay, shared.overlay, shared.network->stages(), desc.output);
        parts.bytes = vk::bytes_allocated_by_thread() - before;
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

    vk::Context context;
    std::mutex networks_mutex;  ///< guards the list, not its entries
    std::list<SharedNetwork> networks;
    std::optional<MaskMaker> mask_maker;
    Ledger ledger{context};
    std::list<Change> abandoned;  ///< their tasks may still be using the members above
};

Device::Device(const BorrowedDevice& borrowed, const std::u8string& cache_folder)
    : impl_(std::make_unique<Impl>(borrowed, cache_folder)) {}

Device::~Device() = default;

uint64_t Device::memory_bytes() const {
    return impl_->context.memory_bytes();
}

void Device::hold(VkCommandBuffer cmd, std::shared_ptr<const void> object, uint64_t bytes) {
    impl_->ledger.hold(cmd, std::move(object), bytes);
}

void Device::forget(VkCommandBuffer cmd) noexcept {
    impl_->ledger.forget(cmd);
}

void Device::make_mask(VkCommandBuffer cmd, const MaskFrame& frame, const MaskRecipe& recipe) {
    check_mask_frame(impl_->context, frame);
    if (!impl_->mask_maker) impl_->mask_maker.emplace(impl_->context);
    impl_->ledger.begin_frame(cmd);
    if (frame.views) impl_->ledger.hold(cmd, frame.views);
    impl_->mask_maker->record(vk::Commands(impl_->context, cmd), impl_->ledger, frame, recipe);
}

struct Upscaler::Impl {
    void take(Parts parts) {
        if (parts.feature) {
            feature = std::move(parts.feature);
            bytes = 0;
        }
        feature->add_overlay(std::move(parts.overlay));
        bytes += parts.bytes;
    }

    Device::Impl* device = nullptr;
    std::shared_ptr<Feature> feature;
    uint64_t bytes = 0;  ///< the feature's
    /// At most one. A list can hand it to the device without allocating, which a destructor must not risk.
    std::list<Change> change;
    Look look;
    float sharpness = 0;  ///< the game's
    IndicatorPose pose;
};

Upscaler::Upscaler(Device& device, const UpscalerDesc& desc, const Look& look) : impl_(std::make_unique<Impl>()) {
    Device::Impl& shared = device.impl();
    check_desc(shared.context, desc);
    impl_->device = &shared;
    impl_->look = look;
    impl_->take(shared.build({desc, true, OverlayNeeds::of(look)}));
}

Upscaler::~Upscaler() {
    impl_->device->abandon(impl_->change);
    impl_->device->free_abandoned_changes();
}

void Upscaler::request(Preset preset, const Look& look) {
    const Feature& feature = *impl_->feature;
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
    const Feature& feature = *impl_->feature;
    if (const OverlayNeeds lacking = feature.overlay().lacks(look); lacking.any()) {
        impl_->take(impl_->device->build({feature.desc(), false, lacking}));
    }
    impl_->look = look;
}

void Upscaler::sharpen(float sharpness) {
    impl_->sharpness = sharpness;
}

void Upscaler::restart(Preset preset) {
    Order order{impl_->feature->desc(), true, impl_->feature->overlay().parts()};
    order.desc.preset = preset;
    impl_->take(impl_->device->build(order));
}

void Upscaler::pose_indicator(const IndicatorPose& pose) {
    impl_->pose = pose;
}

Look Upscaler::look() const {
    Look look = impl_->look;
    if (look.sharpness == 0) look.sharpness = impl_->sharpness;
    return look;
}

std::optional<FrameTime> Upscaler::time() const {
    return impl_->feature->time();
}

uint64_t Upscaler::memory_bytes() const {
    return impl_->bytes;
}

void Upscaler::evaluate(VkCommandBuffer cmd, const Frame& frame) {
    Device::Impl& shared = *impl_->device;
    Feature& feature = *impl_->feature;
    if (cmd == VK_NULL_HANDLE) {
        throw Error(Fault::invalid_argument, "the command buffer is null");
    }
    check_frame(shared.context, feature.desc(), frame);
    shared.free_abandoned_changes();
    shared.ledger.begin_frame(cmd);
    shared.ledger.hold(cmd, impl_->feature, impl_->bytes);
    if (frame.views) {
        shared.ledger.hold(cmd, frame.views);
    }
    feature.record(vk::Commands(shared.context, cmd), frame, shared.ledger, look(), impl_->pose);
}

std::span<const char* const> Upscaler::stage_names() {
    static constexpr std::array names{"exposure", "input", "trunk", "reconstruct"};
    return names;
}

}  // namespace d4r::engine
