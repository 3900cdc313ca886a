#include "engine/networks/table/layers.hpp"

#include "engine/base/embedded.hpp"
#include "engine/networks/table/packing.hpp"

#include <algorithm>
#include <bit>

namespace d4r::engine {
namespace {

static_assert(glsl::EDGE_ZERO == static_cast<uint32_t>(Edge::zero) &&
              glsl::EDGE_MIRROR == static_cast<uint32_t>(Edge::mirror));

constexpr size_t word_bytes = sizeof(uint32_t);

std::vector<VkDescriptorType> chain_bindings() {
    std::vector<VkDescriptorType> types(glsl::LAYER_BIND_RESULTS + glsl::MAX_STEPS, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    types[glsl::LAYER_BIND_UNIFORM_WEIGHTS] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return types;
}

/// A binding that the kernel leaves alone repeats one with the same access.
std::vector<uint32_t> bound_rows(const LayerGraph& graph, const ChainTiling& tiling, const glsl::Chain& chain) {
    const uint32_t source = graph.source(tiling.steps.front().row);
    std::vector rows(1 + glsl::MAX_STEPS, source);
    rows.resize(1 + 2 * glsl::MAX_STEPS, tiling.steps.back().row);
    for (size_t nth = 0; nth < chain.steps; ++nth) {
        const uint32_t row = tiling.steps[nth].row;
        rows[1 + nth] = graph[row].layer->skip.value_or(source);
        if ((chain.step[nth].flags & glsl::STEP_STORED) != 0) {
            rows[1 + glsl::MAX_STEPS + nth] = row;
        }
    }
    return rows;
}

}  // namespace

Layers::Layers(const vk::Context& context, const LayerGraph& graph, const LayerTarget& target,
               std::span<const ChainTiling> tilings, PackedWeights& weights, VkPipelineCreateFlags flags)
    : chain_set_(context, chain_bindings()),
      chain_layout_(context, {chain_set_.handle()}, sizeof(glsl::ChainConstants)),
      vector_set_(context, std::vector(3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      vector_layout_(context, {vector_set_.handle()}, sizeof(LayerPass::Conditions)),
      vector_bytes_(graph.vector_floats() * sizeof(float)),
      lives_(tensor_lives(graph, tilings)) {
    for (const ChainTiling& tiling : tilings) {
        const std::optional<glsl::Chain> chain = lay_out(graph, tiling, target);
        if (!chain) {
            throw Error(Fault::unsupported_device,
                        "this GPU cannot run the tiling of layer " + graph[tiling.steps.front().row].layer->name);
        }
        const VkDeviceSize offset = start_binding(weights);
        for (size_t nth = 0; nth < chain->steps; ++nth) {
            pack_step(*graph[tiling.steps[nth].row].layer, chain->step[nth], target, weights);
        }
        const auto words = std::bit_cast<std::array<uint32_t, sizeof(glsl::Chain) / word_bytes>>(*chain);
        const vk::PipelineDesc desc{.spirv = shader("layers_chain", {.halves = target.is_f16}),
                                    .constants = {words.begin(), words.end()},
                                    .flags = flags};
        dispatches_.push_back({*chain,
                               vk::Pipeline(chain_layout_, desc),
                               {offset, weights.size() * word_bytes - offset},
                               bound_rows(graph, tiling, *chain)});
    }
    if (!graph.vectors().empty()) {
        vector_weights_.offset = start_binding(weights);
        pack_vectors(graph, weights);
        vector_weights_.size = weights.size() * word_bytes - vector_weights_.offset;
        const char* name = target.has_subgroup_sums ? "layers_vectors_subgroup" : "layers_vectors";
        vector_pipeline_ = {vector_layout_,
                            {.spirv = shader(name),
                             .constants = {static_cast<uint32_t>(graph.vectors().size()), graph.vector_floats()},
                             .flags = flags}};
    }
    start_binding(weights);
}

LayerMemory Layers::plan(VkExtent2D tokens) const {
    LayerMemory memory(lives_, tokens);
    if (std::ranges::max(memory.places, {}, &TensorPlace::size).size >
        chain_set_.context().limits().maxStorageBufferRange) {
        throw Error(Fault::unsupported_device,
                    "at this output size the model needs larger storage buffers than the GPU offers");
    }
    return memory;
}

LayerPass::LayerPass(const Layers& layers, const LayerMemory& memory, const LayerBuffers& buffers)
    : layers_(&layers),
      chain_sets_(layers.chain_set_, static_cast<uint32_t>(layers.dispatches_.size())),
      vector_sets_(layers.vector_set_, 1) {
    const VkDescriptorBufferInfo vectors{buffers.vectors, 0, layers.vector_bytes_};
    for (size_t i = 0; i < layers.dispatches_.size(); ++i) {
        const Layers::Dispatch& dispatch = layers.dispatches_[i];
        const VkDeviceSize uniform_bytes = VkDeviceSize{dispatch.chain.uniform_groups} * 4 * word_bytes;
        std::vector<vk::Descriptor> descriptors{
            VkDescriptorBufferInfo{buffers.weights, dispatch.weights.offset, uniform_bytes},
            VkDescriptorBufferInfo{buffers.weights, dispatch.weights.offset, dispatch.weights.size}, vectors};
        for (const uint32_t row : dispatch.tensors) {
            const TensorPlace& place = memory.places[row];
            descriptors.emplace_back(VkDescriptorBufferInfo{
                place.arena == Arena::result ? buffers.result : buffers.temporary, place.offset, place.size});
        }
        chain_sets_.write(i, descriptors);
    }
    if (layers.vector_weights_.size != 0) {
        const VkDescriptorBufferInfo weights{buffers.weights, layers.vector_weights_.offset,
                                             layers.vector_weights_.size};
        vector_sets_.write(0, {weights, weights, vectors});
    }
}

void LayerPass::record_vectors(const vk::Commands& commands, const Conditions& conditions) const {
    if (layers_->vector_weights_.size != 0) {
        commands.bind(layers_->vector_layout_, {vector_sets_[0]});
        commands.push(layers_->vector_layout_, conditions);
        commands.dispatch(layers_->vector_pipeline_, 1);
    }
}

void LayerPass::record(const vk::Commands& commands, VkExtent2D tokens) const {
    for (size_t i = 0; i < layers_->dispatches_.size(); ++i) {
        const Layers::Dispatch& dispatch = layers_->dispatches_[i];
        const glsl::Step& first = dispatch.chain.step[0];
        const VkExtent2D size = level_size(tokens, first.level);
        if (i > 0) {
            commands.barrier();
        }
        commands.bind(layers_->chain_layout_, {chain_sets_[i]});
        commands.push(layers_->chain_layout_, glsl::ChainConstants{tokens.width, tokens.height, 0});
        commands.dispatch(dispatch.pipeline, vk::divide_up(size.width, first.result.width),
                          vk::divide_up(size.height, first.result.height));
    }
}

}  // namespace d4r::engine
