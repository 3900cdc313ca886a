// The network of preset M: features in, controls out. See docs/kernels.md.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/networks/transformer/packing.hpp"
#include "engine/networks/transformer/tiling.hpp"

namespace d4r::engine {

/// What the pipelines of one model on one backend have in common.
class Transformer {
public:
    /// The caller uploads `weights.words`.
    Transformer(const vk::Context& context, const Capabilities& caps, const TransformerWeights& weights);

    struct Kernel {
        BlockTiling tiling;
        vk::Pipeline pipeline;
    };
    /// In the order of BlockKind.
    using Kernels = std::array<Kernel, block_kinds>;

    /// May be called from any thread.
    [[nodiscard]] Kernel build(BlockKind kind, const BlockTiling& tiling, VkPipelineCreateFlags flags = 0) const;
    /// With the table of this GPU.
    [[nodiscard]] Kernels build_all() const;
    [[nodiscard]] const vk::PipelineLayout& layout() const { return layout_; }

private:
    friend class TransformerPass;

    Capabilities caps_;
    StepPlaces places_;
    StepPlaces fragments_;
    vk::SetLayout set_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline prepare_;  ///< if the weights hold fragments
};

/// One feature's tensors, bound to the weights. Those and the Transformer outlive it.
class TransformerPass {
public:
    /// `level0` is in tokens, and a multiple of 32.
    TransformerPass(const Transformer& transformer, VkExtent2D level0, const vk::Buffer& weights);

    /// The buffer that holds it, at tensor_offset().
    [[nodiscard]] const vk::Buffer& tensor(TensorId id) const { return id == TensorId::features ? features_ : levels_; }

    /// Must follow every upload of the weights, once, between barriers of the caller's.
    void prepare_weights(const vk::Commands& commands) const;
    /// One of transformer_steps. `tokens` is `level0`, or a smaller grid. Records no barrier.
    void record(const vk::Commands& commands, VkExtent2D tokens, size_t step, const Transformer::Kernel& kernel) const;
    /// All steps before the head, with barriers between them.
    void record_blocks(const vk::Commands& commands, VkExtent2D tokens, const Transformer::Kernels& kernels) const;

private:
    /// With the set and the pipeline bound.
    void dispatch(const vk::Commands& commands, VkExtent2D tokens, size_t step, const BlockTiling& tiling) const;

    const Transformer* transformer_;
    vk::Buffer features_;
    vk::Buffer levels_;
    vk::DescriptorSets sets_;
};

}  // namespace d4r::engine
