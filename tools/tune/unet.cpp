// The U-Net as a subject. Its parts are its layers, and a slot is one or two of them.
#include "engine/networks/unet/unet.hpp"

#include "engine/base/lane_order.hpp"
#include "tools/tune/bench.hpp"

#include <fmt/format.h>

namespace d4r::tune {
namespace {

using namespace engine;

Knobs knobs(Tiling& tiling, const TeamShape& shape) {
    static constexpr auto widths = std::to_array<uint32_t>({4, 8, 16, 32});
    static constexpr auto heights = std::to_array<uint32_t>({1, 2, 4, 6, 8, 10, 12, 16, 18, 32});
    static constexpr auto teams = std::to_array<uint32_t>({2, 3, 4, 6, 8, 12, 16});
    static constexpr auto chunks = std::to_array<uint32_t>({8, 16, 32, 64, 128, 256, 512});
    static constexpr auto counts = std::to_array<uint32_t>({1, 2, 3, 4, 6, 8, 16});
    static constexpr auto prefetches = std::to_array<uint32_t>({0, 1, 2, 3, 4, 6, 8, 16});
    const auto when = [](bool applies, Choices choices) { return applies ? choices : Choices(); };
    const bool on_vectors = !shape.has_matrices();
    Knobs all{{&tiling.layer},        {&tiling.width, widths}, {&tiling.height, heights},
              {&tiling.teams, teams}, {&tiling.chunk, chunks}, {&tiling.slices, power_choices}};
    for (Split* split : {&tiling.first, tiling.second ? &*tiling.second : nullptr}) {
        if (split != nullptr) {
            all.insert(all.end(), {{&split->token_teams, counts},
                                   {&split->output_teams, power_choices},
                                   {&split->output_lanes, when(on_vectors, power_choices)},
                                   {&split->prefetch, when(!on_vectors, prefetches)}});
        }
    }
    all.insert(all.end(),
               {{&tiling.staged, when(on_vectors, flag_choices)},
                {&tiling.load_ahead, flag_choices},
                {&tiling.rolled, flag_choices},
                {&tiling.winograd, when(on_vectors && unet_layers[tiling.layer].shape.kernel == 3, flag_choices)},
                {&tiling.paired, when(on_vectors && shape.halves, flag_choices)}});
    return all;
}

/// Whether a team has enough sums to pay for its loads, and few enough to keep in registers.
bool balanced(const Tiling& tiling, const Split& split, uint32_t index, uint32_t tokens, const TeamShape& shape) {
    const UnetLayer& layer = unet_layers[index];
    const uint32_t taps = layer.shape.kernel;
    const uint32_t outputs = layer.shape.outputs / (index == tiling.last_layer() ? tiling.slices : 1);
    const bool large = layer.level <= 2;
    if (tiling.teams / (split.token_teams * split.output_teams) > (large ? 1 : 8)) {
        return false;
    }
    if (shape.has_matrices()) {
        const uint32_t columns = outputs / 16 / split.output_teams;
        const uint32_t sums = tokens / 16 / split.token_teams * columns;
        return sums >= (large ? 2U : 1U) * (taps == 3 ? 2 : 1) && sums <= 16 && split.prefetch * taps * columns <= 18 &&
               split.prefetch * taps * columns >= (large ? 2 : 4);
    }
    const uint32_t rows = tokens * split.output_lanes / (32 * split.token_teams);
    const uint32_t channels = outputs / (split.output_teams * split.output_lanes);
    const uint32_t words =
        rows * channels / (!shape.halves || tiling.paired ? 1 : 2) * (tiling.winograd && taps == 3 ? 2 : 1);
    return words <= 128 && rows * channels >= (taps == 3 ? 32U : 16U) &&
           (rows >= 4 || (taps == 1 && split.output_lanes <= (layer.level >= 4 ? 4 : 1))) &&
           split.output_lanes <= (layer.level >= 4 ? 8 : 4);
}

bool plausible(const Tiling& tiling, const TeamShape& shape) {
    const UnetLayer& layer = unet_layers[tiling.layer];
    // Unrolled FMA loops take NVIDIA's compiler many seconds.
    const bool is_slow =
        shape.halves && !shape.has_matrices() && (!tiling.rolled || (layer.shape.kernel == 3 && !tiling.paired));
    if (is_slow || (tiling.load_ahead && tiling.chunk == layer.shape.inputs)) {
        return false;
    }
    const uint32_t tokens = tiling.width * tiling.height;
    const uint32_t tokens_at_4k = (960 * 544) >> (2 * layer.level);
    const uint32_t least_chunk = tiling.staged ? 8 : std::clamp(layer.shape.inputs / 4, 32U, 128U);
    return tokens_at_4k / tokens * tiling.slices * tiling.teams >= (layer.level <= 3 ? 880 : 400) &&
           thread_loads(tiling, shape) <= (layer.role == UnetRole::up ? 26 : 8) &&
           shared_bytes(tiling, shape) <= (shape.has_matrices() ? 4400 : 5500) * tiling.teams &&
           tokens >= (layer.shape.kernel == 3 ? 2U : 1U) * (layer.level <= 2 ? 48 : 16) &&
           tiling.height <= 2 * tiling.width && tiling.chunk >= std::min(least_chunk, layer.shape.inputs) &&
           tiling.slices <= (1U << layer.level) && (!tiling.second || tiling.slices == 1) &&
           balanced(tiling, tiling.first, tiling.layer, tokens, shape) &&
           (!tiling.second || balanced(tiling, *tiling.second, tiling.layer + 1,
                                       layer.role == UnetRole::down ? tokens / 4 : tokens, shape));
}

Tiling blank_tiling(uint32_t layer, bool fused) {
    return {.layer = layer, .second = fused ? std::optional(Split{}) : std::nullopt};
}

class UnetKernel final : public Kernel {
public:
    UnetKernel(const UnetPass& pass, VkExtent2D tokens, Unet::Kernel kernel)
        : pass_(&pass), tokens_(tokens), kernel_(std::move(kernel)) {}

    [[nodiscard]] const vk::Pipeline& pipeline() const override { return kernel_.pipeline; }
    void record(const vk::Commands& commands, const Kernel* next) const override {
        pass_->record(commands, tokens_, kernel_,
                      next != nullptr ? &dynamic_cast<const UnetKernel&>(*next).kernel_ : nullptr);
    }

private:
    const UnetPass* pass_;
    VkExtent2D tokens_;
    Unet::Kernel kernel_;
};

class UnetSubject final : public Subject {
public:
    UnetSubject(const SubjectDesc& desc, const vk::Context& context)
        : table_(unet_table(desc.caps, context.properties())),
          plan_(desc.output),
          unet_(context, *desc.model, desc.caps, packed_, {}),
          weights_(desc.bench->upload(pack_every_form(*desc.model))),
          temporary_(context, plan_.temporary_bytes),
          skip0_(context, plan_.skip0.size),
          up1_(context, plan_.up1.size),
          pass_(unet_, plan_, {weights_.handle(), temporary_.handle(), skip0_.handle(), up1_.handle()}) {
        const LaneOrder order(context, desc.caps);
        const auto ordering = order.attach(weights_);
        desc.bench->run([&](const vk::Commands& commands) { order.record(commands, ordering); });
    }

    [[nodiscard]] std::vector<Slot> slots() const override {
        std::vector<Slot> all;
        for (Tiling tiling : blank_tilings()) {
            const auto row = std::ranges::find_if(table_, [&](const Tiling& other) {
                return other.layer == tiling.layer && other.last_layer() == tiling.last_layer();
            });
            if (row != table_.end()) tiling = *row;
            const uint32_t count = tiling.second ? 2 : 1;
            all.emplace_back(fmt::format("{}:{}", unet_layers[tiling.layer].shape.name, count), tiling.layer, count,
                             row != table_.end() ? Start::table : Start::none, knobs(tiling, unet_.shape()));
        }
        return all;
    }

    [[nodiscard]] Tensors tensors() const override {
        return {{temporary_.handle(), plan_.tokens.offset, plan_.tokens.size}, {&skip0_, &up1_}, true, 0.15F};
    }

    [[nodiscard]] bool fits(const Slot& slot, const Fields& fields) const override {
        return engine::fits(tiling_of(slot, fields), unet_.shape());
    }

    [[nodiscard]] bool is_promising(const Slot& slot, const Fields& fields) const override {
        return plausible(tiling_of(slot, fields), unet_.shape());
    }

    [[nodiscard]] std::string text(const Slot& slot, const Fields& fields) const override {
        const Tiling t = tiling_of(slot, fields);
        const auto split = [](const Split& s) {
            return fmt::format("{{{}, {}, {}, {}}}", s.token_teams, s.output_teams, s.output_lanes, s.prefetch);
        };
        return fmt::format("{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}},", t.layer, t.width, t.height,
                           t.teams, t.chunk, t.slices, split(t.first), t.second ? "Split" + split(*t.second) : "{}",
                           t.staged, t.load_ahead, t.rolled, t.winograd, t.paired);
    }

    [[nodiscard]] std::unique_ptr<Kernel> build(const Slot& slot, const Fields& fields,
                                                VkPipelineCreateFlags flags) const override {
        return std::make_unique<UnetKernel>(pass_, plan_.level0, unet_.build(tiling_of(slot, fields), flags));
    }

private:
    /// One for each slot.
    static std::vector<Tiling> blank_tilings() {
        std::vector<Tiling> all;
        for (uint32_t i = 0; i < unet_layers.size(); ++i) {
            if (!unet_layers[i].always_fused && (i == 0 || !unet_layers[i - 1].always_fused))
                all.push_back(blank_tiling(i, false));
            if (i == 0 || unet_layers[i].role == UnetRole::up) all.push_back(blank_tiling(i, true));
        }
        return all;
    }

    [[nodiscard]] Tiling tiling_of(const Slot& slot, const Fields& fields) const {
        Tiling tiling = blank_tiling(slot.first, slot.end - slot.first == 2);
        set_knobs(knobs(tiling, unet_.shape()), fields);
        return tiling;
    }

    const PackedWeights& pack_every_form(const Model& model) {
        const TeamShape& shape = unet_.shape();
        for (Tiling tiling : blank_tilings()) {
            for (int form = 0; form < (shape.has_matrices() ? 1 : shape.halves ? 4 : 2); ++form) {
                tiling.winograd = form % 2 != 0;
                tiling.paired = form >= 2;
                if (!tiling.winograd || unet_layers[tiling.layer].shape.kernel == 3) unet_.pack(model, tiling, packed_);
            }
        }
        return packed_;
    }

    std::span<const Tiling> table_;
    UnetPlan plan_;
    PackedWeights packed_;
    Unet unet_;
    vk::Buffer weights_, temporary_, skip0_, up1_;
    UnetPass pass_;
};

}  // namespace

std::unique_ptr<Subject> unet_subject(const SubjectDesc& desc) {
    return std::make_unique<UnetSubject>(desc, desc.bench->context());
}

}  // namespace d4r::tune
