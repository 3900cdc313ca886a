#include "engine/networks/unet/unet.hpp"

#include "engine/base/lane_order.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/half.hpp"
#include "tools/reference/unet.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cmath>

namespace d4r::test {
namespace {

using namespace engine;

constexpr uint16_t half_nan = 0x7E00;
constexpr uint8_t byte_nan = 0xFF;

/// The largest difference over the largest expected value; infinite if anything is not a number.
float relative_error(const Tensor& actual, const Tensor& expected) {
    REQUIRE(actual.values.size() == expected.values.size());
    float largest = 0;
    for (size_t i = 0; i < actual.values.size(); ++i) {
        const float difference = std::abs(actual.values[i] - expected.values[i]);
        largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
    return largest / std::ranges::max(expected.values);
}

/// The same for a stored result, less what rounding to the nearest byte accounts for if it is stored so.
float stored_error(Tensor actual, const Tensor& expected, size_t layer) {
    REQUIRE(actual.values.size() == expected.values.size());
    for (size_t i = 0; is_stored_as_bytes(layer) && i < actual.values.size(); ++i) {
        if (float& value = actual.values[i]; std::isfinite(value) && value > 0) {
            const uint8_t bits = to_byte(value);
            value =
                std::clamp(expected.values[i], (from_byte(bits - 1) + value) / 2, (value + from_byte(bits + 1)) / 2);
        }
    }
    return relative_error(actual, expected);
}

/// fp32 only rounds what it stores; the others round every sum.
float tolerance(Backend backend) {
    return backend == Backend::fp32 ? 0.002F : 0.012F;
}

/// A feature's buffers, poisoned but for the tokens.
class Activations {
public:
    Activations(const Gpu& gpu, const UnetPlan& plan, const Tensor& tokens) : gpu_(&gpu), plan_(plan) {
        std::vector<uint16_t> temporary(plan.temporary_bytes / 2, half_nan);
        std::ranges::copy(to_halves(tokens), &temporary[plan.tokens.offset / 2]);
        temporary_ = gpu.upload(temporary);
        skip0_ = gpu.upload(std::vector<uint8_t>(plan.skip0.size, byte_nan));
        up1_ = gpu.upload(std::vector<uint8_t>(plan.up1.size, byte_nan));
    }

    [[nodiscard]] UnetBuffers with(const vk::Buffer& weights) const {
        return {weights.handle(), temporary_.handle(), skip0_.handle(), up1_.handle()};
    }

    [[nodiscard]] Tensor result(size_t layer) const { return read(plan_.results[layer], layer, 0); }
    [[nodiscard]] Tensor pool(size_t layer) const { return read(plan_.pools[layer], layer, 1); }

private:
    [[nodiscard]] Tensor read(const UnetRegion& region, size_t layer, uint32_t levels_down) const {
        Tensor tensor(plan_.level(unet_layers[layer].level + levels_down), unet_layers[layer].shape.outputs);
        if (region.store != UnetStore::temporary) {
            std::ranges::transform(gpu_->download<uint8_t>(region.store == UnetStore::skip0 ? skip0_ : up1_),
                                   tensor.values.begin(), from_byte);
            return tensor;
        }
        const auto halves = gpu_->download<uint16_t>(temporary_);
        std::ranges::transform(std::span(halves).subspan(region.offset / 2, tensor.values.size()),
                               tensor.values.begin(), from_half);
        return tensor;
    }

    const Gpu* gpu_;
    UnetPlan plan_;
    vk::Buffer temporary_, skip0_, up1_;
};

/// Checks what a dispatch wrote against the reference on the same input, and returns the next dispatch's input.
Tensor check_dispatch(const Tiling& tiling, const Model& model, const Activations& activations, Tensor x, float limit) {
    for (uint32_t i = tiling.layer; i <= tiling.last_layer(); ++i) {
        const UnetLayer& layer = unet_layers[i];
        CAPTURE(layer.shape.name);
        if (layer.role == UnetRole::up) {
            x = upsample_add(x, activations.result(layer.level));
        }
        x = convolve(model.convolution(layer.shape), x);
        if (layer.role == UnetRole::down || i == tiling.last_layer()) {
            const Tensor actual = activations.result(i);
            CHECK(stored_error(actual, x, i) < limit);
            if (!is_stored_as_bytes(i)) {
                x = actual;
            }
        }
        if (layer.role == UnetRole::down) {
            x = max_pool(x);
        }
        if (layer.role == UnetRole::down && i == tiling.last_layer()) {
            // Skip 0's pool is taken before the rounding.
            CHECK(relative_error(activations.pool(i), x) <= (is_stored_as_bytes(i) ? limit : 0));
            x = activations.pool(i);
        }
    }
    return x;
}

std::span<const Tiling> table_of(const Gpu& gpu, GpuFamily family) {
    return unet_table({gpu.target(), gpu.context().properties()}, family);
}

// The deepest level is 1x1, 5x1 and 1x3 tokens, and the levels above it end inside a tile.
constexpr std::array<VkExtent2D, 3> outputs{{{32, 32}, {601, 97}, {128, 257}}};

void check_trunk(const Gpu& gpu, GpuFamily family, std::span<const VkExtent2D> sizes = outputs) {
    const Backend backend = gpu.target().backend;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
    const Model model = random_trunk(random);
    // Another stage's weights come first.
    PackedWeights packed(12, ~0U);
    const Unet unet(gpu.context(), model, gpu.target(), packed, table_of(gpu, family));
    const vk::Buffer weights = gpu.upload(packed);
    const LaneOrder order(gpu.context(), gpu.target());
    const auto ordering = order.attach(weights);
    gpu.run([&](const vk::Commands& commands) { order.record(commands, ordering); });

    for (const VkExtent2D output : sizes) {
        CAPTURE(backend_name(backend), family, output.width, output.height);
        const UnetPlan plan(output);
        const Tensor tokens = random_tensor(plan.level0, unet_layers[0].shape.inputs, random);

        const Activations stepped(gpu, plan, tokens);
        const UnetPass pass(unet, plan, stepped.with(weights));
        Tensor x = tokens;
        for (const Unet::Kernel& kernel : unet.kernels()) {
            gpu.run([&](const vk::Commands& commands) { pass.record(commands, plan.level0, kernel, nullptr); });
            x = check_dispatch(kernel.tiling, model, stepped, x, tolerance(backend));
        }

        const Activations whole(gpu, plan, tokens);
        const UnetPass whole_pass(unet, plan, whole.with(weights));
        gpu.run([&](const vk::Commands& commands) { whole_pass.record(commands, plan.level0); });
        const TrunkResult expected = run_trunk(model, tokens);
        CHECK(stored_error(whole.result(0), expected.skip0, 0) < tolerance(backend));
        constexpr size_t last = unet_layers.size() - 1;
        CHECK(stored_error(whole.result(last), expected.up1, last) < tolerance(backend));
    }
}

TEST_CASE("Each coopmat dispatch, and the whole trunk, match the reference", "[trunk][coopmat]") {
    check_trunk(Gpu(Backend::coopmat), GpuFamily::general);
}

TEST_CASE("Each fp16 dispatch, and the whole trunk, match the reference", "[trunk][fp16]") {
    check_trunk(Gpu(Backend::fp16), GpuFamily::general);
}

TEST_CASE("Each fp32 dispatch, and the whole trunk, match the reference", "[trunk][fp32]") {
    check_trunk(Gpu(Backend::fp32), GpuFamily::general);
}

TEST_CASE("NVIDIA's fp16 table matches the reference too", "[trunk][nvidia]") {
    check_trunk(Gpu(Backend::fp16), GpuFamily::nvidia);
}

TEST_CASE("The trunk matches the reference with other GPUs' matrices and subgroups", "[trunk][widths]") {
    const auto [other, backend] = GENERATE(table<OtherGpu, Backend>({{arc, Backend::coopmat},
                                                                     {xe2, Backend::coopmat},
                                                                     {radeon, Backend::coopmat},
                                                                     {xe2, Backend::fp16},
                                                                     {radeon, Backend::fp16}}));
    CAPTURE(other.name);
    check_trunk(Gpu(posing_as(other, backend)), gpu_family(other.driver), std::span(outputs).first(1));
}

TEST_CASE("Skip 0 rounds to the nearest byte, and stays finite", "[trunk][bytes]") {
    const auto cases = std::to_array<std::pair<float, float>>({{-1, 0},
                                                               {1, 1},
                                                               {1.06F, 1},
                                                               {1.0625F, 1.125F},
                                                               {1.94F, 2},
                                                               {0x1p-14F, 0x1p-14F},
                                                               {61440, 61440},
                                                               {65504, 61440}});
    const Gpu gpu(GENERATE(Backend::fp32, Backend::fp16));
    std::mt19937 random(1);
    Model model = random_trunk(random);
    Layer& layer = model.layers.front();
    std::ranges::fill(layer.weights, 0);
    for (size_t channel = 0; channel < layer.bias.size(); ++channel) {
        layer.bias[channel] = to_half(cases[channel % cases.size()].first);
    }
    PackedWeights packed;
    const Unet unet(gpu.context(), model, gpu.target(), packed, table_of(gpu, GpuFamily::software).first(1));
    const vk::Buffer weights = gpu.upload(packed);
    const UnetPlan plan({32, 32});
    const Activations activations(gpu, plan, Tensor(plan.level0, layer.inputs));
    const UnetPass pass(unet, plan, activations.with(weights));
    gpu.run([&](const vk::Commands& commands) { pass.record(commands, plan.level0); });
    const Tensor skip = activations.result(0);
    for (size_t channel = 0; channel < skip.channels; ++channel) {
        const auto [value, stored] = cases[channel % cases.size()];
        CHECK(skip.token(5, 3)[channel] == stored);
        CHECK(from_byte(to_byte(std::max(value, 0.0F))) == stored);
    }
}

TEST_CASE("Any driver, subgroup size and matrix shape gets a table that fits, and runs every layer once", "[trunk]") {
    const auto family = static_cast<GpuFamily>(GENERATE(range(0, 5)));
    const uint32_t lanes = GENERATE(8U, 16U, 32U, 64U);
    const vk::Properties gpu{.core = {.limits = {.maxComputeSharedMemorySize = 32768,
                                                 .maxComputeWorkGroupInvocations = 1024,
                                                 .maxComputeWorkGroupSize = {1024}}},
                             .subgroup = {.subgroupSize = lanes},
                             .subgroup_sizes = {.maxComputeWorkgroupSubgroups = 32}};
    for (const MatrixShape& matrix : matrix_shapes) {
        if (lanes < matrix.m) continue;
        for (const Backend backend : all_backends) {
            const TeamShape shape(make_target({true, true, lanes, matrix}, backend), gpu);
            uint32_t next = 0;
            for (const Tiling& tiling : unet_table(shape, family)) {
                CAPTURE(backend_name(backend), family, lanes, matrix.m, matrix.n, matrix.k, tiling.layer);
                CHECK(tiling.layer == next);
                CHECK_FALSE(unet_layers[tiling.last_layer()].always_fused);
                CHECK(fits(tiling, shape));
                next = tiling.last_layer() + 1;
            }
            CHECK(next == unet_layers.size());
        }
    }
}

TEST_CASE("Each family's own GPUs get its own tables", "[trunk]") {
    const auto [family, lanes, matrix] = GENERATE(table<GpuFamily, uint32_t, MatrixShape>(
        {{GpuFamily::nvidia, 32, MatrixShape::cube(16)}, {GpuFamily::intel, 32, {}}, {GpuFamily::software, 8, {}}}));
    const Gpu gpu(Backend::fp32);
    vk::Properties properties = gpu.context().properties();
    properties.subgroup.subgroupSize = lanes;
    for (const Backend backend : std::span(all_backends).first(matrix.k != 0 ? 3 : 2)) {
        const TeamShape shape(make_target({true, true, lanes, matrix}, backend), properties);
        CHECK(unet_table(shape, family).data() != unet_table(shape, GpuFamily::general).data());
    }
}

TEST_CASE("The plan pads level 0 and fits the trunk of a 4K frame in 45 MiB of temporaries", "[trunk]") {
    const UnetPlan plan({3840, 2160});
    CHECK(plan.level0.width == 960);
    CHECK(plan.level0.height == 544);
    CHECK(plan.skip0.size == 960 * 544 * 32);
    CHECK(plan.up1.size == 480 * 272 * 32);
    CHECK(plan.temporary_bytes <= 45 << 20);
    // The least maxStorageBufferRange that Vulkan allows.
    CHECK(UnetPlan({8192, 8192}).skip0.size == 128 << 20);
}

}  // namespace
}  // namespace d4r::test
