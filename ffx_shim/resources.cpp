#include "ffx_shim/resources.hpp"

#include <algorithm>

namespace d4r::ffx {
namespace {

struct State {
    uint32_t given;
    VkImageLayout vulkan;
    uint32_t d3d12;  ///< D3D12_RESOURCE_STATES
};

constexpr State states[]{
    {state::common, VK_IMAGE_LAYOUT_GENERAL, 0},
    {state::storage, VK_IMAGE_LAYOUT_GENERAL, 0x8},
    {state::generic_read, VK_IMAGE_LAYOUT_GENERAL, 0xAC3},
    {state::compute_read, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, 0x40},
    {state::pixel_read, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, 0x80},
    {state::compute_read | state::pixel_read, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, 0xC0},
    {state::copy_source, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, 0x800},
    {state::copy_target, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 0x400},
    {state::present, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, 0},
    {state::render_target, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, 0x4},
    {state::depth_target, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL, 0x10},
};

VkFormat format_of(const Resource& given) {
    const uint32_t depth_usage = given.usage & usage::depth ? given.usage & (usage::depth | usage::stencil) : 0;
    const Format* known = std::ranges::find_if(
        formats, [&](const Format& one) { return one.number == given.format && one.usage == depth_usage; });
    return known == std::end(formats) ? VK_FORMAT_UNDEFINED : known->vulkan;
}

}  // namespace

std::optional<interop::Resource> read_resource(interop::Api api, const Resource& given, const char* name) {
    if (!given.handle) return std::nullopt;
    const auto refuse = [&](const std::string& reason) {
        throw engine::Error(engine::Fault::invalid_argument, name + reason);
    };
    const State* state = std::ranges::find(states, given.state, &State::given);
    if (state == std::end(states))
        refuse(" is in state " + std::to_string(given.state) + ", which no texture can have");
    // Direct3D can be asked about its resources, and the description lacks some of their formats.
    if (api != interop::Api::vulkan) return interop::Resource{given.handle, name, {}, state->d3d12};
    if (given.kind != Resource::texture_2d) refuse(" is not a 2D texture");
    return interop::Resource{given.handle,
                             name,
                             {},
                             static_cast<uint32_t>(state->vulkan),
                             {.format = format_of(given),
                              .extent = given.size,
                              .writable = (given.usage & usage::storage) != 0,
                              .is_undefined = (given.flags & Resource::undefined) != 0,
                              // Before SDK 1.1.2 there was no bit for it.
                              .may_have_stencil = (given.usage & (usage::depth | usage::stencil)) == usage::depth}};
}

}  // namespace d4r::ffx
