#include "tests/engine/stage_rig.hpp"

#include "engine/base/lane_order.hpp"
#include "engine/base/tiling.hpp"
#include "engine/stages/frame_constants.hpp"
#include "tools/reference/unet.hpp"

namespace d4r::test {

namespace vk = engine::vk;

namespace {

constexpr uint32_t previous_frame = 1;

engine::Model random_model(engine::StageKindId kind, std::mt19937& random) {
    engine::Model model{.stages = kind};
    for (const engine::LayerShape& shape : engine::stage_kind(kind).layers()) {
        model.layers.push_back(random_layer(shape, random));
    }
    return model;
}

VkDeviceSize token_bytes(const engine::Stages& stages, VkExtent2D output) {
    const VkExtent2D grid = engine::token_grid(output);
    return VkDeviceSize{stages.kind().token_bytes()} * grid.width * grid.height;
}

}  // namespace

RandomStages::RandomStages(const TestDevice& gpu, const engine::StageTiling& tiling, std::mt19937& random,
                           engine::StageKindId kind)
    : model(random_model(kind, random)),
      stages(gpu.context(), model, gpu.target(), packed, tiling),
      weights(gpu.upload(packed)) {
    const engine::LaneOrder order(gpu.context(), gpu.target());
    const auto ordering = order.attach(weights);
    gpu.run([&](const vk::Commands& commands) { order.record(commands, ordering); });
}

StageRig::StageRig(const TestDevice& gpu, const engine::Stages& stages, vk::Buffer& weights,
                   const engine::UpscalerDesc& desc)
    : gpu_(&gpu),
      stages_(&stages),
      desc_(desc),
      progress_word_(gpu.upload(std::vector{previous_frame})),
      own_result_(gpu.context(), token_bytes(stages, desc.output)),
      memory_(stages, desc, weights, progress_word_, {.tokens_offset = tokens_offset, .result = &own_result_}),
      game_set_(stages.game_layout(), 1) {}

engine::StageSets StageRig::bind(const GpuFrame& images) const {
    game_set_.write(0, engine::game_descriptors(images.frame(), memory_.placeholders));
    return {memory_.own_sets[0], game_set_[0]};
}

engine::glsl::Exposure StageRig::expose(const Inputs& inputs) const {
    const GpuFrame images(*gpu_, inputs);
    gpu_->run([&](const vk::Commands& commands) {
        stages_->expose(commands, bind(images), engine::exposure_constants(desc_, images.frame(), previous_frame));
    });
    return gpu_->download<engine::glsl::Exposure>(memory_.exposure).front();
}

void StageRig::embed(const Inputs& inputs) const {
    const GpuFrame images(*gpu_, inputs);
    gpu_->run([&](const vk::Commands& commands) {
        commands.barrier_and_discard(vk::any_scope, vk::compute_scope, memory_.turns[0].guide);
        stages_->embed(commands, bind(images), engine::stage_constants(desc_, images.frame(), {}), memory_.grid);
    });
}

Image StageRig::reconstruct(const Inputs& inputs) const {
    const GpuFrame images(*gpu_, inputs);
    gpu_->run([&](const vk::Commands& commands) {
        const engine::FrameImages& now = memory_.turns[0];
        commands.barrier_and_discard(vk::any_scope, vk::compute_scope, now.history, now.alpha, now.state);
        stages_->reconstruct(commands, bind(images), engine::stage_constants(desc_, images.frame(), {}),
                             desc_.upscale_alpha);
    });
    return images.output();
}

void StageRig::write(const vk::Buffer& buffer, const vk::Buffer& source) const {
    gpu_->run([&](const vk::Commands& commands) { commands.copy(source, buffer); });
}

}  // namespace d4r::test
