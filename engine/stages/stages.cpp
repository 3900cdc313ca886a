#include "engine/stages/stages.hpp"

#include "engine/base/embedded.hpp"
#include "engine/base/formats.hpp"
#include "engine/base/tiling.hpp"

#include <algorithm>
#include <bit>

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

uint32_t lanes(const vk::Context& context, const Capabilities& caps) {
    return caps.subgroup_size != 0 ? caps.subgroup_size : context.properties().subgroup.subgroupSize;
}

StageTiling choose_tiling(const vk::Context& context, const Capabilities& caps, const StageKind& kind) {
    if (caps.has_matrices()) {
        return kind.hidden.outputs == glsl::FUSED_CHANNELS ? wide_matrix_tiling : matrix_tiling;
    }
    switch (gpu_family(context.properties().driver)) {
    case GpuFamily::amd: return scalar_load_tiling;
    case GpuFamily::intel: return intel_tiling;
    default: return vector_load_tiling;
    }
}

size_t density(const glsl::StageConstants& constants) {
    return std::ranges::max(constants.step) < glsl::DENSE_STEP ? 0 : 1;
}

}  // namespace

Stages::Stages(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights,
               const std::optional<StageTiling>& tiling)
    : kind_(&stage_kind(model.stages)),
      caps_(caps.only(kind_->uses)),
      tiling_(tiling.value_or(choose_tiling(context, caps_, *kind_))),
      weights_(model, caps_, weights),
      bilinear_(vk::make_sampler(context, VK_FILTER_LINEAR)),
      own_layout_(context, own_bindings()),
      game_layout_(context, game_bindings(context)),
      layout_(context, {own_layout_.handle(), game_layout_.handle()}, sizeof(glsl::StageConstants)),
      exposure_(layout_, {.spirv = shader("exposure")}),
      apron_(layout_, {.spirv = shader(kind_->apron_kernel)}) {
    if (kind_->has_trunk()) input_ = build(kind_->input_kernel, tiling_.input_rows, false, false, {});
}

Stages::Pipelines Stages::build(std::string_view name, uint32_t rows, bool only_dense, bool upscale_alpha,
                                std::span<const uint32_t> constant_weights) const {
    const auto pipeline = [&](bool dense) {
        const glsl::StageShape shape{
            .threads = 4 * glsl::TILE_WIDTH * rows,
            .tile_rows = rows,
            .lanes = lanes(layout_.context(), caps_),
            .lane_tokens = tiling_.lane_tokens,
            .matrix_m = caps_.matrix.m,
            .matrix_n = caps_.matrix.n,
            .matrix_k = caps_.matrix.k,
            .dense = dense,
            .upscale_alpha = upscale_alpha,
            .token_channels = kind_->embed.outputs,
            .looks_again = !weights_.constants.empty(),
            .state_in_guide = kind_->has_state_in_guide,
            .most_keep = kind_->most_keep,
            .free_swizzles = gpu_family(layout_.context().properties().driver) == GpuFamily::amd,
            .embed_weights = weights_.embed,
            .hidden_weights = weights_.hidden,
            .head_weights = weights_.head};
        const auto words = std::bit_cast<std::array<uint32_t, glsl::FIRST_WEIGHT_CONSTANT>>(shape);
        vk::PipelineDesc desc{shader(name, caps_), {words.begin(), words.end()}, caps_.subgroup_size};
        desc.constants.insert(desc.constants.end(), constant_weights.begin(), constant_weights.end());
        return vk::Pipeline(layout_, desc);
    };
    return {only_dense ? vk::Pipeline() : pipeline(false), pipeline(true)};
}

void Stages::prepare(bool upscale_alpha) {
    Pipelines& pipelines = reconstruct_[upscale_alpha ? 1 : 0];
    if (pipelines.back().empty()) {
        pipelines = build(storing_kernel(kind_->reconstruct_kernel, layout_.context()), tiling_.rows, tiling_.roomy,
                          upscale_alpha, weights_.constants);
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
    commands.dispatch(reconstruct_[upscale_alpha ? 1 : 0][tiling_.roomy ? 1 : density(constants)],
                      vk::divide_up<uint32_t>(constants.output_size[0], 4 * glsl::TILE_WIDTH),
                      vk::divide_up<uint32_t>(constants.output_size[1], 4 * tiling_.rows));
}

void Stages::extend_edges(const vk::Commands& commands, const StageSets& sets,
                          const glsl::StageConstants& constants) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(apron_, vk::divide_up<uint32_t>(std::ranges::max(constants.output_size) + glsl::APRON, 2), 1, 2);
}

}  // namespace d4r::engine
