// Chooses fusions and tilings for any layer table, by a rough count of the instructions that a team issues.
#include "engine/networks/table/tiling.hpp"

#include "engine/networks/table/known.hpp"

#include <algorithm>
#include <limits>

namespace d4r::engine {
namespace {

/// Costs are in packed FMAs.
struct Habits {
    double weight_load;      ///< of a uvec4
    double tile_load;        ///< likewise
    double move;             ///< of a group to or from memory
    double dispatch;         ///< for each token
    double shared_per_lane;  ///< the bytes beyond which too few lanes run at once
    uint32_t max_sum_registers;
    uint32_t max_teams;
    bool uniform_weights;
    bool rolled;
    bool direct;
};

Habits habits_of(const LayerTarget& target) {
    switch (target.family) {
    case GpuFamily::nvidia: return {8, 8, 40, 100, 64, 32, 8, target.is_f16, false, true};
    case GpuFamily::software: return {0, 0, 40, 100, 256, 8, 4, false, true, true};
    default: break;
    }
    return {1, 8, 60, 50, 64, 32, 256 / target.lanes, true, false, true};
}

struct Choice {
    std::vector<ChainTiling> tilings;
    double cost = std::numeric_limits<double>::infinity();
};

class Chooser {
public:
    Chooser(const LayerGraph& graph, const LayerTarget& target)
        : graph_(&graph), target_(target), habits_(habits_of(target)) {}

    [[nodiscard]] Choice best_chain(std::span<const uint32_t> rows) const {
        ChainTiling tiling{.uniform_weights = habits_.uniform_weights, .rolled = habits_.rolled};
        for (const uint32_t row : rows) {
            if (!tiling.steps.empty() && !can_follow(*graph_, tiling.steps, row)) {
                return {};
            }
            tiling.steps.push_back({.row = row, .direct = habits_.direct});
        }
        Choice best;
        for (tiling.teams = 1; tiling.teams <= std::max(1U, habits_.max_teams); tiling.teams *= 2) {
            for (tiling.width = 1; tiling.width <= 32; tiling.width *= 2) {
                for (tiling.height = 1; tiling.height <= std::min(tiling.width, 16U); tiling.height *= 2) {
                    const ChainTiling shared_out = share_out(tiling);
                    const std::optional<glsl::Chain> chain = lay_out(*graph_, shared_out, target_);
                    if (chain && chain_cost(*chain) < best.cost) {
                        best = {{shared_out}, chain_cost(*chain)};
                    }
                }
            }
        }
        return best;
    }

private:
    [[nodiscard]] double step_cost(const glsl::Step& step, uint32_t teams) const {
        const double words = target_.is_f16 ? 1 : 2;
        const double products = words * step.taps * group_channels * step.slice * (4 * step.rows + habits_.weight_load);
        const double loads = habits_.tile_load * step.stride * ((step.rows - 1) * step.stride + step.taps);
        const double job = step.inputs * step.taps * (products + loads);
        return vk::round_up(job_count(step, target_.lanes), teams) * job * target_.lanes;
    }

    /// Gives each step the rows and slice that cost least on this tile.
    [[nodiscard]] ChainTiling share_out(ChainTiling tiling) const {
        LayerTarget roomy = target_;
        roomy.max_shared_bytes = std::numeric_limits<uint32_t>::max();
        const uint32_t most_groups = habits_.max_sum_registers / (target_.is_f16 ? 4 : 8);
        for (size_t nth = 0; nth < tiling.steps.size(); ++nth) {
            StepTiling& step = tiling.steps[nth];
            StepTiling best = step;
            double least = std::numeric_limits<double>::infinity();
            for (step.rows = 1; step.rows <= 4; step.rows *= 2) {
                for (step.slice = 1; step.slice <= std::min(glsl::MAX_SLICE, most_groups / step.rows); ++step.slice) {
                    const std::optional<glsl::Chain> chain = lay_out(*graph_, tiling, roomy);
                    if (chain && step_cost(chain->step[nth], tiling.teams) < least) {
                        least = step_cost(chain->step[nth], tiling.teams);
                        best = step;
                    }
                }
            }
            step = best;
        }
        return tiling;
    }

    /// For each token of level 0.
    [[nodiscard]] double chain_cost(const glsl::Chain& chain) const {
        const glsl::Step& first = chain.step[0];
        double cost = habits_.move * (chain.source.width * chain.source.height * first.inputs + chain.threads);
        for (const glsl::Step& step : std::span(chain.step, chain.steps)) {
            const uint32_t passes =
                ((step.flags & glsl::STEP_SKIP) != 0 ? 1 : 0) + ((step.flags & glsl::STEP_STORED) != 0 ? 1 : 0);
            cost += step_cost(step, chain.threads / chain.lanes) +
                    habits_.move * passes * step.result.width * step.result.height * step.outputs;
        }
        const double crowding = 2.0 * group_channels * chain.shared_groups / chain.threads / habits_.shared_per_lane;
        const uint32_t tokens = first.result.width * first.result.height << 2 * first.level;
        return cost * (1 + 0.25 * std::max(0.0, crowding - 1)) / tokens + habits_.dispatch;
    }

    const LayerGraph* graph_;
    LayerTarget target_;
    Habits habits_;
};

}  // namespace

std::optional<ChainTiling> choose_tiling(const LayerGraph& graph, std::span<const uint32_t> rows,
                                         const LayerTarget& target) {
    const Choice choice = Chooser(graph, target).best_chain(rows);
    return choice.tilings.empty() ? std::nullopt : std::optional(choice.tilings.front());
}

std::vector<ChainTiling> choose_tilings(const LayerGraph& graph, const LayerTarget& target) {
    if (std::vector<ChainTiling> known = known_tilings(graph, target); !known.empty()) {
        return known;
    }
    const Chooser chooser(graph, target);
    const std::span<const uint32_t> rows = graph.convolutions();
    std::vector<Choice> best{{.cost = 0}};  // for the first n rows
    for (size_t end = 1; end <= rows.size(); ++end) {
        Choice choice;
        for (size_t count = 1; count <= std::min<size_t>(end, glsl::MAX_STEPS); ++count) {
            const Choice last = chooser.best_chain(rows.subspan(end - count, count));
            if (best[end - count].cost + last.cost < choice.cost) {
                choice = best[end - count];
                choice.cost += last.cost;
                choice.tilings.push_back(last.tilings.front());
            }
        }
        if (choice.tilings.empty()) {
            throw Error(Fault::unsupported_device,
                        "this GPU cannot run the workgroups of layer " + graph[rows[end - 1]].layer->name);
        }
        best.push_back(std::move(choice));
    }
    return best.back().tilings;
}

}  // namespace d4r::engine
