#include "engine/networks/table/tiling.hpp"

#include <algorithm>
#include <bit>

namespace d4r::engine {
namespace {

/// Threads move the groups of one element together, and the padding between planes gives those their own banks.
glsl::Tile make_tile(uint32_t width, uint32_t height, uint32_t groups) {
    constexpr uint32_t bank_groups = 8;
    const uint32_t padding = std::max(1U, bank_groups / groups) % bank_groups;
    return {.width = width, .height = height, .plane = vk::round_up(width * height, bank_groups) + padding};
}

bool has_few_moves(const glsl::Tile& tile, uint32_t groups, uint32_t threads) {
    return tile.width * tile.height * groups <= glsl::MAX_MOVES * threads;
}

uint32_t flags_of(const LayerGraph& graph, const ChainTiling& tiling, size_t nth) {
    const Node& node = graph[tiling.steps[nth].row];
    const bool is_kept = nth + 1 < tiling.steps.size();
    const auto flag = [](bool is_set, uint32_t bit) { return is_set ? bit : 0; };
    return flag(node.layer->skip.has_value(), glsl::STEP_SKIP) |
           flag(node.layer->conditions.has_value(), glsl::STEP_CONDITIONED) |
           flag(!is_kept || node.readers > 1, glsl::STEP_STORED) | flag(is_kept, glsl::STEP_KEPT) |
           flag(is_kept && graph[tiling.steps[nth + 1].row].window.stride > 1, glsl::STEP_MASKED) |
           flag(tiling.steps[nth].direct, glsl::STEP_DIRECT);
}

glsl::Step make_step(const LayerGraph& graph, const ChainTiling& tiling, size_t nth, VkExtent2D sites) {
    const StepTiling& own = tiling.steps[nth];
    const Node& node = graph[own.row];
    const Window& window = node.window;
    return {.flags = flags_of(graph, tiling, nth),
            .inputs = graph[graph.source(own.row)].groups,
            .outputs = node.groups,
            .taps = window.taps,
            .stride = window.stride,
            .spread = window.spread,
            .shift = window.shift,
            .level = node.level,
            .width = sites.width,
            .height = sites.height,
            .rows = own.rows,
            .slice = own.slice,
            .conditions = graph[node.layer->conditions.value_or(0)].vector_offset / 4,
            .low = std::bit_cast<uint32_t>(node.low),
            .high = std::bit_cast<uint32_t>(node.high),
            .result = make_tile(sites.width * window.spread, sites.height * window.spread, node.groups)};
}

bool divides_evenly(const glsl::Step& step, uint32_t threads) {
    // A slice may span phases only if their windows start together.
    const uint32_t sliced = step.outputs * (step.shift == 0 ? step.spread * step.spread : 1);
    const bool is_direct = (step.flags & glsl::STEP_DIRECT) != 0;
    return step.rows <= glsl::MAX_ROWS && step.slice <= glsl::MAX_SLICE && step.rows * step.slice <= glsl::MAX_MOVES &&
           step.height % step.rows == 0 && sliced % step.slice == 0 &&
           (is_direct || has_few_moves(step.result, step.outputs, threads));
}

}  // namespace

LayerTarget layer_target(const vk::Context& context, const Capabilities& caps) {
    const vk::Properties& properties = context.properties();
    const VkPhysicalDeviceLimits& limits = context.limits();
    return {.is_f16 = caps.halves,
            .lanes = team_lanes({}, properties.subgroup.subgroupSize),
            .max_threads = std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
            .max_shared_bytes = std::min(limits.maxComputeSharedMemorySize, 32768U),
            .max_uniform_bytes = limits.maxUniformBufferRange,
            .has_subgroup_sums = (properties.subgroup.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT) != 0,
            .family = gpu_family(properties.driver)};
}

bool can_follow(const LayerGraph& graph, std::span<const StepTiling> steps, uint32_t row) {
    const Node& node = graph[row];
    // A tile that ends outside its tensor holds zeros there, and a skip must be in memory before the dispatch.
    return steps.size() < glsl::MAX_STEPS && graph.source(row) == steps.back().row && !node.window.has_border() &&
           (node.window.stride == 1 || node.layer->edge == Edge::zero) &&
           std::ranges::none_of(steps, [&](const StepTiling& step) { return node.layer->skip == step.row; });
}

uint32_t job_count(const glsl::Step& step, uint32_t lanes) {
    const uint32_t slices = step.outputs * step.spread * step.spread / step.slice;
    return vk::divide_up(step.width * step.height / step.rows, lanes) * slices;
}

uint32_t weight_vectors(const glsl::Step& step, const LayerTarget& target) {
    // The next step's blocks must be aligned for weight_run() in matrix/group.glsl.
    constexpr uint32_t largest_block = group_channels * glsl::MAX_SLICE * 2;
    const uint32_t terms = (1 + step.taps * step.taps * step.inputs) * group_channels;
    return vk::round_up(terms * step.outputs * step.spread * step.spread * (target.is_f16 ? 1 : 2), largest_block);
}

std::optional<glsl::Chain> lay_out(const LayerGraph& graph, const ChainTiling& tiling, const LayerTarget& target) {
    const Node& first = graph[tiling.steps.front().row];
    const Node& source = graph[graph.source(tiling.steps.front().row)];
    glsl::Chain chain{
        .threads = tiling.teams * target.lanes,
        .lanes = target.lanes,
        .steps = static_cast<uint32_t>(tiling.steps.size()),
        .source_level = source.level,
        .before = first.window.before,
        .edge = static_cast<uint32_t>(first.layer->edge),
        .rolled = tiling.rolled ? VK_TRUE : VK_FALSE,
        .source = make_tile(first.window.reach(tiling.width), first.window.reach(tiling.height), source.groups)};
    if (chain.threads > target.max_threads || !has_few_moves(chain.source, source.groups, chain.threads)) {
        return std::nullopt;
    }
    chain.shared_groups = chain.source.plane * source.groups;

    glsl::Tile from = chain.source;
    uint32_t weights = 0;
    for (size_t nth = 0; nth < chain.steps; ++nth) {
        const uint32_t stride = graph[tiling.steps[nth].row].window.stride;
        const VkExtent2D sites =
            nth == 0 ? VkExtent2D{tiling.width, tiling.height} : VkExtent2D{from.width / stride, from.height / stride};
        glsl::Step& step = chain.step[nth] = make_step(graph, tiling, nth, sites);
        if ((nth > 0 && (from.width % stride != 0 || from.height % stride != 0)) ||
            !divides_evenly(step, chain.threads)) {
            return std::nullopt;
        }
        step.flags |= target.is_f16 && target.family == GpuFamily::nvidia ? glsl::STEP_ROTATED : 0;
        step.weights = weights;
        weights += weight_vectors(step, target);
        if (!tiling.steps[nth].direct || nth + 1 < chain.steps) {
            const uint32_t size = step.result.plane * step.outputs;
            if (size > from.base && job_count(step, target.lanes) <= tiling.teams) {
                step.flags |= glsl::STEP_IN_PLACE;
            } else if (size > from.base) {
                step.result.base = from.base + from.plane * step.inputs;
            }
            chain.shared_groups = std::max(chain.shared_groups, step.result.base + size);
        }
        from = step.result;
    }
    // The steps that do not run must still be valid code.
    std::fill(std::begin(chain.step) + chain.steps, std::end(chain.step), chain.step[0]);
    chain.uniform_groups = tiling.uniform_weights && weights * group_bytes <= target.max_uniform_bytes ? weights : 1;
    return chain.shared_groups * group_bytes <= target.max_shared_bytes ? std::optional(chain) : std::nullopt;
}

}  // namespace d4r::engine
