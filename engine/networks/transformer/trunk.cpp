#include "engine/networks/trunk.hpp"

#include "engine/networks/transformer/transformer.hpp"

namespace d4r::engine {
namespace {

static_assert(glsl::FEATURE_CHANNELS == 4 * fine_stages.features && glsl::CONTROL_CHANNELS == 4 * fine_stages.controls);

class TransformerFeature final : public FeatureTrunk {
public:
    TransformerFeature(const Stages& stages, const Transformer& transformer, const Transformer::Kernels& kernels,
                       const UpscalerDesc& desc, vk::Buffer& weights, const vk::Buffer& progress_word)
        : kernels_(&kernels),
          pass_(transformer, token_grid(desc.output), weights),
          memory_(stages, desc, weights, progress_word, {.features = &pass_.tensor(TensorId::features)}) {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }
    void prepare_weights(const vk::Commands& commands) const override { pass_.prepare_weights(commands); }

    void record(const vk::Commands& commands, size_t /*turn*/, VkExtent2D tokens) const override {
        pass_.record_blocks(commands, tokens, *kernels_);
    }

    void record_head(const vk::Commands& commands, VkExtent2D tokens) const override {
        pass_.record(commands, tokens, head_step, kernels_->back());
        commands.barrier();
    }

private:
    const Transformer::Kernels* kernels_;
    TransformerPass pass_;
    FeatureMemory memory_;
};

class TransformerTrunk final : public Trunk {
public:
    static void check(const Model& model) { std::ignore = pack_transformer(model, {}); }

    TransformerTrunk(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
        : Trunk(context, model, caps, weights),
          packed_(pack_transformer(model, transformer_capabilities(caps))),
          transformer_(context, transformer_capabilities(caps), packed_),
          kernels_(transformer_.build_all()) {
        weights = std::move(packed_.words);  // its stages have none
    }

    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        vk::bind_together(stages().own_layout().context(), {}, std::array{&weights});
        return std::make_unique<TransformerFeature>(stages(), transformer_, kernels_, desc, weights, progress_word);
    }

private:
    TransformerWeights packed_;
    Transformer transformer_;
    Transformer::Kernels kernels_;
};

}  // namespace

constexpr TrunkKind transformer_trunk = TrunkKind::of<TransformerTrunk>();

bool suits_preset_m(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend, VkExtent2D output) {
    return transformer_capabilities(make_target(device, enabled, backend)).has_matrices() &&
           tensor_bytes(token_grid(output), transformer_tensors.front()) <=
               vk::query_properties(device).core.limits.maxStorageBufferRange;
}

}  // namespace d4r::engine
