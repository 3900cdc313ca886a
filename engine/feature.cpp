#include "engine/feature.hpp"

#include "engine/base/tiling.hpp"
#include "engine/history_stash.hpp"

namespace d4r::engine {
namespace {

enum Mark : uint8_t { frame_start, trunk_start, trunk_end, frame_end, mark_count };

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
      progress_(network.stages().game_layout().context(), 1),
      game_sets_(network.stages().game_layout()),
      weights_(network.stages().game_layout().context(), network.weights().size(), vk::Unbound{}),
      trunk_(network.trunk().attach(desc, weights_, progress_.buffer())),
      lane_order_(network.lane_order().attach(weights_, network.trunk().product_bytes())) {
    network.stages().prepare(desc.upscale_alpha);
    if (desc.is_timed) stopwatch_.emplace(network.stages().game_layout().context(), mark_count);
}

// A game's first frames, its other work and a GPU that is still raising its clock all make a frame slower, and nothing
// makes one faster. So the time is that of the quicker quarter.
Stopwatch* Feature::running_stopwatch(VkExtent2D output) {
    if (!stopwatch_ || time_) return nullptr;
    constexpr size_t enough_frames = Stopwatch::frames * 3 / 4;
    const std::vector<double> whole = stopwatch_->spans(frame_start, frame_end);
    if (whole.size() < enough_frames) return &*stopwatch_;
    const std::vector<double> trunk = stopwatch_->spans(trunk_start, trunk_end);
    const double scale = static_cast<double>(desc_.output.width) * desc_.output.height / output.width / output.height;
    time_ = {.whole_ms = scale * whole[whole.size() / 4],
             .trunk_ms = trunk.empty() ? 0 : scale * trunk[trunk.size() / 4]};
    return nullptr;
}

// Until a frame is known to have run, each uploads the weights and gives every image its layout. So one that is never
// submitted leaves nothing undone.
void Feature::record_preparation(const vk::Commands& commands, bool has_run) {
    const FeatureMemory& memory = trunk_->memory();
    if (!has_run) {
        commands.barrier_and_discard(vk::any_scope, vk::compute_scope, memory.turns[turn_].guide);
        for (const vk::Image& placeholder : memory.placeholders) {
            commands.barrier_and_discard(vk::any_scope, vk::compute_scope, placeholder);
        }
        commands.barrier(vk::any_scope, vk::transfer_scope);
        commands.copy(network_->weights(), weights_);
        commands.barrier(vk::transfer_scope, vk::compute_scope);
        network_->lane_order().record(commands, lane_order_);
        trunk_->prepare_weights(commands);
    }
    if (is_stashed_) {
        restore_history(commands, memory, 1 - turn_);
    } else if (previous_frame_ == 0) {  // it reads these, and ignores what it finds
        const FrameImages& old = memory.turns[1 - turn_];
        commands.barrier_and_discard(vk::any_scope, vk::compute_scope, old.history, old.guide, old.state, old.alpha);
    }
    commands.barrier(vk::any_scope, vk::compute_scope);
}

void Feature::record(const vk::Commands& commands, const Frame& frame, Ledger& ledger, const Look& look,
                     const IndicatorPose& pose) {
    const FeatureMemory& memory = trunk_->memory();
    const bool has_run = progress_.read(0) != 0;
    const Finish* finish = OverlayNeeds::of(look).finish ? overlay_.finish.get() : nullptr;
    Indicator* indicator = look.indicator && !pose.hidden ? overlay_.indicator.get() : nullptr;
    const auto bind = [&](const Frame& images) {
        glsl::StageConstants constants = stage_constants(desc_, images, previous_place_);
        constants.sharpness = look.sharpness;
        return std::pair(constants,
                         game_sets_.take(ledger, commands.handle(), game_descriptors(images, memory.placeholders)));
    };
    const auto [game_constants, game_set] = bind(frame);
    const auto [constants, stage_set] = finish ? bind(finish->redirect(frame)) : std::pair(game_constants, game_set);
    const StageSets sets{memory.own_sets[turn_], stage_set};
    const Stages& stages = network_->stages();
    const FrameImages& now = memory.turns[turn_];
    const VkExtent2D output = frame.output_within(desc_.output);
    const VkExtent2D tokens = token_grid(output);

    StageClock clock(commands, frame.timestamps);
    const auto time = [&, stopwatch = running_stopwatch(output)](Mark mark) {
        if (stopwatch) stopwatch->mark(commands, mark);
    };
    clock.mark();
    record_preparation(commands, has_run);
    if (finish) {
        finish->record_preparation(commands);
    }
    if (indicator) {
        indicator->start_clock(commands);
    }
    time(frame_start);
    trunk_->record_conditions(commands, constants);
    stages.expose(commands, sets, exposure_constants(desc_, frame, previous_frame_));
    const bool has_trunk = stages.kind().has_trunk();
    if (has_trunk) commands.barrier();
    clock.mark();
    if (has_trunk) {
        stages.embed(commands, sets, constants, tokens);
        commands.barrier();
    }
    clock.mark();
    time(trunk_start);
    trunk_->record(commands, turn_, tokens);
    commands.barrier_and_discard(vk::compute_scope, vk::compute_scope, now.history, now.state, now.alpha);
    clock.mark();
    time(trunk_end);
    stages.reconstruct(commands, sets, constants, desc_.upscale_alpha);
    if (output.width != desc_.output.width || output.height != desc_.output.height) {
        commands.barrier();
        stages.extend_edges(commands, sets, constants);
    }
    time(frame_end);
    if (finish) {
        finish->record(commands, turn_, game_set, game_constants, look.view);
    }
    if (indicator) {
        indicator->record(commands, game_set, game_constants, look, pose.mirrored);
    }
    // The trunk's result may have overwritten it.
    commands.barrier_and_discard(vk::compute_scope, vk::compute_scope, memory.turns[1 - turn_].guide);
    clock.mark();
    if (!has_run) {
        stash_history(commands, memory, turn_);
    }
    previous_frame_ = ledger.next_frame();
    commands.barrier(vk::any_scope, vk::any_scope);
    progress_.record_write(commands, 0, previous_frame_);
    ledger.end_frame(commands);
    commands.barrier(vk::transfer_scope, vk::host_scope);

    is_stashed_ = !has_run;
    turn_ = 1 - turn_;
    previous_place_ = place_of(desc_, frame);
}

}  // namespace d4r::engine
