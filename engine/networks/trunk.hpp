// What a frame needs of the network between its stages, be that the U-Net, the transformer or a layer table.
#pragma once

#include "engine/stages/feature_memory.hpp"

namespace d4r::engine {

/// A trunk with one feature's tensors. Each call has barriers between its dispatches; those around it are the caller's.
class FeatureTrunk {
public:
    FeatureTrunk() = default;
    FeatureTrunk(const FeatureTrunk&) = delete;
    FeatureTrunk& operator=(const FeatureTrunk&) = delete;
    virtual ~FeatureTrunk() = default;

    [[nodiscard]] virtual const FeatureMemory& memory() const = 0;

    /// Must follow every upload of the weights, once.
    virtual void prepare_weights(const vk::Commands& commands) const = 0;
    /// What depends only on the frame's constants, so that it can run beside the exposure stage.
    virtual void record_conditions(const vk::Commands& /*commands*/, const glsl::StageConstants& /*frame*/) const {}
    virtual void record(const vk::Commands& commands, size_t turn) const = 0;
    /// The last layers, if the reconstruction does not run them itself. Ends with a barrier if there are any.
    virtual void record_head(const vk::Commands& commands) const = 0;
};

/// What the features of a device share.
class Trunk {
public:
    Trunk() = default;
    Trunk(const Trunk&) = delete;
    Trunk& operator=(const Trunk&) = delete;
    virtual ~Trunk() = default;

    [[nodiscard]] virtual Stages& stages() = 0;
    /// Allocates a feature's memory. The trunk and the buffers outlive the result.
    [[nodiscard]] virtual std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, const vk::Buffer& weights,
                                                               const vk::Buffer& progress_word) const = 0;
};

/// Builds a model's pipelines, and fills `weights` for the caller to upload.
[[nodiscard]] std::unique_ptr<Trunk> make_trunk(const vk::Context& context, const Model& model, const Target& target,
                                                PackedWeights& weights);

}  // namespace d4r::engine
