#include "engine/stages/stages.hpp"

#include "engine/base/embedded.hpp"
#include "engine/base/formats.hpp"
#include "engine/base/tiling.hpp"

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

uint32_t lanes(const vk::Context& context, const Capabilities& caps) {
    return caps.subgroup_size != 0 ? caps.subgroup_size : context.properties().subgroup.subgroupSize;
}

StageTiling choose_tiling(const vk::Context& context, const Capabilities& caps) {
    if (caps.has_matrices()) {
        return {glsl::MATRIX_TILE_HEIGHT};
    }
    switch (gpu_family(context.properties().driver)) {
    case GpuFamily::nvidia: return nvidia_tiling;
    case GpuFamily::amd: return scalar_load_tiling;
    case GpuFamily::intel: return intel_tiling;
    default: return vector_load_tiling;
    }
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

/// As shaders/stages/second_look.glsl takes them.
std::vector<uint32_t> look_constants(const Model& model, const StageKind& kind) {
    std::vector<uint32_t> words;
    if (!kind.has_look) return words;
    for (const LayerShape& shape : kind.look()) {
        const Layer& layer = model.convolution(shape);
        for (const std::vector<uint16_t>* halves : {&layer.weights, &layer.bias}) {
            for (size_t i = 0; i < halves->size(); i += 2)
                words.push_back((*halves)[i] | uint32_t{(*halves)[i + 1]} << 16U);
        }
    }
    return words;
}

size_t density(const glsl::StageConstants& constants) {
    return std::ranges::max(constants.step) < glsl::DENSE_STEP ? 0 : 1;
}

}  // namespace

Stages::Stages(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights,
               const std::optional<StageTiling>& tiling)
    : kind_(&stage_kind(model.stages)),
      caps_(caps.only(kind_->uses)),
      tiling_(tiling.value_or(choose_tiling(context, caps_))),
      look_constants_(look_constants(model, *kind_)),
      bilinear_(vk::make_sampler(context, VK_FILTER_LINEAR)),
      own_layout_(context, own_bindings()),
      game_layout_(context, game_bindings(context)),
      layout_(context, {own_layout_.handle(), game_layout_.handle()}, sizeof(glsl::StageConstants)),
      exposure_(layout_, {.spirv = shader("exposure")}),
      apron_(layout_, {.spirv = shader("apron")}) {
    const ProductForm form{caps_.halves, caps_.matrix.k, Terms::by_word};
    const auto pack = [&](const LayerShape& shape) {
        return shape.outputs != 0 ? pack_filter(model.convolution(shape).filter(), form, weights) : 0;
    };
    hidden_weights_ = pack(kind_->hidden());
    head_weights_ = pack(kind_->head());
    const bool embeds = kind_->token_channels != 0;
    const uint32_t embed_weights =
        embeds ? pack_filter(in_chunks(model.convolution(kind_->embed())).filter(), form, weights) : 0;
    input_ = build(kind_->input_kernel, tiling_.input_rows, {embed_weights, embeds ? VK_TRUE : VK_FALSE});
}

Stages::Pipelines Stages::build(std::string_view name, uint32_t rows, std::initializer_list<uint32_t> constants,
                                std::span<const uint32_t> weights) const {
    const std::array shape = caps_.has_matrices() ? std::array{caps_.matrix.m, caps_.matrix.n}
                                                  : std::array{rows, 4 * glsl::TILE_WIDTH * rows};
    const auto pipeline = [&](VkBool32 dense) {
        vk::PipelineDesc desc{
            shader(name, caps_),
            {caps_.matrix.k, lanes(layout_.context(), caps_), shape[0], shape[1], tiling_.lane_tokens, dense},
            caps_.subgroup_size};
        desc.constants.insert(desc.constants.end(), constants);
        if (!weights.empty()) desc.constants.resize(glsl::FIRST_LOOK_CONSTANT);
        desc.constants.insert(desc.constants.end(), weights.begin(), weights.end());
        return vk::Pipeline(layout_, desc);
    };
    return {pipeline(VK_FALSE), pipeline(VK_TRUE)};
}

void Stages::prepare(bool upscale_alpha) {
    Pipelines& pipelines = reconstruct_[upscale_alpha ? 1 : 0];
    if (pipelines.front().handle() == VK_NULL_HANDLE) {
        const char* output = layout_.context().has_format_features2() ? "" : "_typed";
        pipelines =
            build(std::string(kind_->reconstruct_kernel) + output, tiling_.rows,
                  {hidden_weights_, head_weights_, upscale_alpha ? VK_TRUE : VK_FALSE,
                   kind_->controls == glsl::FINE_CONTROLS ? VK_TRUE : VK_FALSE, kind_->has_look ? VK_TRUE : VK_FALSE},
                  look_constants_);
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

void Stages::extend_edges(const vk::Commands& commands, const StageSets& sets,
                          const glsl::StageConstants& constants) const {
    commands.bind(layout_, {sets.own, sets.game});
    commands.push(layout_, constants);
    commands.dispatch(apron_, vk::divide_up<uint32_t>(std::ranges::max(constants.output_size) + glsl::APRON, 2), 1, 2);
}

}  // namespace d4r::engine
