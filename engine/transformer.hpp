// The network of preset M: features in, controls out. See docs/kernels.md.
#pragma once

#include "engine/transformer_packing.hpp"
#include "engine/transformer_tiling.hpp"
#include "engine/vk/commands.hpp"

namespace d4r::engine {

/// What the pipelines of one model on one target have in common.
class Transformer {
public:
    /// The caller uploads `weights.words`.
    Transformer(const vk::Context& context, const Target& target, const TransformerWeights& weights);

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

private:
    friend class TransformerPass;

    Target target_;
    std::array<glsl::WeightPlaces, transformer_steps.size()> places_;
    vk::SetLayout set_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline prepare_;  ///< on coopmat
    uint32_t prepared_matrices_ = 0;
};

/// One feature's tensors, bound to the weights. Those and the Transformer outlive it.
class TransformerPass {
public:
    /// `level0` is in tokens, and a multiple of 32.
    TransformerPass(const Transformer& transformer, VkExtent2D level0, const vk::Buffer& weights);

    [[nodiscard]] const vk::Buffer& tensor(TensorId id) const { return tensors_.at(static_cast<size_t>(id)); }

    /// Must follow every upload of the weights, once, between barriers of the caller's.
    void prepare_weights(const vk::Commands& commands) const;
    /// One of transformer_steps. Records no barrier.
    void record(const vk::Commands& commands, size_t step, const Transformer::Kernel& kernel) const;

private:
    const Transformer* transformer_;
    VkExtent2D level0_;
    std::array<vk::Buffer, transformer_tensors.size()> tensors_;
    vk::DescriptorSets sets_;
};

}  // namespace d4r::engine
