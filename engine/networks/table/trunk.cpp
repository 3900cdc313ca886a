#include "engine/networks/trunk.hpp"

#include "engine/networks/table/layers.hpp"

namespace d4r::engine {
namespace {

class TableFeature final : public FeatureTrunk {
public:
    TableFeature(const Stages& stages, const Layers& layers, const UpscalerDesc& desc, vk::Buffer& weights,
                 const vk::Buffer& progress_word)
        : plan_(layers.plan(token_grid(desc.output))),
          memory_(stages, desc, weights, progress_word, {.temporary_bytes = plan_.temporary_bytes}),
          vectors_(stages.own_layout().context(), layers.vector_bytes()),
          passes_{pass(layers, weights, 0), pass(layers, weights, 1)} {}

    [[nodiscard]] const FeatureMemory& memory() const override { return memory_; }

    void record_conditions(const vk::Commands& commands, const glsl::StageConstants& frame) const override {
        passes_[0].record_vectors(commands, {frame.jitter[0], frame.jitter[1], frame.step[0], frame.step[1]});
    }

    void record(const vk::Commands& commands, size_t turn, VkExtent2D tokens) const override {
        passes_.at(turn).record(commands, tokens);
    }

private:
    [[nodiscard]] LayerPass pass(const Layers& layers, const vk::Buffer& weights, size_t turn) const {
        return {layers,
                plan_,
                {weights.handle(), vectors_.handle(), memory_.temporary(turn).handle(), memory_.result(turn).handle()}};
    }

    LayerMemory plan_;
    FeatureMemory memory_;
    vk::Buffer vectors_;
    std::array<LayerPass, 2> passes_;
};

class TableTrunk final : public Trunk {
public:
    static void check(const Model& model) { std::ignore = LayerGraph(model); }

    TableTrunk(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights)
        : Trunk(context, model, caps, weights),
          layers_(build(context, LayerGraph(model), layer_target(context, caps), weights)) {}

    [[nodiscard]] std::unique_ptr<FeatureTrunk> attach(const UpscalerDesc& desc, vk::Buffer& weights,
                                                       const vk::Buffer& progress_word) const override {
        return std::make_unique<TableFeature>(stages(), layers_, desc, weights, progress_word);
    }

private:
    static Layers build(const vk::Context& context, const LayerGraph& graph, const LayerTarget& target,
                        PackedWeights& weights) {
        return {context, graph, target, choose_tilings(graph, target), weights};
    }

    Layers layers_;
};

}  // namespace

constexpr TrunkKind table_trunk = TrunkKind::of<TableTrunk>();

}  // namespace d4r::engine
