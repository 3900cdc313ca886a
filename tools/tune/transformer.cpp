// The transformer as a subject. Its parts are the kinds of its dispatches, and each is a slot.
#include "engine/networks/transformer/transformer.hpp"

#include "tools/tune/bench.hpp"

#include <fmt/format.h>

namespace d4r::tune {
namespace {

using namespace engine;

class BlockKernel final : public Kernel {
public:
    BlockKernel(const TransformerPass& pass, VkExtent2D tokens, BlockKind kind, Transformer::Kernel kernel)
        : pass_(&pass), tokens_(tokens), kind_(kind), kernel_(std::move(kernel)) {}

    [[nodiscard]] const vk::Pipeline& pipeline() const override { return kernel_.pipeline; }
    void record(const vk::Commands& commands, const Kernel* /*next*/) const override {
        for (size_t step = 0; step < transformer_steps.size(); ++step) {
            if (transformer_steps[step].kind != kind_) continue;
            if (step > 0 && transformer_steps[step - 1].kind == kind_) commands.barrier();
            pass_->record(commands, tokens_, step, kernel_);
        }
    }

private:
    const TransformerPass* pass_;
    VkExtent2D tokens_;
    BlockKind kind_;
    Transformer::Kernel kernel_;
};

class TransformerSubject final : public Subject {
public:
    TransformerSubject(const SubjectDesc& desc, const vk::Context& context)
        : context_(&context),
          caps_(transformer_capabilities(desc.caps)),
          table_(transformer_table(caps_, gpu_family(context.properties().driver), context.limits())),
          packed_(pack_transformer(*desc.model, caps_)),
          transformer_(context, caps_, packed_),
          weights_(desc.bench->upload(packed_.words)),
          tokens_(token_grid(desc.output)),
          source_(context, tensor_bytes(tokens_, transformer_tensors.front())),
          levels_(context, levels_bytes(tokens_)),
          pass_(transformer_, {weights_.whole(), source_.whole(), levels_.whole()}) {
        desc.bench->run([&](const vk::Commands& commands) { pass_.prepare_weights(commands); });
    }

    [[nodiscard]] std::vector<Slot> slots() const override {
        std::vector<Slot> all;
        BlockTable table = table_;
        for (const char* name : {"enc1", "enc2", "mid", "dec2", "dec1"}) {
            const auto kind = static_cast<uint32_t>(all.size());
            all.emplace_back(name, kind, 1, Start::table, knobs(table.at(kind)));
        }
        return all;
    }

    [[nodiscard]] Tensors tensors() const override { return {source_.whole(), {&levels_}, false, 0.5F}; }

    [[nodiscard]] bool fits(const Slot& slot, const Fields& fields) const override {
        return engine::fits(kind_of(slot), tiling_of(slot, fields), caps_, context_->limits());
    }

    /// With enough sums to pay for their loads, and few enough to keep in registers.
    [[nodiscard]] bool is_promising(const Slot& slot, const Fields& fields) const override {
        const BlockTiling t = tiling_of(slot, fields);
        if (caps_.has_matrices()) {
            return t.windows <= 2 * t.subgroups && (!t.fragments || t.prefetch == 1);
        }
        const uint32_t sums = t.lane_tokens * block_shape(kind_of(slot)).channels / t.output_lanes;
        return sums >= 16 && sums <= 64;
    }

    [[nodiscard]] std::string text(const Slot& slot, const Fields& fields) const override {
        const BlockTiling t = tiling_of(slot, fields);
        if (caps_.has_matrices()) {
            return fmt::format("matrices({}, {}, {}, {}),", t.windows, t.subgroups, t.prefetch, t.fragments);
        }
        return fmt::format("vectors({}, {}, {}, {}, {}),", t.windows, t.lane_tokens, t.output_lanes, t.crossing,
                           t.buffered);
    }

    [[nodiscard]] std::unique_ptr<Kernel> build(const Slot& slot, const Fields& fields,
                                                VkPipelineCreateFlags flags) const override {
        return std::make_unique<BlockKernel>(pass_, tokens_, kind_of(slot),
                                             transformer_.build(kind_of(slot), tiling_of(slot, fields), flags));
    }

private:
    static BlockKind kind_of(const Slot& slot) { return static_cast<BlockKind>(slot.first); }

    [[nodiscard]] Knobs knobs(BlockTiling& t) const {
        static constexpr auto few = std::to_array<uint32_t>({1, 2, 4, 8});
        static constexpr std::array crossings{glsl::CROSS_BY_SWIZZLE, glsl::CROSS_IN_OWN_SUMS, glsl::CROSS_BY_FLIPS};
        if (caps_.has_matrices()) {
            return {{&t.windows, few}, {&t.subgroups, few}, {&t.prefetch, few}, {&t.fragments, flag_choices}};
        }
        return {{&t.windows, few},
                {&t.lane_tokens, few},
                {&t.output_lanes, power_choices},
                {&t.crossing, crossings},
                {&t.buffered, flag_choices}};
    }

    [[nodiscard]] BlockTiling tiling_of(const Slot& slot, const Fields& fields) const {
        BlockTiling tiling = table_.at(slot.first);
        set_knobs(knobs(tiling), fields);
        return tiling;
    }

    const vk::Context* context_;
    Capabilities caps_;
    BlockTable table_;
    TransformerWeights packed_;
    Transformer transformer_;
    vk::Buffer weights_;
    VkExtent2D tokens_;
    vk::Buffer source_, levels_;
    TransformerPass pass_;
};

}  // namespace

std::unique_ptr<Subject> transformer_subject(const SubjectDesc& desc) {
    return std::make_unique<TransformerSubject>(desc, desc.bench->context());
}

}  // namespace d4r::tune
