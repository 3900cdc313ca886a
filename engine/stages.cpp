#include "engine/stages.hpp"

#include "engine/embedded.hpp"
#include "engine/formats.hpp"
#include "engine/pointwise_packing.hpp"

namespace d4r::engine {
namespace {

std::vector<VkDescriptorType> own_bindings(const Target& target) {
    std::vector<VkDescriptorType> types(glsl::BIND_EXPOSURE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    types.resize(glsl::BIND_OLD_HISTORY, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    types.resize(glsl::BIND_NEW_HISTORY, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    types.resize(glsl::BIND_NEW_ALPHA + 1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    if (target.split_skip) {
        types.resize(glsl::BIND_SKIP_REST + 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    }
    return types;
}

std::vector<VkDescriptorType> game_bindings(const vk::Context& context) {
    const size_t outputs = context.has_format_features2() ? 1 : typed_output_formats.size();
    std::vector<VkDescriptorType> types(glsl::BIND_OUTPUT, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
    types.resize(glsl::BIND_OUTPUT + outputs, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    return types;
}

uint32_t subgroup_size(const vk::Context& context, const Target& target) {
    return target.subgroup_size != 0 ? target.subgroup_size : context.properties().subgroup.subgroupSize;
}

}  // namespace

StageTiling choose_tiling(const vk::Context& context, const Target& target) {
    constexpr uint32_t amd = 0x1002;
    if (target.backend == Backend::coopmat) {
        return {glsl::MATRIX_TILE_HEIGHT};
    }
    if (target.backend == Backend::fp16 && gpu_family(context.properties().core) == GpuFamily::nvidia) {
        return {2, vector_load_tiling.lane_tokens};  // smaller workgroups measure faster there
    }
    return context.properties().core.vendorID == amd ? scalar_load_tiling : vector_load_tiling;
}

Stages::Stages(const vk::Context& context, const Target& target, const StageTiling& tiling, bool has_layers)
    : target_(target),
      tiling_(tiling),
      has_layers_(has_layers),
      bilinear_(vk::make_sampler(context, VK_FILTER_LINEAR)),
      own_layout_(context, own_bindings(target)),
      game_layout_(context, game_bindings(context)),
      layout_(context, {own_layout_.handle(), game_layout_.handle()}, sizeof(glsl::StageConstants)),
      exposure_(layout_, {.spirv = shader("exposure", Backend::fp32)}) {}

Stages::Stages(const vk::Context& context, const Model& model, const Target& target, const StageTiling& tiling,
               PackedWeights& weights)
    : Stages(context, target, tiling, true) {
    hidden_weights_ = pack_pointwise(model.convolution(hidden_shape), target, weights);
    head_weights_ = pack_pointwise(model.convolution(head_shape), target, weights);
    input_ = build("input", {pack_pointwise(model.convolution(embed_shape), target, weights), VK_TRUE});
}

// Without layers the backends' shaders do the same.
Stages::Stages(const vk::Context& context) : Stages(context, {.backend = Backend::fp32}, vector_load_tiling, false) {
    input_ = build("input", {0, VK_FALSE});
}

vk::Pipeline Stages::build(std::string_view name, std::initializer_list<uint32_t> constants) const {
    const uint32_t threads = 4 * glsl::TILE_WIDTH * tiling_.rows;
    vk::PipelineDesc desc{
        shader(name, target_.backend),
        {target_.matrix_size, subgroup_size(layout_.context(), target_), tiling_.rows, threads, tiling_.lane_tokens},
        target_.subgroup_size};
    desc.constants.insert(desc.constants.end(), constants);
    return {layout_, desc};
}

void Stages::prepare(bool upscale_alpha) {
    vk::Pipeline& pipeline = reconstruct_[upscale_alpha ? 1 : 0];
    if (pipeline.handle() == VK_NULL_HANDLE) {
        const std::string name = layout_.context().has_format_features2() ? "reconstruct" : "reconstruct_typed";
        pipeline = build(
            target_.split_skip ? name + "_split" : name,
            {hidden_weights_, head_weights_, upscale_alpha ? VK_TRUE : VK_FALSE, has_layers_ ? VK_FALSE : VK_TRUE});
    }
}

void Stages::expose(const vk::Commands& commands, const StageSets& sets,
                    const glsl::ExposureConstants& constants) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(exposure_, 1);
}

void Stages::embed(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
                   VkExtent2D tokens) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(input_, tokens.width / glsl::TILE_WIDTH, tokens.height / tiling_.rows);
}

void Stages::reconstruct(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
                         bool upscale_alpha) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(reconstruct_[upscale_alpha ? 1 : 0],
                      vk::divide_up<uint32_t>(constants.output_size[0], 4 * glsl::TILE_WIDTH),
                      vk::divide_up<uint32_t>(constants.output_size[1], 4 * tiling_.rows));
}

}  // namespace d4r::engine
