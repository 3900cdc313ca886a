#include "ngx_shim/runtime.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "ngx_shim/failure.hpp"
#include "ngx_shim/immortal.hpp"
#include "ngx_shim/live_feature.hpp"
#include "ngx_shim/log.hpp"
#include "runtime/status.hpp"

namespace d4r::ngx {

namespace {

std::string_view name(Api api) {
    constexpr std::array<std::string_view, 3> names{"vulkan", "d3d11", "d3d12"};
    return names.at(static_cast<size_t>(api));
}

}  // namespace

struct Runtime::Device {
    Device(DeviceKey device_key, std::unique_ptr<Front> device_front)
        : key(device_key), front(std::move(device_front)), recorder(name(key.api), front->vulkan()) {}

    [[nodiscard]] bool matches(DeviceKey other) const {
        return other.api == key.api && (!other.handle || other.handle == key.handle);
    }

    const DeviceKey key;

    std::mutex mutex;                      ///< guards the rest, and serialises the engine
    std::unique_ptr<Front> front;          ///< null once the device is removed
    std::optional<engine::Device> engine;  ///< made for the first feature: many games initialise NGX and never use it
    std::map<uint32_t, LiveFeature> features;
    capture::Recorder recorder;
};

namespace {

Failure not_initialised() {
    return {Result::not_initialized, "NGX is not initialised for this device"};
}

Failure unknown_feature() {
    return {Result::feature_not_found, "this feature was never created, or is already released"};
}

/// The engine's stage names as C strings.
struct StageNames {
    StageNames() {
        for (const std::string_view stage : engine::Upscaler::stage_names()) {
            pointers.push_back(texts.emplace_back(stage).c_str());
        }
    }

    std::deque<std::string> texts;
    std::vector<const char*> pointers;
};

void write_choices(Parameters& parameters, const Plan& plan) {
    const auto& stages = immortal<StageNames>().pointers;
    parameters.set(key::chosen_preset, plan.preset);
    parameters.set(key::chosen_backend, plan.backend);
    parameters.set(key::stage_count, static_cast<uint32_t>(stages.size()));
    parameters.set(key::stage_names, stages.data());
}

}  // namespace

void Runtime::add_device(DeviceKey key, std::unique_ptr<Front> front) {
    const auto added = std::make_shared<Device>(key, std::move(front));
    const std::scoped_lock device_lock(added->mutex);
    {
        const std::scoped_lock lock(mutex_);
        if (std::ranges::any_of(devices_, [&](const auto& device) { return device->matches(key); })) return;
        devices_.push_back(added);
    }
    added->recorder.follow(current_settings()->capture);
}

void Runtime::remove_devices(DeviceKey key) {
    std::vector<std::shared_ptr<Device>> leaving;
    {
        const std::scoped_lock lock(mutex_);
        const auto matches = [&](const auto& device) { return device->matches(key); };
        std::ranges::copy_if(devices_, std::back_inserter(leaving), matches);
        std::erase_if(devices_, matches);
    }
    if (leaving.empty()) throw not_initialised();
    for (const auto& device : leaving) {
        const std::scoped_lock device_lock(device->mutex);
        device->front->finish();
        device->recorder.finish();
        device->features.clear();
        device->engine.reset();
        device->front.reset();
        const std::scoped_lock lock(mutex_);
        std::erase_if(owners_, [&](const auto& entry) { return entry.second == device; });
    }
}

bool Runtime::has_devices() const {
    const std::scoped_lock lock(mutex_);
    return !devices_.empty();
}

void Runtime::require_device(DeviceKey key) const {
    std::ignore = find_device(key);
}

Handle* Runtime::create_feature(DeviceKey key, Parameters& parameters) {
    const std::shared_ptr<Device> device = find_device(key);
    FeatureOrder order(parameters);

    std::unique_lock device_lock(device->mutex);
    if (!device->front) throw not_initialised();
    order.request.device_features |= device->front->device_features();
    if (!device->engine) device->engine.emplace(device->front->vulkan(), current_settings()->pipeline_cache.u8string());

    std::unique_lock lock(mutex_);
    Handle& handle = handles_.emplace_back(Handle{static_cast<uint32_t>(handles_.size() + 1)});
    lock.unlock();
    LiveFeature& feature =
        device->features.try_emplace(handle.id, handle, order, *device->engine, *device->front, device->recorder)
            .first->second;
    lock.lock();
    owners_.emplace(handle.id, device);
    lock.unlock();
    const Plan plan = feature.plan();
    device_lock.unlock();

    write_choices(parameters, plan);
    log::info("upscaling " + plan.summary);
    d4r::runtime::status::feature(plan.summary, plan.lacks_features);
    return &handle;
}

void Runtime::evaluate_feature(Api api, Handle handle, void* commands, const Parameters& parameters) {
    const std::shared_ptr<Device> device = find_owner(handle);
    const std::scoped_lock device_lock(device->mutex);
    const auto entry = device->features.find(handle.id);
    if (entry == device->features.end()) throw unknown_feature();
    if (device->key.api != api)
        throw Failure(Result::feature_not_found, "this feature belongs to another graphics API");
    entry->second.evaluate(commands, parameters);
}

void Runtime::release_feature(Handle handle) {
    const std::shared_ptr<Device> device = find_owner(handle);
    const std::scoped_lock device_lock(device->mutex);
    const auto entry = device->features.find(handle.id);
    if (entry == device->features.end()) throw unknown_feature();
    device->front->feature_released();
    entry->second.capture_release();
    device->features.erase(entry);
    const std::scoped_lock lock(mutex_);
    owners_.erase(handle.id);
}

void Runtime::add_to_captures(const std::function<capture::Call()>& make) const noexcept try {
    for (const auto& device : all_devices()) {
        if (!device->recorder.is_recording()) continue;
        const capture::Call call = make();  // before the lock, since it calls the host's parameter object
        const std::scoped_lock device_lock(device->mutex);
        device->recorder.add([&]() -> const capture::Call& { return call; });
    }
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a replay makes none of these calls
}

uint64_t Runtime::memory_bytes() const {
    uint64_t total = 0;
    for (const auto& device : all_devices()) {
        const std::scoped_lock device_lock(device->mutex);
        if (device->engine) total += device->engine->memory_bytes();
    }
    return total;
}

std::vector<std::shared_ptr<Runtime::Device>> Runtime::all_devices() const {
    const std::scoped_lock lock(mutex_);
    return devices_;
}

std::shared_ptr<Runtime::Device> Runtime::find_device(DeviceKey key) const {
    const std::scoped_lock lock(mutex_);
    const auto latest =
        std::find_if(devices_.rbegin(), devices_.rend(), [&](const auto& device) { return device->matches(key); });
    if (latest == devices_.rend()) throw not_initialised();
    return *latest;
}

std::shared_ptr<Runtime::Device> Runtime::find_owner(Handle handle) const {
    const std::scoped_lock lock(mutex_);
    const auto entry = owners_.find(handle.id);
    if (entry == owners_.end()) throw unknown_feature();
    return entry->second;
}

Runtime& runtime() {
    return immortal<Runtime>();
}

}  // namespace d4r::ngx
