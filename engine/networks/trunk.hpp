// What a frame needs of the network between its stages, be that the U-Net, the transformer, a layer table or none.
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
    virtual void prepare_weights(const vk::Commands& /*commands*/) const {}
    /// What depends only on the frame's constants, so that it can run beside the exposure stage.
    virtual void record_conditions(const vk::Commands& /*commands*/, const glsl::StageConstants& /*frame*/) const {}
    /// `tokens` is the frame's grid, which may be smaller than the memory's.
    virtual void record(const vk::Commands& commands, size_t turn, VkExtent2D tokens) const = 0;
};

/// What the features of a device share.
class Trunk {
public:
    Trunk(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
        : stages_(context, model, caps, weights) {}
    Trunk(const Trunk&) = delete;
    Trunk& operator=(const Trunk&) = delete;
    virtual ~Trunk() = default;

    [[nodiscard]] Stages& stages() { return stages_; }
    [[nodiscard]] const Stages& stages() const { return stages_; }
    /// How much of the weights, from their start, pack_filter() has made.
    [[nodiscard]] virtual VkDeviceSize product_bytes() const { return VK_WHOLE_SIZE; }
    /// Allocates a feature's memory, and that of `weights` if it has none. The trunk and the buffers outlive the
    /// result.
    [[nodiscard]] virtual std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, vk::Buffer& weights,
                                                               const vk::Buffer& progress_word) const = 0;

private:
    Stages stages_;
};

/// What the engine knows of a kind of network.
struct TrunkKind {
    /// Throws Fault::bad_model unless the model has the trunk's layers. Needs no GPU.
    void (*check)(const Model& model);
    /// Builds a model's pipelines, and fills `weights` for the caller to upload.
    std::unique_ptr<Trunk> (*make)(const vk::Context& context, const Model& model, const Capabilities& caps,
                                   PackedWeights& weights);

    template <typename Concrete>
    [[nodiscard]] static constexpr TrunkKind of() {
        return {Concrete::check,
                [](const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
                    -> std::unique_ptr<Trunk> { return std::make_unique<Concrete>(context, model, caps, weights); }};
    }
};

// Each is defined in its network's folder.
extern const TrunkKind unet_trunk, transformer_trunk, table_trunk, direct_trunk;

[[nodiscard]] inline const TrunkKind& trunk_kind(NetworkKind network) {
    return *std::array{&unet_trunk, &transformer_trunk, &table_trunk, &direct_trunk}.at(static_cast<size_t>(network) -
                                                                                        1);
}

}  // namespace d4r::engine
