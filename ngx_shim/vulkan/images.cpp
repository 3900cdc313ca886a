#include "ngx_shim/vulkan/images.hpp"

#include <string>

#include "engine/base/formats.hpp"
#include "ngx_shim/failure.hpp"

namespace d4r::ngx::vulkan {
namespace {

/// Hosts leave the range's aspect and counts at defaults, so only where it starts is trusted.
bool same_texels(const Resource& a, const Resource& b) {
    return a.view == b.view || (a.image && a.image == b.image && a.range.baseMipLevel == b.range.baseMipLevel &&
                                a.range.baseArrayLayer == b.range.baseArrayLayer);
}

bool shows_stencil(const Resource& resource) {
    return resource.image &&
           (resource.range.aspectMask & engine::aspects_of(resource.format) & VK_IMAGE_ASPECT_STENCIL_BIT) != 0;
}

}  // namespace

VkImageView DepthViews::add(const Resource& depth_stencil) {
    if (!context_) context_.emplace(device_);
    const VkImageSubresourceRange& range = depth_stencil.range;
    const VkImageViewCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = depth_stencil.image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = depth_stencil.format,
        .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT, range.baseMipLevel, 1, range.baseArrayLayer, 1}};
    views_.push_back(engine::vk::create<decltype(views_)::value_type>(*context_, &VolkDeviceTable::vkCreateImageView,
                                                                      info, "view the depth image"));
    if (views_.size() > kept) views_.pop_front();
    return views_.back().get();
}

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
        if (shows_stencil(given)) region.view = depth_views_.add(given);
    }
    return region;
}

void Images::check_output(const Resource& output) const {
    if (!output.writable) {
        throw Failure(Result::rw_flag_missing, "Output is not marked read-write: it needs storage usage");
    }
    // A view of another format would need flags on the image that no host promises.
    if (engine::format_traits(output.format).srgb) {
        throw Failure(Result::rw_flag_missing,
                      "Output has an sRGB format, which cannot be a storage image: "
                      "it needs a UNORM view");
    }
    for (const Input& input : inputs_) {
        if (input.resource && same_texels(*input.resource, output)) {
            throw Failure(Result::invalid_parameter, std::string(input.key) + " and Output are the same image");
        }
    }
}

}  // namespace d4r::ngx::vulkan
