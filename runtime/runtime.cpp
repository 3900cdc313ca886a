#include "runtime/runtime.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <shared_mutex>

#include "engine/checks.hpp"
#include "runtime/capture/values.hpp"
#include "runtime/immortal.hpp"
#include "runtime/live_feature.hpp"
#include "runtime/location.hpp"
#include "runtime/log.hpp"
#include "runtime/settings/text.hpp"
#include "runtime/status.hpp"

namespace d4r::runtime {
namespace {

using engine::Error;
using engine::Fault;

constexpr std::array<std::string_view, 3> api_names{"vulkan", "d3d11", "d3d12"};

struct Device {
    Device(DeviceKey device_key, std::unique_ptr<interop::Device> host)
        : key(device_key),
          interop(std::move(host)),
          recorder(api_names.at(static_cast<size_t>(key.api)), interop->vulkan()) {}

    [[nodiscard]] bool matches(DeviceKey other) const {
        return other.api == key.api && (!other.handle || other.handle == key.handle);
    }

    const DeviceKey key;

    std::shared_mutex building;  ///< shared while a feature is built, which its removal waits for. Taken first
    std::mutex mutex;            ///< guards the rest, and serialises the engine
    std::unique_ptr<interop::Device> interop;  ///< null once the device is removed
    std::optional<engine::Device> engine;      ///< made for the first feature: many games add a device and never use it
    std::map<FeatureId, std::unique_ptr<LiveFeature>> features;
    capture::Recorder recorder;
    /// Its handle has been added again, and may now be that of a new device at the address of one that was destroyed.
    /// So none of its objects is touched, unless a frame for one of its features shows it to be alive.
    std::atomic<bool> is_in_doubt = false;
    size_t leases = 0;  ///< guarded by `adding`
};
using Devices = std::vector<std::shared_ptr<Device>>;

/// Held while a device is added, or while a lease ends. Taken before any other.
std::mutex adding;

struct Registry {
    /// Guards the members below, briefly. It may be taken while a Device's mutex is held, never the other way round.
    std::mutex mutex;
    Devices devices;  ///< the latest is last
    Devices abandoned;
    std::map<FeatureId, std::shared_ptr<Device>> owners;
    FeatureId last_id = 0;

    void forget_features(const Device& device) {
        std::erase_if(owners, [&](const auto& entry) { return entry.second.get() == &device; });
    }
};

template <typename Body>
auto with_registry(const Body& body) {
    auto& registry = immortal<Registry>();
    const std::scoped_lock lock(registry.mutex);
    return body(registry);
}

Error unknown_device() {
    return {Fault::unknown_device, "d4r is not initialised for this device"};
}

Error unknown_feature() {
    return {Fault::unknown_feature, "this feature was never created, or is already released"};
}

Devices all_devices() {
    return with_registry([](Registry& registry) { return registry.devices; });
}

/// Of several with one handle, the first that is not in doubt.
std::shared_ptr<Device> find_device(DeviceKey key) {
    const Devices devices = all_devices();
    const auto latest =
        std::find_if(devices.rbegin(), devices.rend(), [&](const auto& one) { return one->matches(key); });
    if (latest == devices.rend()) throw unknown_device();
    for (const auto& device : devices) {
        if (device->matches((*latest)->key) && !device->is_in_doubt) return device;
    }
    return *latest;
}

/// A live feature's device, locked.
struct Owner {
    explicit Owner(FeatureId id) : device(find(id)), lock(device->mutex) {
        std::ignore = find(id);  // another thread may have released it meanwhile
    }

    static std::shared_ptr<Device> find(FeatureId id) {
        return with_registry([&](Registry& registry) {
            const auto entry = registry.owners.find(id);
            if (entry == registry.owners.end()) throw unknown_feature();
            return entry->second;
        });
    }

    std::shared_ptr<Device> device;
    std::scoped_lock<std::mutex> lock;
};

template <typename Make>
void add_to_captures(const Make& make) noexcept try {
    for (const auto& device : all_devices()) {
        if (!device->recorder.is_recording()) continue;
        const std::scoped_lock lock(device->mutex);
        device->recorder.add(make);
    }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a replay makes none of these calls
}

capture::Call refused(capture::Call call, const char* reason) {
    call.refused = true;
    call.notes.emplace(capture::note::reason, reason);
    return call;
}

/// Whether `known` can go on serving a handle that is added again. Else it falls into doubt.
bool serves_again(Device& known, const interop::Device& added, bool is_leased) {
    const std::scoped_lock lock(known.mutex);
    if (!known.interop) return false;
    const std::optional<bool> is_same = added.is_same(*known.interop);
    if (is_same == false) with_registry([&](Registry& registry) { registry.forget_features(known); });
    known.is_in_doubt =
        !is_same.value_or(is_leased || !known.engine);  // without an engine it has nothing on the device
    return !known.is_in_doubt;
}

/// Under `adding`.
bool add(DeviceKey key, std::unique_ptr<interop::Device> interop, bool is_leased) {
    std::ignore = load_settings();
    const std::string gpu = engine::vk::query_properties(interop->vulkan()).core.deviceName;
    log::info("d4r " D4R_VERSION " on " + gpu + ", as " + settings::utf8(library_path().filename()));
    status::device(gpu);

    Devices known = all_devices();
    std::erase_if(known, [&](const auto& device) { return !device->matches(key); });
    const auto serving =
        std::ranges::count_if(known, [&](const auto& device) { return serves_again(*device, *interop, is_leased); });
    with_registry([&](Registry& registry) {
        std::ranges::stable_partition(registry.devices, [&](const auto& device) { return !device->matches(key); });
    });
    if (serving != 0) return false;
    const auto added = std::make_shared<Device>(key, std::move(interop));
    const std::scoped_lock lock(added->mutex);
    with_registry([&](Registry& registry) { registry.devices.push_back(added); });
    added->recorder.follow(current_settings()->capture);
    return true;
}

template <typename Matches>
void remove(const Matches& matches) {
    Devices leaving;
    with_registry([&](Registry& registry) {
        std::ranges::copy_if(registry.devices, std::back_inserter(leaving), matches);
        registry.abandoned.reserve(registry.abandoned.size() + leaving.size());
        std::erase_if(registry.devices, matches);
    });
    if (leaving.empty()) throw unknown_device();
    for (const auto& device : leaving) {
        const std::scoped_lock no_builds(device->building);
        const std::scoped_lock lock(device->mutex);
        const bool is_abandoned = device->is_in_doubt && device->engine;
        with_registry([&](Registry& registry) {
            registry.forget_features(*device);
            if (is_abandoned) registry.abandoned.push_back(device);
        });
        if (is_abandoned) {
            log::info("a device was initialised twice, and may be gone: what was made before that is not freed");
            continue;
        }
        device->interop->wait_for_all();
        device->recorder.finish();
        device->features.clear();
        device->engine.reset();
        device->interop.reset();
    }
    log::debug("shut down");
}

void end_lease(Device* device) noexcept try {
    const std::scoped_lock one_at_a_time(adding);
    if (--device->leases == 0) remove([&](const auto& one) { return one.get() == device; });
} catch (const std::exception& error) {
    log::error(error.what());
}

Created describe(FeatureId id, const LiveFeature& feature) {
    return {id, feature.plan().preset, feature.plan().backend, feature.memory_bytes()};
}

double ratio_in(const Settings& settings, Mode mode, double usual) {
    return mode == Mode::native ? 1 : settings.ratios.at(static_cast<size_t>(mode)).value_or(usual);
}

}  // namespace

bool add_device(DeviceKey key, std::unique_ptr<interop::Device> interop) {
    const std::scoped_lock one_at_a_time(adding);
    return add(key, std::move(interop), false);
}

void remove_devices(DeviceKey key) {
    remove([&](const auto& device) { return device->matches(key); });
}

Lease lease_device(DeviceKey key, std::unique_ptr<interop::Device> interop) {
    std::unique_lock one_at_a_time(adding);
    add(key, std::move(interop), true);
    Device* const device = find_device(key).get();  // the registry holds it until its last lease ends
    ++device->leases;
    one_at_a_time.unlock();
    return {key, {device, end_lease}};
}

bool has_devices() {
    return !all_devices().empty();
}

void require_device(DeviceKey key) {
    std::ignore = find_device(key);
}

Created create_feature(DeviceKey key, Order order) {
    const std::shared_ptr<Device> device = find_device(key);
    engine::check_output_size(order.output);
    engine::check_render_size(order.render, order.output);
    const Settings settings = order.follows_player ? *load_settings() : Settings();

    const std::shared_lock building(device->building);
    std::unique_lock lock(device->mutex);
    if (!device->interop) throw unknown_device();
    order.device_features |= device->interop->enabled_features();
    if (!device->engine)
        device->engine.emplace(device->interop->vulkan(), current_settings()->pipeline_cache.u8string());
    device->interop->collect(*device->engine);
    lock.unlock();

    const FeatureId id = with_registry([](Registry& registry) { return ++registry.last_id; });
    auto built =
        std::make_unique<LiveFeature>(id, order, settings, *device->engine, *device->interop, device->recorder);

    lock.lock();
    std::unique_ptr<LiveFeature> owned = std::move(built);  // from here it dies under the lock, if it must
    LiveFeature& feature = *(device->features[id] = std::move(owned));
    with_registry([&](Registry& registry) { registry.owners.emplace(id, device); });
    feature.capture_creation();
    if (!order.is_render_a_guess) announce(feature.plan());  // else its first frame does
    return describe(id, feature);
}

void evaluate_feature(Api api, FeatureId id, void* commands, const interop::Frame& frame) {
    const Owner owner(id);
    Device& device = *owner.device;
    if (device.key.api != api) throw Error(Fault::unknown_feature, "this feature belongs to another graphics API");
    device.is_in_doubt = false;
    device.features.at(id)->evaluate(commands, frame);
}

void make_mask(FeatureId id, void* commands, const interop::Frame& images, const engine::MaskRecipe& recipe) {
    const Owner owner(id);
    const std::unique_ptr<interop::Loan> loan = owner.device->interop->borrow(commands, images, images.render);
    const engine::Frame& frame = loan->frame;
    owner.device->engine->make_mask(loan->commands,
                                    {frame.render, frame.colour, frame.motion, frame.output, frame.views}, recipe);
    loan->complete();
}

Created describe_feature(FeatureId id) {
    const Owner owner(id);
    return describe(id, *owner.device->features.at(id));
}

void release_feature(FeatureId id) {
    const Owner owner(id);
    Device& device = *owner.device;
    with_registry([&](Registry& registry) { registry.owners.erase(id); });
    if (device.is_in_doubt) return;
    device.features.at(id)->capture_release();
    device.features.erase(id);
    device.interop->feature_released();
    device.interop->collect(*device.engine);
}

void require_feature(FeatureId id) {
    std::ignore = Owner::find(id);
}

void note_refusal(const Order& order, const char* reason) noexcept {
    add_to_captures([&] { return refused(capture::make_call(0, order, order), reason); });
}

void note_refusal(FeatureId id, const interop::Frame& frame, const char* reason) noexcept {
    add_to_captures([&] { return refused(capture::make_call(id, frame, frame), reason); });
}

RenderSizes render_sizes(VkExtent2D output, Mode mode, Ratios usual) {
    const std::shared_ptr<const Settings> settings = recent_settings();
    RenderSizes sizes{};
    for (const auto side : {&VkExtent2D::width, &VkExtent2D::height}) {
        const uint32_t native = output.*side - (settings->native_minus_one ? 1 : 0);
        sizes.optimal.*side = sizes.least.*side = sizes.most.*side = native;
        if (mode == Mode::native) continue;
        const auto length = [&](double ratio) {
            const auto nearest = static_cast<uint32_t>(std::lround(output.*side / ratio));
            return std::min(usual.divide ? usual.divide(output.*side, ratio) : nearest, native);
        };
        const double optimal = ratio_in(*settings, mode, usual.optimal);
        // Some games switch their upscaler off when its range is a single size.
        sizes.optimal.*side = settings->force_native ? native : length(optimal);
        sizes.least.*side = settings->force_native ? native - 1 : length(std::max(optimal, usual.largest));
    }
    add_to_captures([&] {
        return capture::Call{
            .parameters = {{"output.width", output.width},
                           {"output.height", output.height},
                           {"mode", static_cast<uint32_t>(mode)}},
            .in_force = {{"render.width", sizes.optimal.width}, {"render.height", sizes.optimal.height}},
            .notes = {{capture::note::call, "Render size"}}};
    });
    return sizes;
}

double ratio(Mode mode, double usual) {
    const std::shared_ptr<const Settings> settings = recent_settings();
    return settings->force_native ? 1 : ratio_in(*settings, mode, usual);
}

std::optional<bool> forced_unreal_states() {
    const ResourceStates states = current_settings()->resource_states;
    return states == ResourceStates::automatic ? std::nullopt : std::optional(states == ResourceStates::unreal);
}

uint64_t memory_bytes() {
    uint64_t total = 0;
    for (const auto& device : all_devices()) {
        const std::scoped_lock lock(device->mutex);
        if (device->engine) total += device->engine->memory_bytes();
    }
    return total;
}

}  // namespace d4r::runtime
