#include "engine/networks/trunk.hpp"

#include "engine/networks/unet/unet.hpp"

namespace d4r::engine {
namespace {

class UnetFeature final : public FeatureTrunk {
public:
    UnetFeature(const Stages& stages, const Unet& unet, const UpscalerDesc& desc, vk::Buffer& weights,
                const vk::Buffer& progress_word)
        : plan_(desc.output),
          memory_(stages, desc, weights, progress_word, {plan_.temporary_bytes, plan_.tokens.offset}),
          passes_{pass(unet, weights, 0), pass(unet, weights, 1)} {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }
    void record(const vk::Commands& commands, size_t turn, VkExtent2D tokens) const override {
        passes_.at(turn).record(commands, tokens);
    }

private:
    [[nodiscard]] UnetPass pass(const Unet& unet, const vk::Buffer& weights, size_t turn) const {
        return {unet,
                plan_,
                {weights.handle(), memory_.temporary(turn).handle(), memory_.result(turn).handle(),
                 memory_.decoded.handle()}};
    }

    UnetPlan plan_;
    FeatureMemory memory_;
    std::array<UnetPass, 2> passes_;
};

class UnetTrunk final : public Trunk {
public:
    static void check(const Model& model) {
        for (const UnetLayer& layer : unet_layers) std::ignore = model.convolution(layer.shape);
    }

    UnetTrunk(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
        : Trunk(context, model, caps, weights),
          unet_(context, model, caps, weights, unet_table(caps, context.properties())) {}

    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        return std::make_unique<UnetFeature>(stages(), unet_, desc, weights, progress_word);
    }

private:
    Unet unet_;
};

}  // namespace

constexpr TrunkKind unet_trunk = TrunkKind::of<UnetTrunk>();

}  // namespace d4r::engine
