#include "interop/vulkan/loan.hpp"

#include <bit>

#include "common/layer_proof.hpp"
#include "engine/base/formats.hpp"

namespace d4r::interop::vulkan {
namespace {

namespace vk = engine::vk;

constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;

[[noreturn]] void refuse(const Resource& resource, const std::string& reason, Fault fault = Fault::invalid_argument) {
    throw Error(fault, resource.name + reason);
}

/// Hosts leave the range's aspect and counts at defaults, so only where it starts is trusted.
VkImageSubresourceRange range_of(const Resource& resource, VkImageAspectFlags aspects) {
    return {aspects, resource.vulkan.range.baseMipLevel, 1, resource.vulkan.range.baseArrayLayer, 1};
}

bool is_at(const Resource& resource, const void* image, const VkImageSubresourceRange& range) {
    return image && resource.handle == image && resource.vulkan.range.baseMipLevel == range.baseMipLevel &&
           resource.vulkan.range.baseArrayLayer == range.baseArrayLayer;
}

/// Some hosts hand over the view that they render to, and one with stencil cannot be sampled.
bool shows_stencil(const Resource& resource) {
    return resource.handle &&
           (resource.vulkan.range.aspectMask & engine::aspects_of(resource.vulkan.format) & stencil) != 0;
}

void check_output(const Resource& output) {
    if (!output.vulkan.writable)
        refuse(output, " is not marked read-write: it needs storage usage", Fault::unwritable_output);
    if (output.vulkan.view && engine::format_traits(output.vulkan.format).srgb) {
        refuse(output, " has an sRGB format, which cannot be a storage image: it needs a UNORM view",
               Fault::unwritable_output);
    }
}

}  // namespace

VulkanLoan::VulkanLoan(const vk::Context& context, VkCommandBuffer cmd, const Frame& given)
    : context_(context), given_(given) {
    commands = cmd;
    if (const std::optional<Resource>& output = given[Role::output]) check_apart(*output);
    read(given);
    frame.views = views_;
    layouts_.record_there(context_, commands);
}

VulkanLoan::~VulkanLoan() {
    layouts_.record_back(context_, commands);
}

engine::ImageRegion VulkanLoan::image(const Resource& resource, Role role) {
    const VulkanView& given = resource.vulkan;
    if (!given.view && !resource.handle) refuse(resource, " is not an image view");
    if (role == Role::output) check_output(resource);
    const VkFormat format = true_format(resource, role);
    const bool serves = given.view && (role == Role::output || !shows_stencil(resource));
    return {.view = serves ? given.view : make_view(resource, format, role),
            .format = format,
            .extent = given.extent,
            .layout = make_usable(resource, format, role)};
}

void VulkanLoan::check_apart(const Resource& output) const {
    for (const std::optional<Resource>& input : given_.resources) {
        if (!input || &*input == &output) continue;
        if ((output.vulkan.view && input->vulkan.view == output.vulkan.view) ||
            is_at(*input, output.handle, output.vulkan.range)) {
            refuse(*input, std::string(" and ") + output.name + " are the same image");
        }
    }
}

VkFormat VulkanLoan::true_format(const Resource& resource, Role role) const {
    // An sRGB image can have storage usage only if it allows UNORM views.
    if (role == Role::output) return engine::without_srgb(resource.vulkan.format);
    if (!resource.vulkan.may_have_stencil) return resource.vulkan.format;
    const uint32_t known =
        layer_proof::ask_layer(context_.borrowed().get_device_proc_addr, context_.device(),
                               layer_proof::Question::image_format, std::bit_cast<uint64_t>(resource.handle))
            .value_or(0);
    return known != 0 ? static_cast<VkFormat>(known) : resource.vulkan.format;
}

VkImageView VulkanLoan::make_view(const Resource& resource, VkFormat format, Role role) {
    const bool is_output = role == Role::output;
    const VkFormatFeatureFlags2 needed =
        is_output ? VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT : VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT;
    if (engine::format_traits(format).channels == 0 || (context_.format_features(format) & needed) == 0) {
        refuse(resource,
               std::string(" has a format that shaders cannot ") + (is_output ? "write" : "read") +
                   " as floats on this GPU",
               is_output ? Fault::unsupported_output_format : Fault::unsupported_input_format);
    }
    // The image may have usages that only other formats of its family allow.
    const VkImageViewUsageCreateInfo usage{
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
        .usage = VkImageUsageFlags{is_output ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT}};
    const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .pNext = &usage,
                                     .image = static_cast<VkImage>(resource.handle),
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = format,
                                     .subresourceRange = range_of(resource, engine::aspects_of(format) & ~stencil)};
    if (!views_) views_ = std::make_shared<std::vector<OwnedView>>();
    return views_
        ->emplace_back(vk::create<OwnedView>(context_, &VolkDeviceTable::vkCreateImageView, info, "view an image"))
        .get();
}

VkImageLayout VulkanLoan::make_usable(const Resource& resource, VkFormat format, Role role) {
    const auto stated = static_cast<VkImageLayout>(resource.state);
    const VkImageLayout wanted = usable_layout(stated, role);
    if (wanted == stated && !resource.vulkan.is_undefined) return wanted;
    if (!resource.handle) refuse(resource, " must change its layout, and is given without its VkImage");
    if (stated == VK_IMAGE_LAYOUT_UNDEFINED || stated == VK_IMAGE_LAYOUT_PREINITIALIZED)
        refuse(resource, " has no layout to be left in");
    const VkImageAspectFlags apart = stated == VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL ? stencil : 0;
    layouts_.add(static_cast<VkImage>(resource.handle), range_of(resource, engine::aspects_of(format) & ~apart), stated,
                 wanted, resource.vulkan.is_undefined);
    return wanted;
}

}  // namespace d4r::interop::vulkan
