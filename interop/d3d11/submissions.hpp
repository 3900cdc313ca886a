// Direct3D 11 has no command list to record into, so each frame is a submission of our own to DXVK's queue.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "engine/base/resources.hpp"
#include "interop/d3d/com.hpp"
#include "interop/d3d/dxvk.hpp"
#include "interop/d3d/views.hpp"

namespace d4r::interop::d3d11 {

/// One frame's command buffer, and all that must live until it has run.
struct Submission {
    Submission(const engine::vk::Context& context, uint32_t queue_family);

    engine::vk::Owned<VkCommandPool, &VolkDeviceTable::vkDestroyCommandPool> pool;
    engine::vk::Owned<VkFence, &VolkDeviceTable::vkDestroyFence> fence;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    /// DXVK does not know of our work, so it would free a texture that the game releases meanwhile.
    std::vector<d3d::ComPtr<dxvk::InteropSurface>> textures;
    std::optional<d3d::FrameViews> views;
    /// Written in place of an output that shaders cannot write, and then copied to it.
    std::shared_ptr<const engine::vk::Image> stand_in;
};

class Submissions {
public:
    /// Both outlive this.
    Submissions(const engine::vk::Context& context, dxvk::InteropDevice& dxvk);

    /// An empty submission, ready to record. When all are in flight it makes another rather than wait.
    [[nodiscard]] Submission& begin();
    /// Queues what begin() gave, behind all that DXVK has flushed.
    void submit();

    /// An image for Submission::stand_in. Frames run one after another, so all that need the same kind share one.
    [[nodiscard]] std::shared_ptr<const engine::vk::Image> stand_in(VkFormat format, VkExtent2D size);
    /// Each is freed once no frame in flight uses it, and a feature that still needs one gets another.
    void drop_stand_ins() noexcept { stand_ins_.clear(); }

    /// Lets go of what finished frames hold, here and in the engine.
    void collect(engine::Device& engine) noexcept;
    void wait_for_all() noexcept;

private:
    const engine::vk::Context& context_;
    dxvk::InteropDevice& dxvk_;
    VkQueue queue_ = VK_NULL_HANDLE;
    uint32_t queue_family_ = 0;
    std::list<Submission> idle_;       ///< the first is the one being recorded
    std::list<Submission> in_flight_;  ///< oldest first
    std::vector<std::shared_ptr<const engine::vk::Image>> stand_ins_;
};

}  // namespace d4r::interop::d3d11
