// The passes around the trunk: exposure, input and reconstruction.
#pragma once

#include "engine/models/model.hpp"
#include "engine/stages/interface.hpp"
#include "engine/base/target.hpp"
#include "engine/networks/unet/packing.hpp"
#include "engine/base/commands.hpp"

namespace d4r::engine {

inline constexpr LayerShape embed_shape{"embed", 1, 4 * glsl::FEATURES, glsl::TOKEN_CHANNELS, Activation::none};
inline constexpr LayerShape hidden_shape{"up0.a", 1, glsl::DECODED_CHANNELS, glsl::DECODED_CHANNELS};
inline constexpr LayerShape head_shape{"head", 1, glsl::DECODED_CHANNELS, 4 * glsl::CONTROLS, Activation::none};
inline constexpr std::array stage_layers{embed_shape, hidden_shape, head_shape};

inline constexpr LayerShape lite_embed_shape{"embed", 1, 4 * glsl::LITE_FEATURES, glsl::TOKEN_CHANNELS,
                                             Activation::none};
inline constexpr LayerShape lite_head_shape{"head", 1, glsl::TOKEN_CHANNELS, 4 * glsl::LITE_CONTROLS, Activation::none};

/// The two descriptor sets of one frame; shaders/stages/interface.h lists their bindings.
struct StageSets {
    VkDescriptorSet own = VK_NULL_HANDLE;
    VkDescriptorSet game = VK_NULL_HANDLE;
};

/// How the stages' workgroups divide their tokens.
struct StageTiling {
    uint32_t rows = 0;         ///< of glsl::TILE_WIDTH tokens; coopmat has glsl::MATRIX_TILE_HEIGHT
    uint32_t lane_tokens = 1;  ///< vector backends: the tokens for which a thread uses each weight that it loads
    uint32_t input_rows = rows;
};

/// With scalar loads a weight is free if a whole subgroup shares it, and that may have 64 lanes.
inline constexpr StageTiling scalar_load_tiling{8, 1};
/// Without them each load must serve several tokens.
inline constexpr StageTiling vector_load_tiling{4, 4};
/// The input stage measures faster there in smaller workgroups.
inline constexpr StageTiling nvidia_tiling{4, 4, 2};

[[nodiscard]] StageTiling choose_tiling(const vk::Context& context, const Target& target);

/// Pipelines, which every feature of one model and backend shares. The barriers between them are the caller's.
class Stages {
public:
    /// For the U-Net. Appends its layers to `weights`.
    Stages(const vk::Context& context, const Model& model, const Target& target, const StageTiling& tiling,
           PackedWeights& weights);
    /// For preset M, all of whose layers run between the stages.
    explicit Stages(const vk::Context& context);

    /// For a layer table, likewise. They have no coopmat form, and run on fp16 there.
    [[nodiscard]] static Stages lite(const vk::Context& context, const Model& model, const Target& target,
                                     PackedWeights& weights);

    /// Builds the reconstruction that a feature needs, unless an earlier one did.
    void prepare(bool upscale_alpha);

    [[nodiscard]] const vk::SetLayout& own_layout() const { return own_layout_; }
    [[nodiscard]] const vk::SetLayout& game_layout() const { return game_layout_; }
    [[nodiscard]] VkSampler bilinear() const { return bilinear_.get(); }

    /// Must follow every upload of the weights, once. Ends with a barrier if it records anything.
    void prepare_weights(const vk::Commands& commands, const StageSets& sets) const;
    void expose(const vk::Commands& commands, const StageSets& sets, const glsl::ExposureConstants& constants) const;
    void embed(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
               VkExtent2D tokens) const;
    void reconstruct(const vk::Commands& commands, const StageSets& sets, const glsl::StageConstants& constants,
                     bool upscale_alpha) const;

private:
    enum class Kind : uint8_t { unet, transformer, lite };
    /// For frames with few render samples, and for any; glsl::DENSE_STEP divides them.
    using Pipelines = std::array<vk::Pipeline, 2>;

    Stages(const vk::Context& context, const Target& target, const StageTiling& tiling, Kind kind);
    Stages(const vk::Context& context, const Target& target, const Model& model, PackedWeights& weights);

    [[nodiscard]] Pipelines build(const std::string& name, uint32_t rows,
                                  std::initializer_list<uint32_t> constants) const;

    Target target_;
    StageTiling tiling_;
    Kind kind_;
    uint32_t hidden_weights_ = 0;
    uint32_t head_weights_ = 0;
    uint32_t weights_end_ = 0;
    vk::Sampler bilinear_;
    vk::SetLayout own_layout_;
    vk::SetLayout game_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline exposure_;
    vk::Pipeline lane_order_;  ///< if the weights need it
    Pipelines input_;
    std::array<Pipelines, 2> reconstruct_;  ///< without and with alpha
};

}  // namespace d4r::engine
