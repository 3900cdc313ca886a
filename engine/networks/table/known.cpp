#include "engine/networks/table/known.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

/// Kernel, stride, inputs and outputs.
using Shape = std::array<uint32_t, 4>;

constexpr auto lite_shapes =
    std::to_array<Shape>({{1, 1, 16, 16}, {2, 2, 16, 32}, {3, 1, 32, 16}, {2, 2, 16, 16}, {1, 1, 16, 16}});
enum Position : uint8_t { fine, down, coarse, up, mix };

/// Steps of {position, rows, slice, direct}, then width, height, teams, uniform weights and rolled.
std::vector<ChainTiling> nvidia_table(bool is_f16) {
    if (is_f16) {
        return {{{{fine, 2, 2, true}, {down, 2, 1, true}}, 16, 16, 4, true, false},
                {{{coarse, 4, 1, true}}, 16, 16, 4, true, false},
                {{{up, 2, 1, true}, {mix, 2, 1, true}}, 16, 4, 8, true, false}};
    }
    return {{{{fine, 4, 1, true}, {down, 4, 1, true}}, 32, 16, 8, false, false},
            {{{coarse, 4, 1, true}}, 8, 16, 2, false, false},
            {{{up, 4, 1, true}, {mix, 1, 1, true}}, 16, 8, 8, true, false}};
}

}  // namespace

std::vector<ChainTiling> known_tilings(const LayerGraph& graph, const LayerTarget& target) {
    const auto shape_of = [&](uint32_t row) {
        const Layer& layer = *graph[row].layer;
        return Shape{layer.kernel, layer.stride, layer.inputs, layer.outputs};
    };
    if (target.family != GpuFamily::nvidia || !std::ranges::equal(graph.convolutions(), lite_shapes, {}, shape_of)) {
        return {};
    }
    std::vector<ChainTiling> tilings = nvidia_table(target.is_f16);
    // A user's table may have these shapes with other links or edges.
    for (ChainTiling& tiling : tilings) {
        for (size_t nth = 0; nth < tiling.steps.size(); ++nth) {
            uint32_t& row = tiling.steps[nth].row;
            row = graph.convolutions()[row];
            if (nth > 0 && !can_follow(graph, std::span(tiling.steps).first(nth), row)) {
                return {};
            }
        }
        if (!lay_out(graph, tiling, target)) {
            return {};
        }
    }
    return tilings;
}

}  // namespace d4r::engine
