// Checks every pixel of every output on the GPU, so that frames stay in flight.
#pragma once

#include "engine/base/commands.hpp"
#include "tools/client/vulkan_texture.hpp"

namespace d4r::soak {

class FiniteCheck {
public:
    struct Counts {
        uint32_t frames = 0;
        uint32_t bad_pixels = 0;  ///< not finite, or not written
    };

    /// `output` is RGBA16F.
    FiniteCheck(const client::VulkanDevice& device, const client::VulkanTexture& output);

    /// Follows a frame, and spoils its output.
    void record(VkCommandBuffer cmd) const;
    /// Since the last call. The GPU must be idle.
    [[nodiscard]] Counts take();

private:
    VkExtent2D size_;
    engine::vk::Context context_;
    engine::vk::SetLayout set_layout_;
    engine::vk::PipelineLayout layout_;
    engine::vk::Pipeline pipeline_;
    engine::vk::Buffer counts_;
    engine::vk::DescriptorSets sets_;
};

}  // namespace d4r::soak
