#pragma once

#include <array>
#include <deque>

#include "engine/base/context.hpp"
#include "ngx/vulkan.hpp"
#include "ngx_shim/requests.hpp"

namespace d4r::ngx::vulkan {

/// Views of depth alone, for hosts that hand over the view that they render to: one with stencil cannot be sampled.
/// Each frame gets a new one, because a cache could not know when a handle comes to mean another image.
class DepthViews {
public:
    /// `device` outlives this.
    explicit DepthViews(const engine::BorrowedDevice& device) : device_(device) {}

    [[nodiscard]] VkImageView add(const Resource& depth_stencil);

private:
    /// No fence tells when a frame has run, so its view stays until this many have followed.
    static constexpr size_t kept = 1024;

    const engine::BorrowedDevice& device_;
    std::optional<engine::vk::Context> context_;
    std::deque<engine::vk::Owned<VkImageView, &VolkDeviceTable::vkDestroyImageView>> views_;
};

/// The images of one EvaluateFeature call, which are Vulkan views already and mostly need only checking.
class Images final : public ImageSource {
public:
    explicit Images(DepthViews& depth_views) : depth_views_(depth_views) {}

    [[nodiscard]] engine::ImageRegion image(const void* resource, Role role, const char* key) override;

private:
    struct Input {
        const Resource* resource = nullptr;
        const char* key = nullptr;
    };

    void check_output(const Resource& output) const;

    DepthViews& depth_views_;
    std::array<Input, role_count> inputs_;
};

}  // namespace d4r::ngx::vulkan
