#include "ngx_shim/vulkan/images.hpp"

#include <string>

#include "ngx_shim/failure.hpp"

namespace d4r::ngx::vulkan {
namespace {

/// Hosts leave the range's aspect and counts at defaults, so only where it starts is trusted.
bool same_texels(const Resource& a, const Resource& b) {
    return a.view == b.view || (a.image && a.image == b.image && a.range.baseMipLevel == b.range.baseMipLevel &&
                                a.range.baseArrayLayer == b.range.baseArrayLayer);
}

}  // namespace

engine::ImageRegion Images::image(const void* resource, Role role, const char* key) {
    const auto& given = *static_cast<const Resource*>(resource);
    if (given.kind != Resource::Kind::image || !given.view) {
        throw Failure(Result::invalid_parameter, std::string(key) + " is not an image view");
    }
    engine::ImageRegion region{.view = given.view, .format = given.format, .extent = {given.width, given.height}};
    if (role == Role::output) {
        check_output(given);
        region.layout = VK_IMAGE_LAYOUT_GENERAL;
    } else {
        inputs_.at(static_cast<size_t>(role)) = {&given, key};
    }
    return region;
}

void Images::check_output(const Resource& output) const {
    if (!output.writable) {
        throw Failure(Result::rw_flag_missing, "Output is not marked read-write: it needs storage usage");
    }
    for (const Input& input : inputs_) {
        if (input.resource && same_texels(*input.resource, output)) {
            throw Failure(Result::invalid_parameter, std::string(input.key) + " and Output are the same image");
        }
    }
}

}  // namespace d4r::ngx::vulkan
