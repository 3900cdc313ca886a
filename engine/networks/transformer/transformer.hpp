// The blocks of preset M. See docs/kernels.md.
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
        /// Beside a kernel on fragments, the general one. Only the GPU finds out which of them does the work.
        vk::Pipeline standby;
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

/// Borrowed.
struct TransformerBuffers {
    VkDescriptorBufferInfo weights, tokens, levels;
};

/// The blocks with one set of buffers. Those and the Transformer outlive it.
class TransformerPass {
public:
    TransformerPass(const Transformer& transformer, const TransformerBuffers& buffers);

    /// Must follow every upload of the weights, once, between barriers of the caller's.
    void prepare_weights(const vk::Commands& commands) const;
    /// One of transformer_steps. `tokens` is a multiple of 32, for which the buffers suffice. Records no barrier.
    void record(const vk::Commands& commands, VkExtent2D tokens, size_t step, const Transformer::Kernel& kernel) const;
    /// All steps, with barriers between them.
    void record(const vk::Commands& commands, VkExtent2D tokens, const Transformer::Kernels& kernels) const;

private:
    const Transformer* transformer_;
    vk::DescriptorSets sets_;  ///< for a source in the tokens, and in the levels
};

}  // namespace d4r::engine
