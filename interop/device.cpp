#include "interop/device.hpp"

#include "common/layer_proof.hpp"
#include "engine/base/formats.hpp"
#include "engine/checks.hpp"

namespace d4r::interop {

void Loan::read(const Frame& given) {
    static_cast<engine::FrameValues&>(frame) = given;
    frame.colour = required(given, Role::colour);
    if (given[Role::depth]) frame.depth = required(given, Role::depth);
    frame.motion = required(given, Role::motion);
    frame.exposure = optional(given, Role::exposure, {1, 1});
    frame.bias_current = optional(given, Role::bias_current, frame.render);
    frame.output = required(given, Role::output);
}

engine::ImageRegion* Loan::region_of(Role role) {
    switch (role) {
    case Role::colour: return &frame.colour;
    case Role::depth: return frame.depth ? &*frame.depth : nullptr;
    case Role::motion: return &frame.motion;
    case Role::exposure: return frame.exposure ? &*frame.exposure : nullptr;
    case Role::bias_current: return frame.bias_current ? &*frame.bias_current : nullptr;
    case Role::output: break;
    }
    return &frame.output;
}

engine::ImageRegion Loan::required(const Frame& given, Role role) {
    if (!given[role]) {
        throw Error(Fault::null_argument,
                    std::string("the ") + role_names.at(static_cast<size_t>(role)) + " image is null");
    }
    const Resource& resource = *given[role];
    engine::ImageRegion region = image(resource, role);
    region.origin = resource.origin;
    return region;
}

// Engines bind a placeholder, such as a black 1x1 texture, where they have nothing to give. Refusing the frame for that
// would cost the player the whole picture.
std::optional<engine::ImageRegion> Loan::optional(const Frame& given, Role role, VkExtent2D size) {
    if (!given[role]) return std::nullopt;
    std::string reason;
    try {
        const engine::ImageRegion region = required(given, role);
        const bool covers = engine::holds(region, size);
        if (covers && engine::format_traits(region.format).channels != 0) return region;
        reason =
            given[role]->name + (covers ? " has no float or normalised format"
                                        : " is " + engine::text(region.extent) + ", which does not cover the frame");
    } catch (const Error& error) {
        const Fault fault = error.fault();
        if (fault != Fault::invalid_argument && fault != Fault::unsupported_input_format) throw;
        reason = error.what();
    }
    warnings.push_back(reason + "; going on without it");
    return std::nullopt;
}

uint32_t Device::enabled_features() const {
    return layer_proof::ask_layer(vulkan().get_device_proc_addr, vulkan().device).value_or(claimed_features_) &
           feature_bit::all;
}

}  // namespace d4r::interop
