// The stage kernels alone, with seeded random weights and their memory open to the test.
#pragma once

#include "engine/stages/feature_memory.hpp"
#include "tests/engine/frames.hpp"

#include <random>

namespace d4r::test {

/// Pipelines and weights, which are slow to build.
struct RandomStages {
    RandomStages(const TestDevice& gpu, const engine::StageTiling& tiling, std::mt19937& random,
                 engine::StageKindId kind = engine::StageKindId::second_look);

    engine::Model model;
    engine::PackedWeights packed;
    engine::Stages stages;
    engine::vk::Buffer weights;
};

class StageRig {
public:
    static constexpr VkDeviceSize tokens_offset = 1024;

    StageRig(const TestDevice& gpu, const engine::Stages& stages, engine::vk::Buffer& weights,
             const engine::UpscalerDesc& desc);

    /// Each runs one kernel, in turn 0. Images that it writes lose their contents first.
    [[nodiscard]] engine::glsl::Exposure expose(const Inputs& inputs) const;
    void embed(const Inputs& inputs) const;
    [[nodiscard]] Image reconstruct(const Inputs& inputs) const;

    /// Copies to the start of a buffer.
    void write(const engine::vk::Buffer& buffer, const engine::vk::Buffer& source) const;

    [[nodiscard]] const engine::FeatureMemory& memory() const { return memory_; }
    [[nodiscard]] const engine::vk::Buffer& result() const {
        return stages_->kind().result_bytes != 0 ? memory_.result(0) : own_result_;
    }

private:
    [[nodiscard]] engine::StageSets bind(const GpuFrame& images) const;

    const TestDevice* gpu_;
    const engine::Stages* stages_;
    engine::UpscalerDesc desc_;
    engine::vk::Buffer progress_word_;
    engine::vk::Buffer own_result_;  ///< for a kind that has none in the guide
    engine::FeatureMemory memory_;
    engine::vk::DescriptorSets game_set_;
};

}  // namespace d4r::test
