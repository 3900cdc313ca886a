#include "interop/d3d11/textures.hpp"

#include <algorithm>
#include <string>

#include "engine/checks.hpp"

namespace d4r::interop::d3d11 {
namespace {

bool belongs_to(dxvk::InteropSurface& surface, const dxvk::InteropDevice& device) {
    d3d::ComPtr<dxvk::InteropDevice> owner;
    return SUCCEEDED(surface.GetDevice(&owner)) && owner.Get() == &device;
}

}  // namespace

BorrowedTextures::BorrowedTextures(const engine::vk::Context& context, dxvk::InteropDevice& dxvk,
                                   Submissions& submissions)
    : context_(context), dxvk_(dxvk), submissions_(submissions), submission_(submissions.begin()) {
    loans_.reserve(role_count);
}

BorrowedTextures::~BorrowedTextures() {
    if (!lent_) return;
    for (const Lent& loan : loans_) move(loan, loan.wanted, loan.resting);
}

void BorrowedTextures::take(const Frame& given, VkExtent2D output) {
    commands = submission_.commands;
    read(given);
    if (!loans_.back().is_copied_to) return flush();
    engine::check_size("output", frame.output, output);
    submission_.stand_in = submissions_.stand_in(frame.output.format, output);
    flush();
    const engine::vk::Image& image = *submission_.stand_in;
    output_origin_ = frame.output.origin;
    frame.output = {image.view(), image.format(), image.extent(), {}, VK_IMAGE_LAYOUT_GENERAL};
    engine::vk::Commands(context_, commands)
        .barrier_and_discard(engine::vk::any_scope, engine::vk::compute_scope, image);
}

void BorrowedTextures::complete() {
    if (submission_.stand_in) copy_to_output(*submission_.stand_in);
    submissions_.submit();
}

engine::ImageRegion BorrowedTextures::image(const Resource& resource, Role role) {
    const char* key = resource.name;
    const auto refuse = [&](const char* reason) { throw Error(Fault::invalid_argument, std::string(key) + reason); };
    auto& object = *static_cast<ID3D11Resource*>(resource.handle);
    const auto texture = d3d::query<ID3D11Texture2D>(object);
    const auto surface = d3d::query<dxvk::InteropSurface>(object, dxvk::InteropSurface::id);
    if (!texture || !surface) refuse(" is not a 2D texture of DXVK's");
    if (!belongs_to(*surface.Get(), dxvk_)) refuse(" belongs to another device");

    D3D11_TEXTURE2D_DESC desc{};
    texture->GetDesc(&desc);
    // DXVK keeps some of these in a buffer, and has no image to tell of.
    if (desc.BindFlags == 0) {
        throw Error(role == Role::output ? Fault::unwritable_output : Fault::invalid_argument,
                    std::string(key) + " was created without bind flags, so shaders cannot use it");
    }
    if (role == Role::output && desc.Usage != D3D11_USAGE_DEFAULT) {
        throw Error(Fault::unwritable_output,
                    std::string(key) + " is immutable or dynamic, so the GPU cannot write it");
    }
    Lent loan{.surface = surface.Get(), .role = role, .key = key};
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO};
    if (FAILED(surface->GetVulkanImageInfo(&loan.texture.image, &loan.resting, &info))) refuse(" has no Vulkan image");
    loan.texture = {.image = loan.texture.image,
                    .image_format = info.format,
                    .declared_format = desc.Format,
                    .size = {desc.Width, desc.Height},
                    .samples = desc.SampleDesc.Count,
                    .shader_readable = (desc.BindFlags & D3D11_BIND_SHADER_RESOURCE) != 0,
                    .unordered_access = (desc.BindFlags & D3D11_BIND_UNORDERED_ACCESS) != 0};
    loan.is_repeat = std::ranges::count(loans_, loan.surface, &Lent::surface) != 0;
    loan.is_copied_to =
        role == Role::output && loan.texture.samples == 1 && (loan.is_repeat || !loan.texture.unordered_access);

    submission_.textures.push_back(surface);
    const engine::ImageRegion region =
        loan.is_copied_to ? engine::ImageRegion{.format = d3d::usable_format(context_, loan.texture, role, key),
                                                .extent = loan.texture.size,
                                                .layout = loan.is_repeat ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
                                                                         : VK_IMAGE_LAYOUT_GENERAL}
                          : submission_.views->add(loan.texture, role, key);
    loan.wanted = region.layout;
    loans_.push_back(loan);
    return region;
}

void BorrowedTextures::move(const Lent& loan, VkImageLayout from, VkImageLayout to) const {
    if (loan.is_repeat) return;
    const VkImageSubresourceRange range = d3d::barrier_range(loan.texture.image_format);
    dxvk_.TransitionSurfaceLayout(loan.surface, &range, from, to);
}

void BorrowedTextures::copy_to_output(const engine::vk::Image& from) const {
    using engine::vk::any_scope;
    const Lent& output = loans_.back();
    const auto change_layout = [&](VkImageLayout before, VkImageLayout after) {
        const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any_scope.access, any_scope.access};
        const VkImageMemoryBarrier image{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .srcAccessMask = any_scope.access,
                                         .dstAccessMask = any_scope.access,
                                         .oldLayout = before,
                                         .newLayout = after,
                                         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                         .image = output.texture.image,
                                         .subresourceRange = engine::vk::whole_colour_image};
        context_.api().vkCmdPipelineBarrier(commands, any_scope.stages, any_scope.stages, 0, 1, &memory, 0, nullptr, 1,
                                            &image);
    };
    constexpr VkImageSubresourceLayers first{.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    const VkImageCopy copy{.srcSubresource = first,
                           .dstSubresource = first,
                           .dstOffset = {output_origin_.x, output_origin_.y, 0},
                           .extent = {from.extent().width, from.extent().height, 1}};
    change_layout(output.wanted, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    context_.api().vkCmdCopyImage(commands, from.handle(), VK_IMAGE_LAYOUT_GENERAL, output.texture.image,
                                  VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
    change_layout(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, output.wanted);
}

void BorrowedTextures::flush() {
    for (const Lent& loan : loans_) move(loan, loan.resting, loan.wanted);
    lent_ = true;
    dxvk_.FlushRenderingCommands();

    // From 2.5 to 2.6.1, DXVK may give a texture a new image whenever it flushes.
    bool relocated = false;
    for (Lent& loan : loans_) {
        const VkImage before = loan.texture.image;
        loan.surface->GetVulkanImageInfo(&loan.texture.image, nullptr, nullptr);
        relocated |= loan.texture.image != before;
    }
    if (!relocated) return;
    submission_.views.emplace(context_);
    for (const Lent& loan : loans_) {
        engine::ImageRegion* region = region_of(loan.role);
        if (region && !loan.is_copied_to) region->view = submission_.views->add(loan.texture, loan.role, loan.key).view;
    }
}

}  // namespace d4r::interop::d3d11
