// The trunk of presets E and F: tokens in; skip 0 and the result of level 1 out. See docs/kernels.md.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/networks/unet/tiling.hpp"

#include <map>

namespace d4r::engine {

/// Where a dispatch's weights lie, in uvec4s.
struct WeightRange {
    uint32_t first = 0;
    uint32_t second = 0;  ///< the fused layer's
    uint32_t end = 0;
};

struct UnetBuffers {
    VkBuffer weights = VK_NULL_HANDLE;
    VkBuffer temporary = VK_NULL_HANDLE;
    VkBuffer skip0 = VK_NULL_HANDLE;
    VkBuffer up1 = VK_NULL_HANDLE;
};

/// The pipelines for one model on one backend, which features share.
class Unet {
public:
    /// Appends the trunk's weights to `weights`, which the caller uploads and gives to LaneOrder.
    Unet(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights,
         std::span<const Tiling> table);
    Unet(const Unet&) = delete;
    Unet& operator=(const Unet&) = delete;
    ~Unet() = default;

    /// One dispatch.
    struct Kernel {
        Tiling tiling;
        WeightRange weights;
        vk::Pipeline pipeline;
    };

    [[nodiscard]] std::span<const Kernel> kernels() const { return kernels_; }
    [[nodiscard]] const TeamShape& shape() const { return shape_; }
    /// Appends the weights for tilings that are like this one in their layers and their form of product.
    void pack(const Model& model, const Tiling& tiling, PackedWeights& weights);
    /// Builds a dispatch whose weights are packed. May be called from any thread.
    [[nodiscard]] Kernel build(const Tiling& tiling, VkPipelineCreateFlags flags = 0) const;

private:
    friend class UnetPass;

    TeamShape shape_;
    vk::SetLayout set_layout_;
    vk::PipelineLayout layout_;
    std::map<Tiling, WeightRange> packed_;
    std::vector<Kernel> kernels_;
};

/// The trunk bound to one feature's buffers. They and the Unet outlive it.
class UnetPass {
public:
    UnetPass(const Unet& unet, const UnetPlan& plan, const UnetBuffers& buffers);

    /// Has barriers between its dispatches; those before the first and after the last are the caller's. `tokens` is the
    /// plan's grid, or a smaller one.
    void record(const vk::Commands& commands, VkExtent2D tokens) const;
    /// One dispatch, which warms the weights of the next if there is one.
    void record(const vk::Commands& commands, VkExtent2D tokens, const Unet::Kernel& kernel,
                const Unet::Kernel* next) const;

private:
    const Unet* unet_;
    vk::DescriptorSets sets_;
};

}  // namespace d4r::engine
