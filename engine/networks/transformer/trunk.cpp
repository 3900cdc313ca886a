#include "engine/networks/trunk.hpp"

#include "engine/networks/transformer/transformer.hpp"

namespace d4r::engine {
namespace {

static_assert(glsl::OUTER_CHANNELS == fused_stages.embed.outputs);

/// Where the transformer's part of the weights lies, after the stages'.
struct WeightRange {
    VkDeviceSize offset = 0, size = 0;
};

class TransformerFeature final : public FeatureTrunk {
public:
    TransformerFeature(const Stages& stages, const Transformer& transformer, const Transformer::Kernels& kernels,
                       const UpscalerDesc& desc, vk::Buffer& weights, WeightRange range,
                       const vk::Buffer& progress_word)
        : kernels_(&kernels),
          levels_(stages.own_layout().context(), levels_bytes(token_grid(desc.output))),
          memory_(stages, desc, weights, progress_word, {.result = &levels_}),
          passes_{pass(transformer, weights, range, 0), pass(transformer, weights, range, 1)} {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }
    void prepare_weights(const vk::Commands& commands) const override { passes_[0].prepare_weights(commands); }

    void record(const vk::Commands& commands, size_t turn, VkExtent2D tokens) const override {
        passes_.at(turn).record(commands, tokens, *kernels_);
    }

private:
    [[nodiscard]] TransformerPass pass(const Transformer& transformer, const vk::Buffer& weights, WeightRange range,
                                       size_t turn) const {
        return {transformer, {{weights.handle(), range.offset, range.size}, memory_.tokens(turn), levels_.whole()}};
    }

    const Transformer::Kernels* kernels_;
    vk::Buffer levels_;
    FeatureMemory memory_;
    std::array<TransformerPass, 2> passes_;
};

class TransformerTrunk final : public Trunk {
public:
    static void check(const Model& model) { std::ignore = pack_transformer(model, {}); }

    TransformerTrunk(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
        : Trunk(context, model, caps, weights),
          packed_(pack_transformer(model, transformer_capabilities(caps))),
          range_{start_binding(weights), packed_.words.size() * sizeof(uint32_t)},
          transformer_(context, transformer_capabilities(caps), packed_),
          kernels_(transformer_.build_all()) {
        const std::vector words = std::move(packed_.words);
        weights.insert(weights.end(), words.begin(), words.end());
    }

    [[nodiscard]] VkDeviceSize product_bytes() const override { return range_.offset; }

    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        if (levels_bytes(token_grid(desc.output)) > stages().own_layout().context().limits().maxStorageBufferRange) {
            throw Error(Fault::unsupported_device,
                        "preset M at this output size needs larger storage buffers than the GPU offers");
        }
        return std::make_unique<TransformerFeature>(stages(), transformer_, kernels_, desc, weights, range_,
                                                    progress_word);
    }

private:
    TransformerWeights packed_;
    WeightRange range_;
    Transformer transformer_;
    Transformer::Kernels kernels_;
};

}  // namespace

constexpr TrunkKind transformer_trunk = TrunkKind::of<TransformerTrunk>();

bool suits_preset_m(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend, VkExtent2D output) {
    return transformer_capabilities(make_target(device, enabled, backend)).has_matrices() &&
           levels_bytes(token_grid(output)) <= vk::query_properties(device).core.limits.maxStorageBufferRange;
}

}  // namespace d4r::engine
