#include "engine/networks/transformer/transformer.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/half.hpp"
#include "tools/reference/transformer.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cmath>

namespace d4r::test {
namespace {

using namespace engine;

const Model& model() {
    static const Model shared = [] {
        std::mt19937 random(1);
        return random_transformer(random);
    }();
    return shared;
}

/// Runs single steps on tensors of its own. Every level has an odd number of shifted windows, or of windows in a row,
/// so that workgroups wrap around rows and the last one is not full.
class Rig {
public:
    /// `packed_for` is the GPU's own target unless given.
    explicit Rig(const DeviceOptions& options, std::optional<Target> packed_for = std::nullopt)
        : gpu_(options),
          packed_(pack_transformer(model(), packed_for.value_or(gpu_.target()))),
          transformer_(gpu_.context(), gpu_.target(), packed_),
          weights_(gpu_.upload(packed_.words)),
          tokens_(gpu_.context(), tensor_bytes(level0, transformer_tensors.front())),
          levels_(gpu_.context(), levels_bytes(level0)),
          pass_(transformer_, {weights_.whole(), tokens_.whole(), levels_.whole()}) {
        gpu_.run([&](const vk::Commands& commands) { pass_.prepare_weights(commands); });
    }

    [[nodiscard]] const Gpu& gpu() const { return gpu_; }

    [[nodiscard]] const Transformer& transformer() const { return transformer_; }

    /// Gives the step random tensors of this magnitude, and compares what it writes with the reference.
    void check(size_t index, const Transformer::Kernel& kernel, float magnitude = 1) {
        const TransformerStep& step = transformer_steps.at(index);
        const BlockShape shape = block_shape(step.kind);
        CAPTURE(step.name, backend_name(gpu_.target().backend), magnitude);
        const Tensor source = fill(step.source, magnitude);
        const Tensor old_result = fill(step.result, magnitude);
        gpu_.run([&](const vk::Commands& commands) { pass_.record(commands, level0, index, kernel); });

        const Tensor input =
            shape.expands ? spread_patches(apply(model(), shape.patch_layer, source), old_result) : source;
        const Tensor result = run_block(model(), step.name, step.shift, input);
        compare(step.result, result);
        if (step.merged) {
            compare(*step.merged, apply(model(), shape.patch_layer, gather_patches(result)));
        }
    }

private:
    static constexpr VkExtent2D level0{32, 16};

    [[nodiscard]] const vk::Buffer& buffer_of(TensorId id) const { return id == TensorId::tokens ? tokens_ : levels_; }

    Tensor fill(TensorId id, float magnitude) {
        const TensorShape shape = transformer_tensors.at(static_cast<size_t>(id));
        Tensor tensor = random_tensor(level_size(level0, shape.level), shape.channels, random_);
        for (float& value : tensor.values) {
            value = round_to_half(value * magnitude);
        }
        const vk::Buffer staged = gpu_.upload(to_halves(tensor));
        const VkBufferCopy region{0, tensor_offset(level0, id), staged.size()};
        gpu_.run([&](const vk::Commands& commands) {
            commands.api().vkCmdCopyBuffer(commands.handle(), staged.handle(), buffer_of(id).handle(), 1, &region);
        });
        return tensor;
    }

    void compare(TensorId id, const Tensor& expected) const {
        const std::vector<uint16_t> buffer = gpu_.download<uint16_t>(buffer_of(id));
        const auto halves = std::span(buffer).subspan(tensor_offset(level0, id) / sizeof(uint16_t));
        const size_t channels = transformer_tensors.at(static_cast<size_t>(id)).channels;
        // Half precision leaves a few thousandths. One wrong weight, key or token is tenths.
        const float tolerance = gpu_.target().backend == Backend::fp32 ? 0.008F : 0.03F;
        size_t wrong = 0;
        float worst = 0;
        for (size_t i = 0; i < expected.values.size(); ++i) {
            const float got = from_half(halves[i / expected.channels * channels + i % expected.channels]);
            const float error = std::abs(got - expected.values[i]) / (1 + 0.5F * std::abs(expected.values[i]));
            wrong += error <= tolerance ? 0 : 1;
            worst = std::max(worst, error);
        }
        CAPTURE(id, worst);
        CHECK(wrong == 0);
    }

    Gpu gpu_;
    TransformerWeights packed_;
    Transformer transformer_;
    vk::Buffer weights_, tokens_, levels_;
    TransformerPass pass_;
    std::mt19937 random_{2};
};

constexpr size_t first_middle = 2;
constexpr size_t last_step = transformer_steps.size() - 1;

constexpr auto emulated_block = std::to_array<uint32_t>({
#include "emulated_block.inc"
});

}  // namespace

TEST_CASE("every block matches plain code") {
    const Backend backend = GENERATE(from_range(all_backends));
    DYNAMIC_SECTION(backend_name(backend)) {
        Rig rig({backend});
        const Transformer::Kernels kernels = rig.transformer().build_all();
        const auto kernel = [&](size_t step) -> auto& {
            return kernels.at(static_cast<size_t>(transformer_steps.at(step).kind));
        };
        for (size_t step = 0; step < transformer_steps.size(); ++step) {
            rig.check(step, kernel(step));
        }
        // Tokens whose squares underflow or overflow a half.
        for (const float magnitude : {0.F, 0.002F, 300.F}) {
            rig.check(first_middle, kernel(first_middle), magnitude);
        }
    }
}

// Rolled, and on one block each, for the sake of a software driver.
TEST_CASE("the tilings of real GPUs match plain code") {
    const auto [backend, step] = GENERATE(std::pair(Backend::fp16, last_step), std::pair(Backend::coopmat, size_t{0}));
    Rig rig({backend});
    Target real = rig.gpu().target();
    if (real.has_matrices()) real.matrix = MatrixShape::cube(glsl::WINDOW_TOKENS);
    const BlockKind kind = transformer_steps.at(step).kind;
    real.subgroup_size = 32;
    BlockTiling tiling = transformer_table(real, GENERATE(GpuFamily::general, GpuFamily::nvidia),
                                           rig.gpu().context().limits())[static_cast<size_t>(kind)];
    tiling.rolled = true;
    // What is left is the form that a driver with another layout runs.
    tiling.fragments = false;
    rig.check(step, rig.transformer().build(kind, tiling));
}

TEST_CASE("other GPUs' tilings and subgroups match plain code", "[widths]") {
    constexpr OtherGpu narrow{"16 lanes", VK_DRIVER_ID_MESA_RADV, 16, MatrixShape::cube(8)};
    const auto [other, backend] = GENERATE_COPY(
        table<OtherGpu, Backend>({{narrow, Backend::coopmat}, {radeon, Backend::coopmat}, {xe2, Backend::fp16}}));
    CAPTURE(other.name);
    Rig rig(posing_as(other, backend));
    const BlockTable table =
        transformer_table(rig.gpu().target(), gpu_family(other.driver), rig.gpu().context().limits());
    for (const size_t step : {size_t{0}, last_step - 1}) {
        const BlockKind kind = transformer_steps.at(step).kind;
        BlockTiling tiling = table.at(static_cast<size_t>(kind));
        tiling.rolled = true;
        rig.check(step, rig.transformer().build(kind, tiling));
    }
}

TEST_CASE("every way to sum the crossed products matches plain code") {
    Rig rig({Backend::fp16});
    const auto [crossing, buffered] =
        GENERATE(std::pair(glsl::CROSS_IN_OWN_SUMS, true), std::pair(glsl::CROSS_BY_FLIPS, false));
    const BlockTiling tiling{
        .windows = 1, .lane_tokens = 4, .output_lanes = 16, .crossing = crossing, .buffered = buffered, .rolled = true};
    rig.check(first_middle, rig.transformer().build(BlockKind::middle, tiling));
}

TEST_CASE("the kernels on fragments match plain code") {
    const Target nvidia = make_target({true, true, 32, MatrixShape::cube(16)}, Backend::coopmat);
    Rig rig({Backend::coopmat}, nvidia);
    const BlockTable table = transformer_table(nvidia, GpuFamily::nvidia, rig.gpu().context().limits());
    for (const size_t step : {size_t{0}, size_t{1}, first_middle, last_step - 1, last_step}) {
        const BlockKind kind = transformer_steps.at(step).kind;
        const BlockTiling tiling = table.at(static_cast<size_t>(kind));
        REQUIRE(tiling.fragments);
        rig.check(step, {tiling,
                         vk::Pipeline(rig.transformer().layout(),
                                      {.spirv = emulated_block, .constants = shader_constants(kind, tiling, nvidia)})});
    }
}

TEST_CASE("every table fits the least that its GPUs offer") {
    const VkPhysicalDeviceLimits least{.maxComputeSharedMemorySize = 32768,
                                       .maxComputeWorkGroupInvocations = 256,
                                       .maxComputeWorkGroupSize = {256, 256, 64}};
    const Capabilities offered{true, true, GENERATE(8U, 16U, 32U, 64U), MatrixShape::cube(GENERATE(8U, 16U))};
    const Target target = make_target(offered, GENERATE(from_range(all_backends)));
    const BlockTable table = transformer_table(target, static_cast<GpuFamily>(GENERATE(range(0, 5))), least);
    for (size_t kind = 0; kind < block_kinds; ++kind) {
        CAPTURE(target.backend, target.subgroup_size, target.matrix.k, kind);
        CHECK(fits(static_cast<BlockKind>(kind), table[kind], target, least));
    }
}

}  // namespace d4r::test
