#include "engine/networks/table/layers.hpp"

#include "engine/user_model.hpp"
#include "tests/engine/networks/table/reference.hpp"
#include "tests/engine/networks/table/tables.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>

namespace d4r::test {
namespace {

using namespace engine;

constexpr uint16_t half_nan = 0x7E00;

std::mt19937 seeded(uint32_t seed) {
    return std::mt19937(seed);
}

/// Any fusion and tiling that fits, with few sums in a lane: lavapipe compiles large ones slowly.
std::vector<ChainTiling> random_tilings(const LayerGraph& graph, const LayerTarget& target, std::mt19937& random) {
    const auto below = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
    std::vector<ChainTiling> tilings;
    for (std::span<const uint32_t> rows = graph.convolutions(); !rows.empty();) {
        ChainTiling tiling{.width = 1 + below(20),
                           .height = 1 + below(12),
                           .teams = 1 + below(4),
                           .uniform_weights = below(2) == 0,
                           .rolled = true};
        for (const uint32_t row : rows) {
            if (!tiling.steps.empty() && (!can_follow(graph, tiling.steps, row) || below(100) == 0)) break;
            tiling.steps.push_back({row, 1 + below(2), 1 + below(2), below(2) == 0});
        }
        if (lay_out(graph, tiling, target)) {
            rows = rows.subspan(tiling.steps.size());
            tilings.push_back(tiling);
        }
    }
    return tilings;
}

/// The largest difference from the reference over its largest value, on buffers that hold NaN but for the tokens.
float run_error(const Gpu& gpu, const Model& model, const Layers& layers, const vk::Buffer& weights, VkExtent2D grid,
                std::mt19937& random) {
    std::uniform_real_distribution<float> uniform(-2, 2);
    const auto next = [&] { return round_to_half(uniform(random)); };
    const LayerPass::Conditions conditions{next(), next(), next(), next()};
    Grid tokens{static_cast<int>(grid.width), static_cast<int>(grid.height), glsl::TOKEN_CHANNELS};
    std::generate_n(std::back_inserter(tokens.values), grid.width * grid.height * glsl::TOKEN_CHANNELS, next);

    const LayerMemory memory = layers.plan(grid);
    std::vector<uint16_t> halves(memory.temporary_bytes / 2, half_nan);
    std::ranges::transform(tokens.values, halves.begin(), to_half);
    const vk::Buffer temporary = gpu.upload(halves);
    const vk::Buffer result = gpu.upload(std::vector(memory.result_bytes / 2, half_nan));
    const vk::Buffer vectors = gpu.upload(std::vector(layers.vector_bytes() / 2, half_nan));
    const LayerPass pass(layers, memory, {weights.handle(), vectors.handle(), temporary.handle(), result.handle()});
    gpu.run([&](const vk::Commands& commands) {
        pass.record_vectors(commands, conditions);
        commands.barrier();
        pass.record(commands, grid);
    });

    halves = gpu.download<uint16_t>(result);
    const std::vector<float> expected = run_table(model, tokens, conditions).values;
    REQUIRE(halves.size() == expected.size());
    float error = 0;
    float largest = 1;
    for (size_t i = 0; i < expected.size(); ++i) {
        const float difference = std::abs(from_half(halves[i]) - expected[i]);
        error = std::isnan(difference) ? INFINITY : std::max(error, difference);
        largest = std::max(largest, std::abs(expected[i]));
    }
    return error / largest;
}

void check_table(const Gpu& gpu, const Model& model, const LayerTarget& target, bool tile_at_random,
                 std::mt19937& random) {
    const LayerGraph graph(model);
    std::vector<uint32_t> packed(12, ~0U);  // the stages' weights come first
    const Layers layers(gpu.context(), graph, target,
                        tile_at_random ? random_tilings(graph, target, random) : choose_tilings(graph, target), packed);
    const vk::Buffer weights = gpu.upload(packed);
    for (const VkExtent2D grid : {VkExtent2D{1, 1}, VkExtent2D{37, 19}, VkExtent2D{6, 43}}) {
        CAPTURE(grid.width, grid.height);
        // fp32 only rounds what it stores; fp16 rounds every sum.
        CHECK(run_error(gpu, model, layers, weights, grid, random) < (target.is_f16 ? 0.025F : 0.006F));
    }
}

}  // namespace

TEST_CASE("random layer tables match the reference, however they are tiled", "[layers]") {
    const Backend backend = GENERATE(Backend::fp32, Backend::fp16);
    const Gpu gpu(
        {.backend = backend, .api_version = backend == Backend::fp32 ? VK_API_VERSION_1_1 : VK_API_VERSION_1_3});
    const uint32_t first_seed = backend == Backend::fp32 ? 0 : 100;
    for (uint32_t seed = first_seed; seed < first_seed + 6; ++seed) {
        CAPTURE(backend_name(backend), seed);
        std::mt19937 random = seeded(seed);
        LayerTarget target = layer_target(gpu.context(), gpu.target());
        target.lanes *= 1 + seed % 2;
        target.has_subgroup_sums = target.has_subgroup_sums && seed % 3 != 0;
        check_table(gpu, random_table(1 + seed % 5, random), target, seed % 4 != 0, random);
    }
}

TEST_CASE("the layers match the reference at 16 and 64 lanes", "[layers][widths]") {
    const Gpu gpu(posing_as(GENERATE(xe2, radeon), Backend::fp16));
    std::mt19937 random = seeded(1);
    const LayerTarget target = layer_target(gpu.context(), gpu.target());
    const Model lite = with_weights(load_model(D4R_TABLE_MODEL)->layers, random);
    REQUIRE((target.has_subgroup_sums && !LayerGraph(lite).vectors().empty()));
    check_table(gpu, lite, target, false, random);
}

TEST_CASE("preset lite's layers match the reference with each kind of GPU's tilings", "[layers]") {
    const auto [backend, family, lanes] =
        GENERATE(std::tuple(Backend::fp16, GpuFamily::general, 64U), std::tuple(Backend::fp32, GpuFamily::general, 32U),
                 std::tuple(Backend::fp16, GpuFamily::nvidia, 32U), std::tuple(Backend::fp32, GpuFamily::nvidia, 32U));
    const Gpu gpu(backend);
    std::mt19937 random = seeded(1);
    LayerTarget target = layer_target(gpu.context(), gpu.target());
    target.family = family;
    target.lanes = std::max(target.lanes, lanes);
    check_table(gpu, with_weights(load_model(D4R_TABLE_MODEL)->layers, random), target, false, random);
}

}  // namespace d4r::test
