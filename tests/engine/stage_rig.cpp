#include "tests/engine/stage_rig.hpp"

#include "engine/base/lane_order.hpp"
#include "engine/base/tiling.hpp"
#include "engine/stages/frame_constants.hpp"
#include "tools/reference/unet.hpp"

namespace d4r::test {

namespace vk = engine::vk;

namespace {

constexpr uint32_t previous_frame = 1;

engine::Model random_model(std::mt19937& random) {
    engine::Model model{.stages = engine::StageKindId::second_look};
    for (const engine::LayerShape& shape : engine::second_look_stages.layers()) {
        model.layers.push_back(random_layer(shape, random));
    }
    return model;
}

engine::TrunkNeeds trunk_needs(VkExtent2D output) {
    const VkExtent2D grid = engine::token_grid(output);
    return {StageRig::tokens_offset + engine::decoding_stages.token_bytes() * grid.width * grid.height,
            StageRig::tokens_offset};
}

}  // namespace

RandomStages::RandomStages(const TestDevice& gpu, const engine::StageTiling& tiling, std::mt19937& random)
    : model(random_model(random)),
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
      memory_(stages, desc, weights, progress_word_, trunk_needs(desc.output)),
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
        commands.barrier_and_discard(vk::any_scope, vk::compute_scope, now.history, now.alpha, memory_.state);
        stages_->reconstruct(commands, bind(images), engine::stage_constants(desc_, images.frame(), {}),
                             desc_.upscale_alpha);
    });
    return images.output();
}

void StageRig::write(const vk::Buffer& buffer, const std::vector<uint8_t>& values) const {
    const vk::Buffer source = gpu_->upload(values);
    gpu_->run([&](const vk::Commands& commands) { commands.copy(source, buffer); });
}

}  // namespace d4r::test
