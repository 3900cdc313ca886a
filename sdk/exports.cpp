// The functions of d4r.h.
#ifndef _WIN32
#define D4R_API __attribute__((visibility("default")))
#endif
#include <d4r.h>

#include <algorithm>
#include <cstring>

#include "common/jitter.hpp"
#include "interop/vulkan/device.hpp"
#include "interop/vulkan/features.hpp"
#include "runtime/context.hpp"
#include "runtime/guard.hpp"
#include "runtime/handles.hpp"
#include "runtime/log.hpp"

namespace d4r::sdk {
namespace {

using engine::Fault;
using interop::Role;
using runtime::cleared;
using runtime::required;
using Failure = runtime::Refusal<d4r_result>;

static_assert(D4R_FLAG_HDR == runtime::flag::hdr &&
              D4R_FLAG_MOTION_AT_OUTPUT_SIZE == runtime::flag::motion_at_render_size &&
              D4R_FLAG_MOTION_JITTERED == runtime::flag::motion_jittered &&
              D4R_FLAG_DEPTH_INVERTED == runtime::flag::depth_inverted &&
              D4R_FLAG_AUTO_EXPOSURE == runtime::flag::auto_exposure &&
              D4R_FLAG_UPSCALE_ALPHA == runtime::flag::upscale_alpha);
static_assert(D4R_PRESET_LITE == static_cast<int>(runtime::Preset::lite) &&
              D4R_BACKEND_COOPMAT == static_cast<int>(runtime::Backend::coopmat));

struct Listener {
    d4r_log_callback callback = nullptr;
    void* user = nullptr;
};

struct Device {
    Listener listener;
    runtime::Lease lease;
    uint32_t features = 0;
};

struct Upscaler {
    explicit Upscaler(const Device& device) : listener(device.listener), context(device.lease) {}

    Listener listener;
    runtime::Context context;
};

using Devices = runtime::Handles<Device>;
using Upscalers = runtime::Handles<Upscaler>;

d4r_result result_of(Fault fault) {
    switch (fault) {
    case Fault::invalid_argument:
    case Fault::null_argument: return D4R_ERROR_INVALID_ARGUMENT;
    case Fault::unknown_device:
    case Fault::unknown_feature: return D4R_ERROR_INVALID_HANDLE;
    case Fault::unsupported_device:
    case Fault::unavailable_backend: return D4R_ERROR_UNSUPPORTED;
    case Fault::unsupported_input_format:
    case Fault::unsupported_output_format:
    case Fault::unwritable_output: return D4R_ERROR_FORMAT;
    case Fault::bad_model: return D4R_ERROR_MODEL;
    case Fault::out_of_memory: return D4R_ERROR_OUT_OF_MEMORY;
    case Fault::device_lost: return D4R_ERROR_DEVICE_LOST;
    case Fault::platform: break;
    }
    return D4R_ERROR_UNKNOWN;
}

constexpr runtime::Codes<d4r_result> codes{result_of, d4r_result_name, D4R_ERROR_OUT_OF_MEMORY, D4R_ERROR_UNKNOWN,
                                           D4R_ERROR_UNSUPPORTED};

/// `body` says who hears of the call, as soon as it knows.
template <typename Body>
d4r_result serve(const char* call, const Body& body) noexcept {
    Listener listener;
    const d4r_result result = runtime::guarded(codes, D4R_SUCCESS, call, [&] { body(listener); });
    runtime::log::deliver([&](const runtime::log::Line& line) {
        const uint32_t level = static_cast<uint32_t>(line.level) - static_cast<uint32_t>(runtime::Verbosity::debug);
        if (listener.callback) listener.callback(listener.user, level, line.text.c_str());
    });
    return result;
}

template <typename Object>
std::shared_ptr<Object> heard_by(Listener& listener, std::shared_ptr<Object> object) {
    listener = object->listener;
    return object;
}

/// A structure of a later header serves, as long as it sets nothing new.
template <typename Structure>
Structure& checked(Structure* given, const char* name) {
    constexpr uint32_t largest = 4096;
    const uint32_t size = required(given, name)->struct_size;
    const auto* bytes = reinterpret_cast<const unsigned char*>(given);
    if (size < sizeof(Structure) || size > largest) {
        throw Failure(D4R_ERROR_VERSION, std::string(name) + " has struct_size " + std::to_string(size) + ", not " +
                                             std::to_string(sizeof(Structure)));
    }
    if (std::any_of(bytes + sizeof(Structure), bytes + size, [](unsigned char byte) { return byte != 0; })) {
        throw Failure(D4R_ERROR_VERSION, std::string(name) + " sets a member that needs a later d4r than " D4R_VERSION);
    }
    return *given;
}

runtime::Order read_order(const d4r_upscaler_info& info, uint32_t features) {
    if ((info.flags & ~runtime::flag::all) != 0)
        throw Failure(D4R_ERROR_VERSION, "a flag needs a later d4r than " D4R_VERSION);
    const bool is_unknown = info.render_size.width == 0 && info.render_size.height == 0;
    runtime::Order order{.render = is_unknown
                                       ? VkExtent2D{(info.output_size.width + 1) / 2, (info.output_size.height + 1) / 2}
                                       : info.render_size,
                         .output = info.output_size,
                         .flags = info.flags ^ runtime::flag::motion_at_render_size,
                         .device_features = features,
                         .is_render_a_guess = is_unknown};
    runtime::read_wishes(order, info.preset, info.backend, info.model);
    return order;
}

std::optional<interop::Resource> read_image(const d4r_image& given, const char* name, bool is_output = false) {
    if (!given.image && !given.view) return std::nullopt;
    const bool is_new = is_output && given.layout == VK_IMAGE_LAYOUT_UNDEFINED;
    const VkImageSubresourceRange range{.baseMipLevel = given.mip_level, .baseArrayLayer = given.array_layer};
    return interop::Resource{given.image,
                             name,
                             given.origin,
                             static_cast<uint32_t>(is_new ? VK_IMAGE_LAYOUT_GENERAL : given.layout),
                             {given.view, given.format, given.size, range, is_output, is_new}};
}

interop::Frame read_frame(const d4r_frame& given) {
    if (given.render_size.width == 0 || given.render_size.height == 0)
        throw Failure(D4R_ERROR_INVALID_ARGUMENT, "the render size is 0");
    interop::Frame frame;
    frame[Role::colour] = read_image(given.colour, "colour");
    frame[Role::depth] = read_image(given.depth, "depth");
    frame[Role::motion] = read_image(given.motion, "motion");
    frame[Role::exposure] = read_image(given.exposure, "exposure");
    frame[Role::bias_current] = read_image(given.reactive, "reactive");
    frame[Role::output] = read_image(given.output, "output", true);
    frame.render = given.render_size;
    frame.output_size = given.output_size;
    frame.jitter = std::to_array(given.jitter);
    frame.motion_scale = std::to_array(given.motion_scale);
    frame.pre_exposure = given.pre_exposure;
    frame.exposure_scale = given.exposure_scale;
    frame.fixed_exposure = given.fixed_exposure;
    frame.sharpness = given.sharpness;
    frame.reset = given.reset != VK_FALSE;
    if (given.timestamp_pool) frame.timestamps = {given.timestamp_pool, given.first_timestamp};
    return frame;
}

}  // namespace
}  // namespace d4r::sdk

using namespace d4r;
using namespace d4r::sdk;

uint32_t d4r_api_version() {
    return D4R_API_VERSION;
}

const char* d4r_release() {
    return D4R_VERSION;
}

const char* d4r_result_name(d4r_result result) {
    constexpr std::array names{"D4R_SUCCESS",       "D4R_ERROR_INVALID_ARGUMENT", "D4R_ERROR_INVALID_HANDLE",
                               "D4R_ERROR_VERSION", "D4R_ERROR_UNSUPPORTED",      "D4R_ERROR_FORMAT",
                               "D4R_ERROR_MODEL",   "D4R_ERROR_OUT_OF_MEMORY",    "D4R_ERROR_DEVICE_LOST",
                               "D4R_ERROR_UNKNOWN"};
    return names[std::min<size_t>(0U - static_cast<uint32_t>(result), names.size() - 1)];
}

d4r_result d4r_prepare_device(d4r_requirements* requirements, void** chain) {
    using Spares = std::array<features::Spare, interop::vulkan::most_additions>;
    static_assert(sizeof(Spares) <= sizeof requirements->storage);
    return serve("d4r_prepare_device", [&](Listener&) {
        d4r_requirements& asked = checked(requirements, "d4r_requirements");
        asked.features = asked.extension_count = 0;
        // Not initialised, since a chain that is given again already leads through it.
        Spares& spares = *new (asked.storage) Spares;
        const auto [features, extensions] =
            interop::vulkan::request_features(asked.get_instance_proc_addr, asked.instance, asked.physical_device,
                                              asked.api_version, *required(chain, "the chain's address"), spares);
        asked.features = features;
        asked.extension_count = static_cast<uint32_t>(extensions.size());
        std::ranges::copy(extensions, asked.extensions);
    });
}

d4r_result d4r_device_create(const d4r_device_info* info, d4r_device* device) {
    return serve("d4r_device_create", [&](Listener& listener) {
        if (device) *device = nullptr;
        const d4r_device_info& given = checked(info, "d4r_device_info");
        listener = {given.log, given.log_user};
        runtime::log::set_host({runtime::Verbosity::debug});
        runtime::log::restart();
        d4r_device& made = cleared(device);
        runtime::Lease lease = runtime::lease_device(
            {runtime::Api::vulkan, given.device},
            interop::vulkan::make_device({given.instance, given.physical_device, given.device,
                                          given.get_instance_proc_addr, given.get_device_proc_addr}));
        made = static_cast<d4r_device>(
            Devices::add(std::make_shared<Device>(Device{listener, std::move(lease), given.features})));
    });
}

d4r_result d4r_device_destroy(d4r_device device) {
    return serve("d4r_device_destroy", [&](Listener& listener) {
        if (device) heard_by(listener, Devices::take(device));
    });
}

uint64_t d4r_memory_bytes() {
    uint64_t bytes = 0;
    runtime::guarded(codes, D4R_SUCCESS, "d4r_memory_bytes", [&] { bytes = runtime::memory_bytes(); });
    return bytes;
}

d4r_result d4r_upscaler_create(d4r_device device, const d4r_upscaler_info* info, d4r_upscaler* upscaler) {
    return serve("d4r_upscaler_create", [&](Listener& listener) {
        if (upscaler) *upscaler = nullptr;
        const std::shared_ptr<Device> owner = heard_by(listener, Devices::find(device));
        d4r_upscaler& handle = cleared(upscaler);
        auto made = std::make_shared<Upscaler>(*owner);
        made->context.create(read_order(checked(info, "d4r_upscaler_info"), owner->features));
        handle = static_cast<d4r_upscaler>(Upscalers::add(std::move(made)));
    });
}

d4r_result d4r_upscaler_destroy(d4r_upscaler upscaler) {
    return serve("d4r_upscaler_destroy", [&](Listener& listener) {
        if (upscaler) heard_by(listener, Upscalers::take(upscaler));
    });
}

d4r_result d4r_upscaler_get_status(d4r_upscaler upscaler, d4r_upscaler_status* status) {
    return serve("d4r_upscaler_get_status", [&](Listener& listener) {
        d4r_upscaler_status& answer = checked(status, "d4r_upscaler_status");
        answer = {answer.struct_size};
        const runtime::Created now = heard_by(listener, Upscalers::find(upscaler))->context.describe();
        const std::span stages = engine::Upscaler::stage_names();
        answer = {answer.struct_size,
                  static_cast<uint32_t>(now.preset),
                  static_cast<uint32_t>(now.backend),
                  static_cast<uint32_t>(stages.size()),
                  stages.data(),
                  now.memory_bytes};
    });
}

d4r_result d4r_upscaler_record(d4r_upscaler upscaler, VkCommandBuffer commands, const d4r_frame* frame) {
    return serve("d4r_upscaler_record", [&](Listener& listener) {
        const std::shared_ptr<Upscaler> found = heard_by(listener, Upscalers::find(upscaler));
        found->context.evaluate(commands, read_frame(checked(frame, "d4r_frame")));
    });
}

void d4r_jitter(uint32_t index, VkExtent2D render_size, VkExtent2D output_size, float jitter[2]) {
    const auto area = [](VkExtent2D size) { return std::max(static_cast<double>(size.width) * size.height, 1.0); };
    const auto phases = static_cast<uint32_t>(std::clamp(8 * area(output_size) / area(render_size), 8.0, 1e9));
    if (jitter) std::ranges::copy(halton_jitter(index % phases), jitter);
}
