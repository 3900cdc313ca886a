// The network whose layers all run in its one stage, and so has no trunk.
#include "engine/networks/trunk.hpp"

namespace d4r::engine {
namespace {

class DirectFeature final : public FeatureTrunk {
public:
    DirectFeature(const Stages& stages, const UpscalerDesc& desc, vk::Buffer& weights, const vk::Buffer& progress_word)
        : memory_(stages, desc, weights, progress_word, {}) {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }
    void record(const vk::Commands& /*commands*/, size_t /*turn*/, VkExtent2D /*tokens*/) const override {}

private:
    FeatureMemory memory_;
};

class DirectTrunk final : public Trunk {
public:
    static void check(const Model& /*model*/) {}

    DirectTrunk(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
        : Trunk(context, model, caps, weights) {
        weights.resize(4);  // a buffer cannot be empty
    }

    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        return std::make_unique<DirectFeature>(stages(), desc, weights, progress_word);
    }
};

}  // namespace

constexpr TrunkKind direct_trunk = TrunkKind::of<DirectTrunk>();

}  // namespace d4r::engine
