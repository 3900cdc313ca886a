#include "engine/networks/transformer/transformer.hpp"

#include "engine/base/embedded.hpp"

namespace d4r::engine {
namespace {

/// Weights, source, levels.
constexpr size_t bindings = 3;
/// What every GPU allows along one axis of a dispatch.
constexpr uint32_t most_workgroups = 65535;

}  // namespace

Transformer::Transformer(const vk::Context& context, const Capabilities& caps, const TransformerWeights& weights)
    : caps_(caps),
      places_(weights.places),
      fragments_(weights.fragments),
      set_layout_(context, std::vector(bindings, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      layout_(context, {set_layout_.handle()}, sizeof(glsl::BlockConstants)) {
    if (may_hold_fragments(caps)) {
        prepare_ =
            vk::Pipeline(layout_, {.spirv = shader("transformer_prepare", caps), .subgroup_size = caps.subgroup_size});
    }
}

Transformer::Kernel Transformer::build(BlockKind kind, const BlockTiling& tiling, VkPipelineCreateFlags flags) const {
    if (!fits(kind, tiling, caps_, layout_.context().limits())) {
        throw Error(Fault::unsupported_device, "this GPU cannot run the workgroups of preset M");
    }
    const auto pipeline = [&](std::string_view name) {
        return vk::Pipeline(layout_, {.spirv = shader(name, caps_),
                                      .constants = shader_constants(kind, tiling, caps_),
                                      .subgroup_size = caps_.has_matrices() ? caps_.subgroup_size : 0,
                                      .flags = flags});
    };
    if (!tiling.fragments) return {tiling, pipeline("transformer_block")};
    return {tiling, pipeline("transformer_block_fragments"), pipeline("transformer_block")};
}

Transformer::Kernels Transformer::build_all() const {
    const vk::Context& context = layout_.context();
    const BlockTable table = transformer_table(caps_, gpu_family(context.properties().driver), context.limits());
    Kernels kernels;
    for (size_t kind = 0; kind < block_kinds; ++kind) {
        kernels[kind] = build(static_cast<BlockKind>(kind), table[kind]);
    }
    return kernels;
}

TransformerPass::TransformerPass(const Transformer& transformer, const TransformerBuffers& buffers)
    : transformer_(&transformer), sets_(transformer.set_layout_, 2) {
    sets_.write(0, {buffers.weights, buffers.tokens, buffers.levels});
    sets_.write(1, {buffers.weights, buffers.levels, buffers.levels});
}

void TransformerPass::prepare_weights(const vk::Commands& commands) const {
    if (may_hold_fragments(transformer_->caps_)) {
        commands.bind(transformer_->layout_, {sets_[0]});
        commands.dispatch(transformer_->prepare_, 1);
    }
}

void TransformerPass::record(const vk::Commands& commands, VkExtent2D tokens,
                             const Transformer::Kernels& kernels) const {
    for (size_t step = 0; step < transformer_steps.size(); ++step) {
        if (step > 0) commands.barrier();
        record(commands, tokens, step, kernels.at(static_cast<size_t>(transformer_steps[step].kind)));
    }
}

void TransformerPass::record(const vk::Commands& commands, VkExtent2D tokens, size_t step,
                             const Transformer::Kernel& kernel) const {
    const TransformerStep& plan = transformer_steps.at(step);
    const VkExtent2D size = level_size(tokens, block_shape(plan.kind).level);
    const uint32_t columns = vk::divide_up(size.width + plan.shift, glsl::WINDOW_SIDE);
    const uint32_t rows = vk::divide_up(size.height + plan.shift, glsl::WINDOW_SIDE);
    const uint32_t workgroups = vk::divide_up(columns * rows, kernel.tiling.windows);
    const uint32_t layers = vk::divide_up(workgroups, most_workgroups);
    const auto place = [&](TensorId id) { return static_cast<uint32_t>(tensor_offset(tokens, id) / group_bytes); };
    commands.bind(transformer_->layout_, {sets_[plan.source == TensorId::tokens ? 0 : 1]});
    commands.push(transformer_->layout_, glsl::BlockConstants{.places = transformer_->places_[step],
                                                              .fragments = transformer_->fragments_[step],
                                                              .source = place(plan.source),
                                                              .result = place(plan.result),
                                                              .merged = place(plan.merged.value_or(plan.result)),
                                                              .width = size.width,
                                                              .height = size.height,
                                                              .shift = plan.shift,
                                                              .window_columns = columns,
                                                              .per_window_column = 1 / static_cast<float>(columns),
                                                              .zero = 0});
    for (const vk::Pipeline* pipeline : {&kernel.pipeline, &kernel.standby}) {
        if (!pipeline->empty()) commands.dispatch(*pipeline, vk::divide_up(workgroups, layers), layers);
    }
}

}  // namespace d4r::engine
