// A layer table as a subject. Its parts are its convolutions, and a slot is a run of them that can be one dispatch.
#include "engine/networks/table/layers.hpp"
#include "tools/tune/bench.hpp"

#include <fmt/format.h>

namespace d4r::tune {
namespace {

using namespace engine;

/// As in known.cpp, a step's row is its position among the convolutions.
Knobs knobs(ChainTiling& tiling) {
    static constexpr auto sides = std::to_array<uint32_t>({1, 2, 4, 8, 16, 32, 64});
    static constexpr auto slices = std::to_array<uint32_t>({1, 2, 3, 4});
    Knobs all;
    for (StepTiling& step : tiling.steps) {
        all.insert(all.end(),
                   {{&step.row}, {&step.rows, power_choices}, {&step.slice, slices}, {&step.direct, flag_choices}});
    }
    all.insert(all.end(), {{&tiling.width, sides},
                           {&tiling.height, sides},
                           {&tiling.teams, power_choices},
                           {&tiling.uniform_weights, flag_choices},
                           {&tiling.rolled, flag_choices}});
    return all;
}

/// Every tensor has a place of its own, so that dispatches of any fusions can follow each other.
LayerMemory separate_tensors(const LayerGraph& graph, VkExtent2D grid) {
    std::vector<ChainTiling> unfused;
    for (const uint32_t row : graph.convolutions()) unfused.push_back({.steps = {{.row = row}}});
    std::vector<TensorLife> lives = tensor_lives(graph, unfused);
    for (TensorLife& life : lives) {
        life.first = 0;
        life.last = unfused.size();
    }
    return {lives, grid};
}

class ChainKernel final : public Kernel {
public:
    ChainKernel(Bench& bench, const LayerGraph& graph, const LayerTarget& target, const ChainTiling& tiling,
                VkPipelineCreateFlags flags, const LayerMemory& memory, LayerBuffers buffers)
        : layers_(bench.context(), graph, target, {&tiling, 1}, packed_, flags),
          weights_(bench.upload(packed_)),
          pass_(layers_, memory, {weights_.handle(), buffers.vectors, buffers.temporary, buffers.result}),
          tokens_(memory.grid) {}

    [[nodiscard]] const vk::Pipeline& pipeline() const override { return layers_.pipeline(0); }
    void record(const vk::Commands& commands, const Kernel* /*next*/) const override {
        pass_.record(commands, tokens_);
    }

private:
    PackedWeights packed_;
    Layers layers_;
    vk::Buffer weights_;
    LayerPass pass_;
    VkExtent2D tokens_;
};

class TableSubject final : public Subject {
public:
    explicit TableSubject(const SubjectDesc& desc)
        : bench_(desc.bench),
          graph_(*desc.model),
          target_(layer_target(bench_->context(), desc.caps)),
          memory_(separate_tensors(graph_, token_grid(desc.output))),
          vectors_(bench_->upload(std::vector<uint32_t>(graph_.vector_floats()))),
          temporary_(bench_->context(), memory_.temporary_bytes),
          result_(bench_->context(), memory_.result_bytes) {}

    [[nodiscard]] std::vector<Slot> slots() const override {
        const std::vector<ChainTiling> table = choose_tilings(graph_, target_);
        const std::span<const uint32_t> rows = graph_.convolutions();
        std::vector<Slot> all;
        for (uint32_t first = 0; first < rows.size(); ++first) {
            for (uint32_t count = 1; count <= glsl::MAX_STEPS && first + count <= rows.size(); ++count) {
                const auto own = std::ranges::find_if(table, [&](const ChainTiling& other) {
                    return other.steps.front().row == rows[first] && other.steps.size() == count;
                });
                auto tiling = own != table.end() ? *own : choose_tiling(graph_, rows.subspan(first, count), target_);
                if (!tiling) continue;
                for (uint32_t nth = 0; nth < count; ++nth) tiling->steps[nth].row = first + nth;
                all.emplace_back(fmt::format("{}:{}", graph_[rows[first]].layer->name, count), first, count,
                                 own != table.end() ? Start::table : Start::guess, knobs(*tiling));
            }
        }
        return all;
    }

    [[nodiscard]] Tensors tensors() const override {
        return {{temporary_.handle(), 0, memory_.places.front().size}, {&result_}, false, 0.5F};
    }

    [[nodiscard]] bool fits(const Slot& slot, const Fields& fields) const override {
        return lay_out(graph_, tiling_of(slot, fields), target_).has_value();
    }

    /// Not if it leaves most lanes idle or has too many sums.
    [[nodiscard]] bool is_promising(const Slot& slot, const Fields& fields) const override {
        const glsl::Chain chain = lay_out(graph_, tiling_of(slot, fields), target_).value();
        uint32_t most_jobs = 0;
        for (const glsl::Step& step : std::span(chain.step, chain.steps)) {
            const uint32_t jobs = job_count(step, chain.lanes);
            if (step.width * step.height / step.rows < chain.lanes || 2 * jobs * chain.lanes < chain.threads ||
                step.rows * step.slice > 8) {
                return false;
            }
            most_jobs = std::max(most_jobs, jobs);
        }
        return most_jobs * chain.lanes >= chain.threads;
    }

    [[nodiscard]] std::string text(const Slot& slot, const Fields& fields) const override {
        const ChainTiling t = tiling_of(slot, fields);
        std::string steps;
        for (uint32_t position = slot.first; const StepTiling& step : t.steps) {
            steps += fmt::format("{}{{{}, {}, {}, {}}}", steps.empty() ? "" : ", ", position++, step.rows, step.slice,
                                 step.direct);
        }
        return fmt::format("{{{{{}}}, {}, {}, {}, {}, {}}},", steps, t.width, t.height, t.teams, t.uniform_weights,
                           t.rolled);
    }

    [[nodiscard]] std::unique_ptr<Kernel> build(const Slot& slot, const Fields& fields,
                                                VkPipelineCreateFlags flags) const override {
        return std::make_unique<ChainKernel>(
            *bench_, graph_, target_, tiling_of(slot, fields), flags, memory_,
            LayerBuffers{.vectors = vectors_.handle(), .temporary = temporary_.handle(), .result = result_.handle()});
    }

private:
    [[nodiscard]] ChainTiling tiling_of(const Slot& slot, const Fields& fields) const {
        ChainTiling tiling{.steps = std::vector<StepTiling>(slot.end - slot.first)};
        set_knobs(knobs(tiling), fields);
        for (StepTiling& step : tiling.steps) step.row = graph_.convolutions()[step.row];
        return tiling;
    }

    Bench* bench_;
    LayerGraph graph_;
    LayerTarget target_;
    LayerMemory memory_;
    vk::Buffer vectors_, temporary_, result_;
};

}  // namespace

std::unique_ptr<Subject> table_subject(const SubjectDesc& desc) {
    return std::make_unique<TableSubject>(desc);
}

}  // namespace d4r::tune
