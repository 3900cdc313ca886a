#include "engine/networks/table/memory.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

constexpr VkDeviceSize alignment = 256;  // the most that a binding's offset can need

/// The lowest offset at which a tensor meets none of these.
VkDeviceSize first_gap(std::vector<TensorPlace> taken, Arena arena, VkDeviceSize size) {
    std::ranges::sort(taken, {}, &TensorPlace::offset);
    VkDeviceSize offset = 0;
    for (const TensorPlace& other : taken) {
        if (other.arena == arena && other.offset < offset + size) {
            offset = std::max(offset, vk::round_up(other.offset + other.size, alignment));
        }
    }
    return offset;
}

}  // namespace

std::vector<TensorLife> tensor_lives(const LayerGraph& graph, std::span<const ChainTiling> tilings) {
    std::vector<TensorLife> lives;
    const auto use = [&](uint32_t row, size_t dispatch) {
        auto life = std::ranges::find(lives, row, &TensorLife::row);
        if (life == lives.end()) {
            life = lives.insert(life, {row, graph[row].level, graph[row].groups, dispatch, 0, row == graph.result()});
        }
        life->last = dispatch;
    };
    use(0, 0);
    for (size_t dispatch = 0; dispatch < tilings.size(); ++dispatch) {
        const std::vector<StepTiling>& steps = tilings[dispatch].steps;
        use(graph.source(steps.front().row), dispatch);
        for (const StepTiling& step : steps) {
            if (const std::optional<uint32_t> skip = graph[step.row].layer->skip) {
                use(*skip, dispatch);
            }
            if (&step == &steps.back() || graph[step.row].readers > 1) {
                use(step.row, dispatch);
            }
        }
    }
    use(graph.result(), tilings.size());
    return lives;
}

LayerMemory::LayerMemory(std::span<const TensorLife> lives, VkExtent2D tokens)
    : grid(tokens), places(std::ranges::max(lives, {}, &TensorLife::row).row + 1) {
    const auto bytes = [&](const TensorLife& life) {
        const VkExtent2D size = level_size(grid, life.level);
        return VkDeviceSize{size.width} * size.height * life.groups * group_channels * sizeof(uint16_t);
    };
    const auto is_fixed = [](const TensorLife& life) { return life.row == 0 || life.is_result; };
    result_bytes = bytes(*std::ranges::find(lives, true, &TensorLife::is_result));
    std::vector order(lives.begin(), lives.end());
    std::ranges::stable_sort(order, std::greater(),
                             [&](const TensorLife& life) { return std::pair(is_fixed(life), bytes(life)); });

    for (const TensorLife& life : order) {
        std::vector<TensorPlace> taken;
        for (const TensorLife& other : lives) {
            if (other.first <= life.last && life.first <= other.last) {
                taken.push_back(places[other.row]);
            }
        }
        const VkDeviceSize size = bytes(life);
        TensorPlace place{Arena::result, first_gap(taken, Arena::result, size), size};
        if (life.row == 0 || place.offset + size > result_bytes) {
            place = {Arena::temporary, first_gap(taken, Arena::temporary, size), size};
            temporary_bytes = std::max(temporary_bytes, place.offset + size);
        }
        places[life.row] = place;
    }
}

}  // namespace d4r::engine
