// The box in the picture's corner that tells the player what runs, at which sizes, and how long the GPU takes.
#pragma once

#include "engine/base/stopwatch.hpp"
#include "engine/overlay/pipelines.hpp"
#include "engine/stages/feature_memory.hpp"

namespace d4r::engine {

class Indicator {
public:
    [[nodiscard]] static std::unique_ptr<OverlayPass> make_pass(const Stages& stages);

    explicit Indicator(const OverlayPass& pass);

    /// Once, before the first frame.
    void attach(const FeatureMemory& memory) const;

    void start_clock(const vk::Commands& commands) { clock_.mark(commands, 0); }
    /// Stops the clock, and draws. `game_set` and `stages` are those of the game's own frame.
    void record(const vk::Commands& commands, VkDescriptorSet game_set, const glsl::StageConstants& stages,
                const Look& look, std::array<bool, 2> mirrored);

private:
    const OverlayPass* pass_;
    vk::Buffer font_;
    Stopwatch clock_;
    vk::DescriptorSets set_;
};

}  // namespace d4r::engine
