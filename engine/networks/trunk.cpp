#include "engine/networks/trunk.hpp"

#include "engine/networks/table/table_trunk.hpp"
#include "engine/networks/transformer/transformer.hpp"

namespace d4r::engine {
namespace {

static_assert(glsl::FEATURE_CHANNELS == 4 * glsl::FEATURES && glsl::CONTROL_CHANNELS == 4 * glsl::FINE_CONTROLS);

class UnetFeature final : public FeatureTrunk {
public:
    UnetFeature(const Stages& stages, const Unet& unet, const UpscalerDesc& desc, const vk::Buffer& weights,
                const vk::Buffer& progress_word)
        : memory_(stages, desc, weights, progress_word, TrunkNeeds::of(UnetPlan(desc.output))),
          passes_{pass(unet, weights, 0), pass(unet, weights, 1)} {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }
    void prepare_weights(const vk::Commands& commands) const override { passes_[0].prepare_weights(commands); }
    void record(const vk::Commands& commands, size_t turn) const override { passes_.at(turn).record(commands); }
    void record_head(const vk::Commands& /*commands*/) const override {}

private:
    [[nodiscard]] UnetPass pass(const Unet& unet, const vk::Buffer& weights, size_t turn) const {
        return {unet,
                memory_.plan,
                {weights.handle(), memory_.temporary(turn).handle(), memory_.result(turn).handle(),
                 memory_.decoded.handle()}};
    }

    FeatureMemory memory_;
    std::array<UnetPass, 2> passes_;
};

class UnetTrunk final : public Trunk {
public:
    UnetTrunk(const vk::Context& context, const Model& model, const Target& target, PackedWeights& weights)
        : stages_(context, model, target, choose_tiling(context, target), weights),
          unet_(context, model, target, weights) {}

    [[nodiscard]] Stages& stages() override { return stages_; }
    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, const vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        return std::make_unique<UnetFeature>(stages_, unet_, desc, weights, progress_word);
    }

private:
    Stages stages_;
    Unet unet_;
};

class TransformerFeature final : public FeatureTrunk {
public:
    TransformerFeature(const Stages& stages, const Transformer& transformer, const Transformer::Kernels& kernels,
                       const UpscalerDesc& desc, const vk::Buffer& weights, const vk::Buffer& progress_word)
        : kernels_(&kernels),
          pass_(transformer, UnetPlan(desc.output).level0, weights),
          memory_(stages, desc, weights, progress_word, {.features = &pass_.tensor(TensorId::features)}) {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }
    void prepare_weights(const vk::Commands& commands) const override { pass_.prepare_weights(commands); }

    void record(const vk::Commands& commands, size_t /*turn*/) const override {
        pass_.record_blocks(commands, *kernels_);
    }

    void record_head(const vk::Commands& commands) const override {
        pass_.record(commands, head_step, kernels_->back());
        commands.barrier();
    }

private:
    const Transformer::Kernels* kernels_;
    TransformerPass pass_;
    FeatureMemory memory_;
};

class TransformerTrunk final : public Trunk {
public:
    TransformerTrunk(const vk::Context& context, const Target& target, const TransformerWeights& weights)
        : stages_(context), transformer_(context, target, weights), kernels_(transformer_.build_all()) {}

    [[nodiscard]] Stages& stages() override { return stages_; }
    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, const vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        return std::make_unique<TransformerFeature>(stages_, transformer_, kernels_, desc, weights, progress_word);
    }

private:
    Stages stages_;
    Transformer transformer_;
    Transformer::Kernels kernels_;
};

}  // namespace

std::unique_ptr<Trunk> make_trunk(const vk::Context& context, const Model& model, const Target& target,
                                  PackedWeights& weights) {
    if (model.network == NetworkKind::layer_table) {
        return make_table_trunk(context, model, target, weights);
    }
    if (model.network == NetworkKind::unet) {
        return std::make_unique<UnetTrunk>(context, model, target, weights);
    }
    TransformerWeights packed = pack_transformer(model, target);
    auto trunk = std::make_unique<TransformerTrunk>(context, target, packed);
    weights = std::move(packed.words);
    return trunk;
}

}  // namespace d4r::engine
