#include "engine/feature.hpp"

#include "engine/frame_constants.hpp"

namespace d4r::engine {
namespace {

UnetPass trunk_pass(const Network& network, const FeatureMemory& memory, size_t turn) {
    return {network.trunk(),
            memory.plan,
            {network.weights().handle(), memory.kept.handle(), memory.turns[turn].history.alias().handle()}};
}

/// Writes a frame's timestamps in order, if it asks for them.
class StageClock {
public:
    StageClock(const vk::Commands& commands, const std::optional<Timestamps>& timestamps)
        : commands_(commands), next_(timestamps) {
        if (next_) {
            const auto count = static_cast<uint32_t>(Upscaler::stage_names().size()) + 1;
            commands.api().vkCmdResetQueryPool(commands.handle(), next_->pool, next_->first_query, count);
        }
    }

    void mark() {
        if (next_) {
            commands_.api().vkCmdWriteTimestamp(commands_.handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, next_->pool,
                                                next_->first_query++);
        }
    }

private:
    vk::Commands commands_;
    std::optional<Timestamps> next_;
};

}  // namespace

Feature::Feature(Network& network, const UpscalerDesc& desc)
    : network_(&network),
      desc_(desc),
      frames_(network.stages().game_layout()),
      memory_(network.stages(), desc, network.weights(), frames_.progress_word()),
      trunk_passes_{trunk_pass(network, memory_, 0), trunk_pass(network, memory_, 1)} {
    network.stages().prepare(desc.upscale_alpha);
}

// Each image gets its layout in the frame that writes it, so a frame that is never submitted leaves nothing undone.
void Feature::record_preparation(const vk::Commands& commands, bool is_first) {
    if (frames_.last_finished() != 0) {
        network_->note_finished_frame();
    } else {
        for (const vk::Image& placeholder : memory_.placeholders) {
            commands.barrier_and_discard(vk::any_scope, vk::compute_scope, placeholder);
        }
    }
    if (network_->needs_upload()) {
        commands.barrier(vk::any_scope, vk::transfer_scope);
        network_->record_upload(commands);
        commands.barrier(vk::transfer_scope, vk::compute_scope);
        trunk_passes_[0].prepare_weights(commands);
    }
    if (is_first) {  // it reads these, and ignores what it finds
        const FrameImages& old = memory_.turns[1 - turn_];
        commands.barrier_and_discard(vk::any_scope, vk::compute_scope, old.history, old.guide, old.alpha,
                                     memory_.state);
    }
    commands.barrier_and_discard(vk::any_scope, vk::compute_scope, memory_.turns[turn_].guide);
}

void Feature::record(const vk::Commands& commands, const Frame& frame, FrameNumber number) {
    const FrameNumber previous = frames_.last_recorded();
    const glsl::StageConstants constants = stage_constants(desc_, frame, previous_jitter_);
    const StageSets sets{memory_.own_sets[turn_], frames_.begin(number, game_descriptors(frame, memory_.placeholders))};
    const Stages& stages = network_->stages();
    const FrameImages& now = memory_.turns[turn_];

    StageClock clock(commands, frame.timestamps);
    clock.mark();
    record_preparation(commands, previous == 0);
    stages.expose(commands, sets, exposure_constants(desc_, frame, previous));
    commands.barrier();
    clock.mark();
    stages.embed(commands, sets, constants, memory_.plan.level0);
    commands.barrier();
    clock.mark();
    trunk_passes_[turn_].record(commands);
    commands.barrier_and_discard(vk::compute_scope, vk::compute_scope, now.history, now.alpha, memory_.state);
    clock.mark();
    stages.reconstruct(commands, sets, constants, desc_.upscale_alpha);
    clock.mark();
    frames_.end(commands);

    turn_ = 1 - turn_;
    previous_jitter_ = output_jitter(desc_, frame);
}

}  // namespace d4r::engine
