// The debug views. The reconstruction writes its picture here, and they make the game's output of it.
#pragma once

#include "engine/overlay/pipelines.hpp"
#include "engine/stages/feature_memory.hpp"

namespace d4r::engine {

class Finish {
public:
    [[nodiscard]] static std::unique_ptr<OverlayPass> make_pass(const Stages& stages);

    Finish(const OverlayPass& pass, VkExtent2D output);

    /// Once, before the first frame.
    void attach(const FeatureMemory& memory) const;

    /// The frame that the stages get: its output is ours.
    [[nodiscard]] Frame redirect(Frame frame) const;
    /// Before the reconstruction.
    void record_preparation(const vk::Commands& commands) const;
    /// `game_set` and `stages` are those of the game's own frame.
    void record(const vk::Commands& commands, size_t turn, VkDescriptorSet game_set, const glsl::StageConstants& stages,
                View view) const;

private:
    const OverlayPass* pass_;
    vk::Image picture_;
    vk::DescriptorSets sets_;  ///< for each turn
};

}  // namespace d4r::engine
