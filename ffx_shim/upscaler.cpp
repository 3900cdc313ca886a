#include "ffx_shim/upscaler.hpp"

#include <algorithm>
#include <cstdio>

#include "ffx_shim/resources.hpp"
#include "interop/vulkan/device.hpp"
#include "interop/vulkan/gpu.hpp"
#include "runtime/log.hpp"
#ifdef _WIN32
#include "interop/d3d12/device.hpp"
#endif

namespace d4r::ffx {
namespace {

using interop::Role;
using runtime::Api;
using runtime::required;

template <typename Link>
Link* find_link(Create& create, std::initializer_list<uint64_t> types) {
    constexpr int longest_chain = 64;  // ends one that loops
    Header* link = create.header.next;
    for (int count = 0; link && count < longest_chain; ++count, link = link->next) {
        if (std::ranges::count(types, link->type) != 0) return &as<Link>(*link);
    }
    return nullptr;
}

runtime::Lease lease_device(Create& create) {
    if ([[maybe_unused]] const auto* link = find_link<D3D12Link>(create, {type::d3d12})) {
#ifdef _WIN32
        ID3D12Device& device = *required(static_cast<ID3D12Device*>(link->device), "the device");
        return runtime::lease_device({Api::d3d12, interop::d3d12::identity(device)},
                                     interop::d3d12::make_device(device));
#else
        throw engine::Error(engine::Fault::unsupported_device, "the Linux library has no Direct3D 12");
#endif
    }
    const auto* link = find_link<VulkanLink>(create, {type::vulkan, type::vulkan_new});
    if (!link) throw Failure(Result::error, "the descriptor has no link to a Direct3D 12 or Vulkan device");
    const auto* extension = find_link<Extension>(create, {Extension::id});
    const engine::BorrowedDevice given =
        extension && extension->instance
            ? engine::BorrowedDevice{extension->instance, link->gpu, link->device, nullptr, link->load}
            : interop::vulkan::without_instance(link->gpu, link->device, link->load);
    return runtime::lease_device({Api::vulkan, link->device}, interop::vulkan::make_device(given));
}

runtime::Order read_order(const Create& create) {
    const auto has = [&](uint32_t bit) { return (create.flags & bit) != 0; };
    const auto bit = [](bool on, uint32_t value) { return on ? value : 0; };
    const auto [width, height] = create.max_output;
    // Many games allow every render size up to the output's, and so say nothing of the one that they will use.
    const VkExtent2D render = create.max_render;
    const bool is_telling = render.width != 0 && render.height != 0 && render.width < width && render.height < height;
    return {.render = is_telling ? render : VkExtent2D{(width + 1) / 2, (height + 1) / 2},
            .output = create.max_output,
            .flags = bit(has(flag::hdr) && !has(flag::non_linear), runtime::flag::hdr) |
                     bit(!has(flag::motion_at_output_size), runtime::flag::motion_at_render_size) |
                     bit(has(flag::motion_jittered), runtime::flag::motion_jittered) |
                     bit(has(flag::depth_inverted), runtime::flag::depth_inverted) |
                     bit(has(flag::auto_exposure), runtime::flag::auto_exposure),
            .is_render_a_guess = true};
}

VkExtent2D size_or_colours(VkExtent2D size, const Resource& colour) {
    return {size.width != 0 ? size.width : colour.size.width, size.height != 0 ? size.height : colour.size.height};
}

/// Engines leave anything in the description of a placeholder.
std::optional<interop::Resource> read_optional(Api api, const Resource& given, const char* name) {
    try {
        return read_resource(api, given, name);
    } catch (const engine::Error& error) {
        runtime::log::warning(std::string(error.what()) + "; going on without it");
        return std::nullopt;
    }
}

}  // namespace

Failure unknown_descriptor(const Header& header) {
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "descriptor type %#llx is unknown to d4r",
                  static_cast<unsigned long long>(header.type));
    return {Result::unknown_descriptor, text.data()};
}

Upscaler::Upscaler(Create& create) : Upscaler(create, lease_device(create)) {}

Upscaler::Upscaler(Create& create, runtime::Lease lease) : api_(lease.key.api), context_(std::move(lease)) {
    listener.message = create.message;
    if (auto* extension = find_link<Extension>(create, {Extension::id})) context_.exchange(*extension);
    context_.create(read_order(create));
}

// Its links are never followed: some games leave junk there.
void Upscaler::dispatch(Header& descriptor) {
    switch (descriptor.type) {
    case type::upscale: return upscale(as<Upscale>(descriptor));
    case type::make_mask: return make_mask(as<MakeMask>(descriptor));
    default: throw unknown_descriptor(descriptor);
    }
}

void Upscaler::upscale(const Upscale& given) {
    interop::Frame frame;
    frame.render = size_or_colours(given.render, given.colour);
    frame.output_size = given.output_size;
    frame.jitter = std::to_array(given.jitter);
    frame.motion_scale = std::to_array(given.motion_scale);
    frame.pre_exposure = given.pre_exposure;
    frame.reset = given.reset != 0;
    frame.sharpness = given.sharpens != 0 ? given.sharpness : 0;
    required(given.depth.handle, "the depth image");
    frame[Role::colour] = read_resource(api_, given.colour, "color");
    frame[Role::depth] = read_resource(api_, given.depth, "depth");
    frame[Role::motion] = read_resource(api_, given.motion, "motionVectors");
    frame[Role::output] = read_resource(api_, given.output, "output");
    frame[Role::exposure] = read_optional(api_, given.exposure, "exposure");
    frame[Role::bias_current] = read_optional(api_, given.reactive, "reactive");
    context_.evaluate(given.commands, frame);
}

void Upscaler::make_mask(const MakeMask& given) {
    const auto has = [&](uint32_t bit) { return (given.flags & bit) != 0; };
    interop::Frame images;
    images.render = size_or_colours(given.render, given.colour);
    required(given.opaque.handle, "the opaque image");
    images[Role::colour] = read_resource(api_, given.colour, "colorPreUpscale");
    images[Role::motion] = read_resource(api_, given.opaque, "colorOpaqueOnly");
    images[Role::output] = read_resource(api_, given.mask, "outReactive");
    engine::MaskRecipe recipe{has(mask_flag::tone_map), has(mask_flag::inverse_tone_map),
                              has(mask_flag::largest_channel), given.scale};
    if (has(mask_flag::threshold)) recipe.threshold = {given.cutoff, given.binary_value};
    context_.make_mask(given.commands, images, recipe);
}

}  // namespace d4r::ffx
