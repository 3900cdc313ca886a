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

void BorrowedTextures::take(const Frame& given, VkExtent2D output) {
    commands = submission_.commands;
    read(given);
    if (loans_.back().is_copied_to) {
        engine::check_size("output", frame.output, output);
        submission_.stand_in = submissions_.stand_in(frame.output.format, output);
    }
    flush();
    make_usable();
    if (!submission_.stand_in) return;
    const engine::vk::Image& image = *submission_.stand_in;
    output_origin_ = frame.output.origin;
    frame.output = {image.view(), image.format(), image.extent(), {}, VK_IMAGE_LAYOUT_GENERAL};
    engine::vk::Commands(context_, commands)
        .barrier_and_discard(engine::vk::any_scope, engine::vk::compute_scope, image);
}

void BorrowedTextures::complete() {
    layouts_.record_back(context_, commands);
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
    const bool is_input_too = std::ranges::count(loans_, loan.surface, &Lent::surface) != 0;
    loan.is_copied_to =
        role == Role::output && loan.texture.samples == 1 && (is_input_too || !loan.texture.unordered_access);

    submission_.textures.push_back(surface);
    const engine::ImageRegion region =
        loan.is_copied_to ? engine::ImageRegion{.format = d3d::usable_format(context_, loan.texture, role, key),
                                                .extent = loan.texture.size,
                                                .layout = VK_IMAGE_LAYOUT_GENERAL}
                          : submission_.views->add(loan.texture, role, key);
    loans_.push_back(loan);
    return region;
}

void BorrowedTextures::copy_to_output(const engine::vk::Image& from) const {
    const Lent& output = loans_.back();
    vulkan::LayoutChanges layout;
    layout.add(output.texture.image, engine::vk::whole_colour_image, output.resting,
               VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    constexpr VkImageSubresourceLayers first{.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
    const VkImageCopy copy{.srcSubresource = first,
                           .dstSubresource = first,
                           .dstOffset = {output_origin_.x, output_origin_.y, 0},
                           .extent = {from.extent().width, from.extent().height, 1}};
    engine::vk::Commands(context_, commands).barrier(engine::vk::any_scope, engine::vk::any_scope);
    layout.record_there(context_, commands);
    context_.api().vkCmdCopyImage(commands, from.handle(), VK_IMAGE_LAYOUT_GENERAL, output.texture.image,
                                  VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
    layout.record_back(context_, commands);
}

void BorrowedTextures::flush() {
    // A flush alone may leave a clear put off and a render target in another layout. Any transition ends both, for all
    // textures. So a real one would not last either: DXVK 3 undoes each with the next.
    const Lent& any = loans_.back();
    const VkImageSubresourceRange range = d3d::barrier_range(any.texture.image_format);
    dxvk_.TransitionSurfaceLayout(any.surface, &range, any.resting, any.resting);
    dxvk_.FlushRenderingCommands();

    // From 2.5 to 2.6.1, DXVK may give a texture a new image whenever it flushes. The game's last commands may
    // have given it a new layout to rest in.
    bool relocated = false;
    for (Lent& loan : loans_) {
        const VkImage before = loan.texture.image;
        loan.surface->GetVulkanImageInfo(&loan.texture.image, &loan.resting, nullptr);
        relocated |= loan.texture.image != before;
    }
    if (!relocated) return;
    submission_.views.emplace(context_);
    for (const Lent& loan : loans_) {
        engine::ImageRegion* region = region_of(loan.role);
        if (region && !loan.is_copied_to) region->view = submission_.views->add(loan.texture, loan.role, loan.key).view;
    }
}

void BorrowedTextures::make_usable() {
    for (const Lent& loan : loans_) {
        engine::ImageRegion* region = region_of(loan.role);
        if (!region || loan.is_copied_to) continue;
        region->layout = vulkan::usable_layout(loan.resting, loan.role);
        layouts_.add(loan.texture.image, d3d::barrier_range(loan.texture.image_format), loan.resting, region->layout);
    }
    layouts_.record_there(context_, commands);
}

}  // namespace d4r::interop::d3d11
