// A Vulkan host's images are views already, and mostly need only checking.
#include "interop/vulkan/device.hpp"

#include "common/layer_proof.hpp"
#include "engine/base/context.hpp"
#include "engine/base/formats.hpp"
#include "interop/vulkan/gpu.hpp"

namespace d4r::interop::vulkan {
namespace {

namespace vk = engine::vk;
using OwnedView = vk::Owned<VkImageView, &VolkDeviceTable::vkDestroyImageView>;

/// Hosts leave the range's aspect and counts at defaults, so only where it starts is trusted.
bool same_texels(const Resource& a, const Resource& b) {
    const VkImageSubresourceRange &first = a.vulkan.range, &second = b.vulkan.range;
    return a.vulkan.view == b.vulkan.view ||
           (a.handle && a.handle == b.handle && first.baseMipLevel == second.baseMipLevel &&
            first.baseArrayLayer == second.baseArrayLayer);
}

bool shows_stencil(const Resource& resource) {
    const VulkanView& given = resource.vulkan;
    return resource.handle &&
           (given.range.aspectMask & engine::aspects_of(given.format) & VK_IMAGE_ASPECT_STENCIL_BIT) != 0;
}

class VulkanLoan final : public Loan {
public:
    VulkanLoan(const vk::Context& context, VkCommandBuffer cmd, const Frame& given) : context_(context), given_(given) {
        commands = cmd;
        read(given);
        frame.views = views_;
    }

private:
    engine::ImageRegion image(const Resource& resource, Role role) override {
        const VulkanView& given = resource.vulkan;
        if (!given.view) throw Error(Fault::invalid_argument, std::string(resource.name) + " is not an image view");
        if (role == Role::output) check_output(resource);
        return {.view = role != Role::output && shows_stencil(resource) ? depth_view(resource) : given.view,
                .format = given.format,
                .extent = given.extent,
                .layout = static_cast<VkImageLayout>(resource.state)};
    }

    /// For hosts that hand over the view that they render to: one with stencil cannot be sampled. Each frame gets a
    /// new one, because a cache could not know when a handle comes to mean another image.
    VkImageView depth_view(const Resource& resource) {
        const VkImageSubresourceRange& range = resource.vulkan.range;
        const VkImageViewCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
            .image = static_cast<VkImage>(resource.handle),
            .viewType = VK_IMAGE_VIEW_TYPE_2D,
            .format = resource.vulkan.format,
            .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT, range.baseMipLevel, 1, range.baseArrayLayer, 1}};
        if (!views_) views_ = std::make_shared<std::vector<OwnedView>>();
        views_->push_back(
            vk::create<OwnedView>(context_, &VolkDeviceTable::vkCreateImageView, info, "view the depth image"));
        return views_->back().get();
    }

    void check_output(const Resource& output) const {
        const auto refuse = [&](const char* reason) {
            throw Error(Fault::unwritable_output, std::string(output.name) + reason);
        };
        if (!output.vulkan.writable) refuse(" is not marked read-write: it needs storage usage");
        // A view of another format would need flags on the image that no host promises.
        if (engine::format_traits(output.vulkan.format).srgb) {
            refuse(" has an sRGB format, which cannot be a storage image: it needs a UNORM view");
        }
        for (const std::optional<Resource>& input : given_.resources) {
            if (input && &*input != &output && same_texels(*input, output)) {
                throw Error(Fault::invalid_argument,
                            std::string(input->name) + " and " + output.name + " are the same image");
            }
        }
    }

    const vk::Context& context_;
    const Frame& given_;
    std::shared_ptr<std::vector<OwnedView>> views_;
};

class VulkanDevice final : public Device {
public:
    explicit VulkanDevice(const engine::BorrowedDevice& given) : borrowed_(connect(given)) {}

    [[nodiscard]] const engine::BorrowedDevice& vulkan() const override { return borrowed_; }

    [[nodiscard]] std::optional<bool> is_same(const Device& earlier) const override {
        const auto& other = static_cast<const VulkanDevice&>(earlier);
        if (borrowed_.instance != other.borrowed_.instance ||
            borrowed_.physical_device != other.borrowed_.physical_device || serial_ != other.serial_) {
            return false;
        }
        return serial_ ? std::optional(true) : std::nullopt;
    }

    std::unique_ptr<Loan> borrow(void* commands, const Frame& frame, VkExtent2D /*output*/) override {
        if (!context_) context_.emplace(borrowed_);
        return std::make_unique<VulkanLoan>(*context_, static_cast<VkCommandBuffer>(commands), frame);
    }

private:
    engine::BorrowedDevice borrowed_;
    std::optional<uint32_t> serial_ =
        layer_proof::ask_layer(borrowed_.get_device_proc_addr, borrowed_.device, layer_proof::Question::serial);
    std::optional<vk::Context> context_;
};

}  // namespace

std::unique_ptr<Device> make_device(const engine::BorrowedDevice& given) {
    return std::make_unique<VulkanDevice>(given);
}

}  // namespace d4r::interop::vulkan
