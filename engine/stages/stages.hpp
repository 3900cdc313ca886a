// The passes around the trunk: exposure, input and reconstruction.
#pragma once

#include "engine/base/commands.hpp"
#include "engine/stages/stage_weights.hpp"

namespace d4r::engine {

/// The two descriptor sets of one frame; shaders/stages/interface.h lists their bindings.
struct StageSets {
    VkDescriptorSet own = VK_NULL_HANDLE;
    VkDescriptorSet game = VK_NULL_HANDLE;
};

/// How the stages' workgroups divide their tokens.
struct StageTiling {
    uint32_t rows = 0;         ///< of glsl::TILE_WIDTH tokens
    uint32_t lane_tokens = 1;  ///< on vectors: the tokens for which a thread uses each weight that it loads
    uint32_t input_rows = rows;
    /// The reconstruction has only the pipeline with the larger tile of samples. That costs no time, and NVIDIA's
    /// compiler has given the other one 168 registers where this one had 128.
    bool roomy = false;
};

/// A row of tokens is a matrix, or two.
inline constexpr StageTiling matrix_tiling{.rows = 2, .roomy = true};
/// The transformer's head has so many weights that each load should serve several.
inline constexpr StageTiling wide_matrix_tiling{8, 1, 4};
/// With scalar loads a weight is free if a whole subgroup shares it, and that may have 64 lanes.
inline constexpr StageTiling scalar_load_tiling{8, 1};
/// Without them each load must serve several tokens.
inline constexpr StageTiling vector_load_tiling{4, 4};
/// Its threads have too few registers for several tokens.
inline constexpr StageTiling intel_tiling{4, 1};

/// Pipelines, which every feature of one model and backend shares. The barriers between them are the caller's.
class Stages {
public:
    /// Of the kind that the model names. Appends their layers to `weights`. Only tests give a tiling.
    Stages(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights,
           const std::optional<StageTiling>& tiling = std::nullopt);

    /// Builds the reconstruction that a feature needs, unless an earlier one did.
    void prepare(bool upscale_alpha);

    [[nodiscard]] const StageKind& kind() const { return *kind_; }
    /// Those of the backend's that the kind uses.
    [[nodiscard]] const Capabilities& capabilities() const { return caps_; }
    [[nodiscard]] const vk::SetLayout& own_layout() const { return own_layout_; }
    [[nodiscard]] const vk::SetLayout& game_layout() const { return game_layout_; }
    [[nodiscard]] VkSampler bilinear() const { return bilinear_.get(); }

    void expose(const vk::Commands& commands, const StageSets& sets, const glsl::ExposureConstants& constants) const;
    void embed(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
               VkExtent2D tokens) const;
    void reconstruct(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
                     bool upscale_alpha) const;
    /// After the reconstruction of a picture that does not fill the feature's images.
    void extend_edges(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants) const;

private:
    /// For frames with few render samples, and for any; glsl::DENSE_STEP divides them. The first may be empty.
    using Pipelines = std::array<vk::Pipeline, 2>;

    [[nodiscard]] Pipelines build(std::string_view name, uint32_t rows, bool only_dense, bool upscale_alpha,
                                  std::span<const uint32_t> constant_weights) const;

    const StageKind* kind_;
    Capabilities caps_;
    StageTiling tiling_;
    StageWeights weights_;
    vk::Sampler bilinear_;
    vk::SetLayout own_layout_;
    vk::SetLayout game_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline exposure_;
    vk::Pipeline apron_;
    Pipelines input_;
    std::array<Pipelines, 2> reconstruct_;  ///< without and with alpha
};

}  // namespace d4r::engine
