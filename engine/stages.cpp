#include "engine/stages.hpp"

#include "engine/embedded.hpp"
#include "engine/formats.hpp"
#include "engine/pointwise_packing.hpp"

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

/// On the vector backends a tile has a token for each lane of a subgroup, so that the lanes share their weights.
uint32_t tile_height(const vk::Context& context, const Target& target) {
    const uint32_t lanes =
        target.subgroup_size != 0 ? target.subgroup_size : context.properties().subgroup.subgroupSize;
    const bool is_wide = target.backend != Backend::coopmat && lanes > glsl::TILE_WIDTH * glsl::TILE_HEIGHT;
    return is_wide ? 2 * glsl::TILE_HEIGHT : glsl::TILE_HEIGHT;
}

}  // namespace

Stages::Stages(const vk::Context& context, const Model& model, const Target& target, PackedWeights& weights)
    : target_(target),
      tile_height_(tile_height(context, target)),
      hidden_weights_(pack_pointwise(model.convolution(hidden_shape), target, weights)),
      head_weights_(pack_pointwise(model.convolution(head_shape), target, weights)),
      bilinear_(vk::make_sampler(context, VK_FILTER_LINEAR)),
      own_layout_(context, own_bindings()),
      game_layout_(context, game_bindings(context)),
      layout_(context, {own_layout_.handle(), game_layout_.handle()}, sizeof(glsl::StageConstants)),
      exposure_(layout_, {.spirv = shader("exposure", Backend::fp32)}),
      input_(build("input", {pack_pointwise(model.convolution(embed_shape), target, weights)})) {}

vk::Pipeline Stages::build(std::string_view name, std::initializer_list<uint32_t> constants) const {
    const uint32_t threads = 4 * glsl::TILE_WIDTH * tile_height_;
    vk::PipelineDesc desc{shader(name, target_.backend),
                          {target_.matrix_size, target_.subgroup_size, tile_height_, threads},
                          target_.subgroup_size};
    desc.constants.insert(desc.constants.end(), constants);
    return {layout_, desc};
}

void Stages::prepare(bool upscale_alpha) {
    vk::Pipeline& pipeline = reconstruct_[upscale_alpha ? 1 : 0];
    if (pipeline.handle() == VK_NULL_HANDLE) {
        pipeline = build(layout_.context().has_format_features2() ? "reconstruct" : "reconstruct_typed",
                         {hidden_weights_, head_weights_, upscale_alpha ? VK_TRUE : VK_FALSE});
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
    commands.dispatch(input_, tokens.width / glsl::TILE_WIDTH, tokens.height / tile_height_);
}

void Stages::reconstruct(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
                         bool upscale_alpha) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(reconstruct_[upscale_alpha ? 1 : 0],
                      vk::divide_up<uint32_t>(constants.output_size[0], 4 * glsl::TILE_WIDTH),
                      vk::divide_up<uint32_t>(constants.output_size[1], 4 * tile_height_));
}

}  // namespace d4r::engine
