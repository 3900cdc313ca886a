#include "engine/stages/stages.hpp"

#include "engine/base/embedded.hpp"
#include "engine/base/formats.hpp"
#include "engine/base/pointwise_packing.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

std::vector<VkDescriptorType> own_bindings() {
    std::vector<VkDescriptorType> types(glsl::BIND_EXPOSURE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    types.resize(glsl::BIND_OLD_HISTORY, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    types.resize(glsl::BIND_NEW_HISTORY, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    types.resize(glsl::BIND_NEW_ALPHA + 1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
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

/// With its inputs in the order in which the input stage hands them over: a chunk of each quad's features at a time.
Layer in_chunks(const Layer& embed) {
    constexpr uint32_t chunk = glsl::EMBED_CHUNK;
    Layer result = embed;
    for (uint32_t output = 0; output < embed.outputs; ++output) {
        for (uint32_t i = 0; i < embed.inputs; ++i) {
            const uint32_t quad = i / chunk % 4;
            const uint32_t feature = i / (4 * chunk) * chunk + i % chunk;
            result.weights[output * embed.inputs + i] = embed.weight(output, 0, quad * embed.inputs / 4 + feature);
        }
    }
    return result;
}

size_t density(const glsl::StageConstants& constants) {
    return std::ranges::max(constants.step) < glsl::DENSE_STEP ? 0 : 1;
}

}  // namespace

StageTiling choose_tiling(const vk::Context& context, const Target& target) {
    if (target.backend == Backend::coopmat) {
        return {glsl::MATRIX_TILE_HEIGHT};
    }
    if (gpu_family(context.properties().core) == GpuFamily::nvidia) {
        return nvidia_tiling;
    }
    constexpr uint32_t amd = 0x1002;
    return context.properties().core.vendorID == amd ? scalar_load_tiling : vector_load_tiling;
}

Stages::Stages(const vk::Context& context, const Target& target, const StageTiling& tiling, Kind kind)
    : target_(target),
      tiling_(tiling),
      kind_(kind),
      bilinear_(vk::make_sampler(context, VK_FILTER_LINEAR)),
      own_layout_(context, own_bindings()),
      game_layout_(context, game_bindings(context)),
      layout_(context, {own_layout_.handle(), game_layout_.handle()}, sizeof(glsl::StageConstants)),
      exposure_(layout_, {.spirv = shader("exposure", Backend::fp32)}) {}

Stages::Stages(const vk::Context& context, const Model& model, const Target& target, const StageTiling& tiling,
               PackedWeights& weights)
    : Stages(context, target, tiling, Kind::unet) {
    hidden_weights_ = pack_pointwise(model.convolution(hidden_shape), target, weights);
    head_weights_ = pack_pointwise(model.convolution(head_shape), target, weights);
    input_ = build("input", tiling_.input_rows,
                   {pack_pointwise(in_chunks(model.convolution(embed_shape)), target, weights), VK_TRUE});
    weights_end_ = static_cast<uint32_t>(weights.size() / 4);
    if (target.backend == Backend::coopmat && 8 * target.subgroup_size == target.matrix_size * target.matrix_size) {
        lane_order_ = {layout_,
                       {shader("unet_lane_order", target.backend),
                        {target.subgroup_size, target.matrix_size},
                        target.subgroup_size}};
    }
}

// Without layers the backends' shaders do the same.
Stages::Stages(const vk::Context& context)
    : Stages(context, {.backend = Backend::fp32}, choose_tiling(context, {.backend = Backend::fp32}),
             Kind::transformer) {
    input_ = build("input", tiling_.input_rows, {0, VK_FALSE});
}

Stages::Stages(const vk::Context& context, const Target& target, const Model& model, PackedWeights& weights)
    : Stages(context, target, choose_tiling(context, target), Kind::lite) {
    head_weights_ = pack_pointwise(model.convolution(lite_head_shape), target, weights);
    input_ = build("input", tiling_.input_rows, {pack_pointwise(model.convolution(lite_embed_shape), target, weights)});
}

Stages Stages::lite(const vk::Context& context, const Model& model, const Target& target, PackedWeights& weights) {
    return {context, Target{.backend = std::min(target.backend, Backend::fp16)}, model, weights};
}

Stages::Pipelines Stages::build(const std::string& name, uint32_t rows,
                                std::initializer_list<uint32_t> constants) const {
    const uint32_t threads = 4 * glsl::TILE_WIDTH * rows;
    const auto pipeline = [&](VkBool32 dense) {
        vk::PipelineDesc desc{
            shader(kind_ == Kind::lite ? "lite_" + name : name, target_.backend),
            {target_.matrix_size, subgroup_size(layout_.context(), target_), rows, threads, tiling_.lane_tokens, dense},
            target_.subgroup_size};
        desc.constants.insert(desc.constants.end(), constants);
        return vk::Pipeline(layout_, desc);
    };
    return {pipeline(VK_FALSE), pipeline(VK_TRUE)};
}

void Stages::prepare(bool upscale_alpha) {
    Pipelines& pipelines = reconstruct_[upscale_alpha ? 1 : 0];
    if (pipelines.front().handle() == VK_NULL_HANDLE) {
        pipelines = build(layout_.context().has_format_features2() ? "reconstruct" : "reconstruct_typed", tiling_.rows,
                          {hidden_weights_, head_weights_, upscale_alpha ? VK_TRUE : VK_FALSE,
                           kind_ == Kind::transformer ? VK_TRUE : VK_FALSE});
    }
}

void Stages::prepare_weights(const vk::Commands& commands, const StageSets& sets) const {
    if (lane_order_.handle() != VK_NULL_HANDLE) {
        commands.bind(layout_, {sets.own});
        commands.push(layout_, hidden_weights_);
        commands.dispatch(lane_order_, (weights_end_ - hidden_weights_) / target_.subgroup_size);
        commands.barrier();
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
    commands.dispatch(input_[density(constants)], tokens.width / glsl::TILE_WIDTH, tokens.height / tiling_.input_rows);
}

void Stages::reconstruct(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
                         bool upscale_alpha) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(reconstruct_[upscale_alpha ? 1 : 0][density(constants)],
                      vk::divide_up<uint32_t>(constants.output_size[0], 4 * glsl::TILE_WIDTH),
                      vk::divide_up<uint32_t>(constants.output_size[1], 4 * tiling_.rows));
}

}  // namespace d4r::engine
