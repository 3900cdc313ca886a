// A Vulkan host's images for one frame: checked, viewed, and moved into layouts that shaders can use and back.
#pragma once

#include "engine/base/context.hpp"
#include "interop/device.hpp"
#include "interop/vulkan/layouts.hpp"

namespace d4r::interop::vulkan {

class VulkanLoan final : public Loan {
public:
    VulkanLoan(const engine::vk::Context& context, VkCommandBuffer cmd, const Frame& given);
    ~VulkanLoan() override;

private:
    using OwnedView = engine::vk::Owned<VkImageView, &VolkDeviceTable::vkDestroyImageView>;

    engine::ImageRegion image(const Resource& resource, Role role) override;
    /// Before any view is made of an image that may lack the usage for it.
    void check_apart(const Resource& output) const;
    [[nodiscard]] VkFormat true_format(const Resource& resource, Role role) const;
    [[nodiscard]] VkImageView make_view(const Resource& resource, VkFormat format, Role role);
    [[nodiscard]] VkImageLayout make_usable(const Resource& resource, VkFormat format, Role role);

    const engine::vk::Context& context_;
    const Frame& given_;
    /// Each frame gets new ones, because a cache could not know when a handle comes to mean another image.
    std::shared_ptr<std::vector<OwnedView>> views_;
    LayoutChanges layouts_;
};

}  // namespace d4r::interop::vulkan
