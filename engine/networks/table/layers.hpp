// Runs the rows of a layer table between `embed` and `head`.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/networks/table/memory.hpp"

namespace d4r::engine {

/// Pipelines, which every feature of one model and backend shares.
class Layers {
public:
    /// Appends its weights to `weights`. The graph is not needed afterwards.
    Layers(const vk::Context& context, const LayerGraph& graph, const LayerTarget& target,
           std::span<const ChainTiling> tilings, PackedWeights& weights, VkPipelineCreateFlags flags = 0);

    /// Throws Fault::unsupported_device if a tensor is too large for a binding.
    [[nodiscard]] LayerMemory plan(VkExtent2D tokens) const;
    [[nodiscard]] VkDeviceSize vector_bytes() const { return vector_bytes_; }
    [[nodiscard]] const vk::Pipeline& pipeline(size_t dispatch) const { return dispatches_.at(dispatch).pipeline; }

private:
    friend class LayerPass;

    struct Range {
        VkDeviceSize offset = 0;
        VkDeviceSize size = 0;
    };

    struct Dispatch {
        glsl::Chain chain;
        vk::Pipeline pipeline;
        Range weights;
        std::vector<uint32_t> tensors;  ///< the rows at LAYER_BIND_SOURCE and after
    };

    vk::SetLayout chain_set_;
    vk::PipelineLayout chain_layout_;
    vk::SetLayout vector_set_;
    vk::PipelineLayout vector_layout_;
    std::vector<Dispatch> dispatches_;
    vk::Pipeline vector_pipeline_;  ///< empty if there is no matrix-vector layer
    Range vector_weights_;
    VkDeviceSize vector_bytes_;
    std::vector<TensorLife> lives_;
};

/// Borrowed.
struct LayerBuffers {
    VkBuffer weights = VK_NULL_HANDLE;
    VkBuffer vectors = VK_NULL_HANDLE;  ///< of Layers::vector_bytes()
    VkBuffer temporary = VK_NULL_HANDLE;
    VkBuffer result = VK_NULL_HANDLE;
};

/// The layers with one set of buffers. Barriers before and after each call are the caller's.
class LayerPass {
public:
    using Conditions = std::array<float, glsl::CONDITIONS>;

    LayerPass(const Layers& layers, const LayerMemory& memory, const LayerBuffers& buffers);

    void record_vectors(const vk::Commands& commands, const Conditions& conditions) const;
    /// `tokens` is the memory's grid, or a smaller one.
    void record(const vk::Commands& commands, VkExtent2D tokens) const;

private:
    const Layers* layers_;
    vk::DescriptorSets chain_sets_;
    vk::DescriptorSets vector_sets_;
};

}  // namespace d4r::engine
