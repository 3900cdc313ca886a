#include "engine/transformer.hpp"

#include "engine/embedded.hpp"

namespace d4r::engine {
namespace {

/// Weights, source, result, merged.
constexpr size_t bindings = 4;
/// What every GPU allows along one axis of a dispatch.
constexpr uint32_t most_workgroups = 65535;

}  // namespace

Transformer::Transformer(const vk::Context& context, const Target& target, const TransformerWeights& weights)
    : target_(target),
      places_(weights.places),
      set_layout_(context, std::vector(bindings, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      layout_(context, {set_layout_.handle()}, sizeof(glsl::BlockConstants)) {
    if (target.backend == Backend::coopmat) {
        constexpr uint32_t vector_halves = 8;
        prepared_matrices_ = weights.matrices_end * vector_halves / (target.matrix_size * target.matrix_size);
        prepare_ = vk::Pipeline(layout_, {.spirv = shader("transformer_prepare", target.backend),
                                          .constants = {target.subgroup_size, target.subgroup_size, target.matrix_size,
                                                        weights.first_matrix},
                                          .subgroup_size = target.subgroup_size});
    }
}

Transformer::Kernel Transformer::build(BlockKind kind, const BlockTiling& tiling, VkPipelineCreateFlags flags) const {
    if (!fits(kind, tiling, target_, layout_.context().limits())) {
        throw Error(Fault::unsupported_device, "this GPU cannot run the workgroups of preset M");
    }
    const std::string_view name = kind == BlockKind::head ? "transformer_head" : "transformer_block";
    return {tiling,
            vk::Pipeline(layout_, {.spirv = shader(name, target_.backend),
                                   .constants = shader_constants(kind, tiling, target_),
                                   .subgroup_size = target_.backend == Backend::coopmat ? target_.subgroup_size : 0,
                                   .flags = flags})};
}

Transformer::Kernels Transformer::build_all() const {
    const BlockTable table = transformer_table(target_, gpu_family(layout_.context().properties().core));
    Kernels kernels;
    for (size_t kind = 0; kind < block_kinds; ++kind) {
        kernels[kind] = build(static_cast<BlockKind>(kind), table[kind]);
    }
    return kernels;
}

TransformerPass::TransformerPass(const Transformer& transformer, VkExtent2D level0, const vk::Buffer& weights)
    : transformer_(&transformer), level0_(level0), sets_(transformer.set_layout_, transformer_steps.size()) {
    const vk::Context& context = transformer.layout_.context();
    for (size_t i = 0; i < tensors_.size(); ++i) {
        const VkDeviceSize bytes = tensor_bytes(level0, transformer_tensors[i]);
        if (bytes > context.limits().maxStorageBufferRange) {
            throw Error(Fault::unsupported_device,
                        "preset M at this output size needs larger storage buffers than the GPU offers");
        }
        tensors_[i] = {context, bytes};
    }
    for (size_t i = 0; i < transformer_steps.size(); ++i) {
        const TransformerStep& step = transformer_steps[i];
        sets_.write(i, {weights.whole(), tensor(step.source).whole(), tensor(step.result).whole(),
                        tensor(step.merged.value_or(step.result)).whole()});
    }
}

void TransformerPass::prepare_weights(const vk::Commands& commands) const {
    if (transformer_->prepared_matrices_ != 0) {
        commands.bind(transformer_->layout_, {sets_[0]});
        commands.dispatch(transformer_->prepare_, transformer_->prepared_matrices_);
    }
}

void TransformerPass::record(const vk::Commands& commands, size_t step, const Transformer::Kernel& kernel) const {
    const uint32_t shift = transformer_steps.at(step).shift;
    const VkExtent2D size = level_size(level0_, block_shape(transformer_steps.at(step).kind).level);
    const uint32_t columns = vk::divide_up(size.width + shift, glsl::WINDOW_SIDE);
    const uint32_t rows = vk::divide_up(size.height + shift, glsl::WINDOW_SIDE);
    const uint32_t workgroups = vk::divide_up(columns * rows, kernel.tiling.windows);
    const uint32_t layers = vk::divide_up(workgroups, most_workgroups);
    commands.bind(transformer_->layout_, {sets_[step]});
    commands.push(transformer_->layout_, glsl::BlockConstants{transformer_->places_[step], size.width, size.height,
                                                              shift, columns, 1 / static_cast<float>(columns), 0});
    commands.dispatch(kernel.pipeline, vk::divide_up(workgroups, layers), layers);
}

}  // namespace d4r::engine
