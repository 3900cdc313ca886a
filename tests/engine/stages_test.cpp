// Each stage kernel against the plain reference, on seeded random data.
#include "tests/engine/reference_stages.hpp"
#include "tests/engine/stage_rig.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <algorithm>
#include <cmath>

namespace d4r::test {
namespace {

using engine::Backend;
using engine::StageKindId;

struct Case {
    Size output, render;
    bool hdr = true;
    bool reset = false;
};

constexpr std::array<Case, 7> cases{{{{32, 32}, {32, 32}},
                                     {{33, 47}, {17, 23}, false},
                                     {{131, 35}, {130, 12}},
                                     {{103, 103}, {70, 70}},  // the most samples that are not dense
                                     {{70, 129}, {47, 86}, false},
                                     {{45, 38}, {1, 1}},
                                     {{50, 41}, {25, 21}, true, true}}};

/// Each channel is uniform between those of `low` and `high`.
Image noise(Size size, Texel low, Texel high, std::mt19937& random) {
    return paint(size, 4, [&](int, int) {
        Texel texel{};
        for (size_t c = 0; c < texel.size(); ++c) {
            texel[c] = std::uniform_real_distribution(low[c], high[c])(random);
        }
        return texel;
    });
}

Inputs random_inputs(const Case& shape, std::mt19937& random) {
    const float brightest = shape.hdr ? 4 : 1;
    std::uniform_real_distribution jitter(-0.5F, 0.5F);
    Inputs inputs{{.colour = noise(shape.render, {}, {brightest, brightest, brightest, 1}, random),
                   .depth = noise(shape.render, {0.01F, 0, 0, 0}, {1, 1, 1, 1}, random),
                   .motion = noise(shape.render, {-1.3F, 0.7F, 0, 0}, {-1.1F, 0.9F, 1, 1}, random),
                   .mask = noise(shape.render, {}, {1, 1, 1, 1}, random),
                   .exposure = Image({1, 1}, 1, 0.7F),
                   .values = {.jitter = {jitter(random), jitter(random)}}},
                  shape.output};
    for (size_t i = 3; i < shape.render.pixels(); i += 7) {
        std::ranges::copy(std::array{2.25F, -3.5F}, &inputs.motion.values()[4 * i]);  // another surface
    }
    return inputs;
}

/// Gives an image random contents, and returns them as its format holds them.
Image randomise(const Gpu& gpu, const engine::vk::Image& image, Texel low, Texel high, std::mt19937& random) {
    write_image(gpu, image, noise({image.extent().width, image.extent().height}, low, high, random));
    return read_image(gpu, image);
}

Tensor random_result(VkExtent2D size, std::mt19937& random) {
    Tensor tensor = random_tensor(size, engine::decoding_stages.head.inputs, random);
    std::ranges::transform(tensor.values, tensor.values.begin(), [](float value) { return std::max(value, 0.F); });
    return round_to_bytes(tensor);
}

/// The largest error of a token, against the root mean square of all channels.
double token_error(std::span<const uint16_t> found, const Tensor& expected) {
    double squares = 0;
    double largest = 0;
    for (size_t i = 0; i < expected.values.size(); ++i) {
        const double error = std::abs(from_half(found[i]) - expected.values[i]);
        largest = std::isnan(error) ? error : std::max(largest, error);
        squares += expected.values[i] * expected.values[i];
    }
    return largest / std::sqrt(squares / static_cast<double>(expected.values.size()));
}

void check_stages(const Gpu& gpu, const engine::StageTiling& tiling, StageKindId kind = StageKindId::second_look) {
    CAPTURE(tiling.rows);
    std::mt19937 random(7);
    RandomStages kernels(gpu, tiling, random, kind);
    kernels.stages.prepare(false);

    for (const Case& shape : cases) {
        CAPTURE(backend_name(gpu.target().backend), shape.output.width, shape.output.height);
        engine::UpscalerDesc desc = Scene{.output = shape.output}.desc(gpu);
        desc.hdr = shape.hdr;
        const StageRig rig(gpu, kernels.stages, kernels.weights, desc);
        const engine::FeatureMemory& memory = rig.memory();
        const engine::FrameImages& now = memory.turns[0];
        const engine::FrameImages& before = memory.turns[1];
        const VkExtent2D tokens = memory.grid;

        Inputs inputs = random_inputs(shape, random);
        for (const bool reset : {true, shape.reset}) {
            inputs.values.reset = reset;
            std::ignore = rig.expose(inputs);
        }
        const Remembered old{.history = randomise(gpu, before.history, {}, {0.9F, 0.9F, 0.9F, 1}, random),
                             .guide = randomise(gpu, before.guide, {1.5F, -3.5F, -2, 0}, {2.5F, -2.5F, 2, 1}, random),
                             .state = randomise(gpu, before.state, {-1, -1, -1, -1}, {1, 1, 1, 1}, random)};
        write_image(gpu, before.alpha, Image({before.alpha.extent().width, before.alpha.extent().height}, 1));

        rig.embed(inputs);
        const Embedded embedded = reference_input_stage(kernels.model, inputs, shape.hdr, old, tokens);
        const std::vector<uint16_t> temporary = gpu.download<uint16_t>(now.history.alias());
        const Image guide = read_image(gpu, now.guide);
        CHECK(token_error(std::span(temporary).subspan(StageRig::tokens_offset / 2), embedded.tokens) < 0.04);
        CHECK(psnr(guide, embedded.guide, 4) > 55);

        const Tensor controls = [&] {
            if (kind == StageKindId::fused) {
                const Tensor result = random_tensor(tokens, engine::fused_stages.embed.outputs, random);
                rig.write(rig.result(), gpu.upload(to_halves(result)));
                return reference_controls(kernels.model, result, embedded.features);
            }
            const TrunkResult trunk{random_result(tokens, random),
                                    random_result({tokens.width / 2, tokens.height / 2}, random)};
            rig.write(rig.result(), gpu.upload(to_bytes(trunk.skip0)));
            rig.write(memory.decoded, gpu.upload(to_bytes(trunk.up1)));
            return reference_controls(kernels.model, inputs, shape.hdr, old.history, guide, trunk);
        }();
        const Image output = rig.reconstruct(inputs);
        const Image history = read_image(gpu, now.history);
        const Reconstructed expected = reference_reconstruction(inputs, shape.hdr, old.history, guide, controls);
        CHECK(largest_difference(history, expected.history) < 0.005);
        CHECK(largest_difference(read_image(gpu, now.state), expected.state) < 0.015);
        CHECK(largest_difference(shape.hdr ? tone_map(output.scaled(0.7F)) : output, expected.shown, 3) < 0.005);
    }
}

}  // namespace

TEST_CASE("the stages match the reference", "[stages]") {
    const auto [backend, tiling] = GENERATE(table<Backend, engine::StageTiling>({
        {Backend::fp32, engine::scalar_load_tiling},
        {Backend::fp32, engine::vector_load_tiling},
        {Backend::fp16, engine::scalar_load_tiling},
        {Backend::fp16, engine::vector_load_tiling},
        {Backend::fp16, engine::intel_tiling},
        {Backend::coopmat, engine::matrix_tiling},
    }));
    check_stages(Gpu(backend), tiling);
}

TEST_CASE("the transformer's stages, which make its features twice, match the reference", "[stages]") {
    check_stages(Gpu(Backend::fp16), engine::scalar_load_tiling, StageKindId::fused);
    check_stages(Gpu(Backend::coopmat), engine::wide_matrix_tiling, StageKindId::fused);
}

// Hidden, since lavapipe takes many minutes to compile it.
TEST_CASE("the transformer's stages match the reference with other GPUs' matrices", "[.slow]") {
    const OtherGpu other = GENERATE(from_range(other_gpus));
    CAPTURE(other.name);
    check_stages(Gpu(posing_as(other, Backend::coopmat)), engine::wide_matrix_tiling, StageKindId::fused);
}

TEST_CASE("a kernel that takes subgroups of 64 for 32 does not match the reference", "[stages][widths]") {
    OtherGpu other = radeon;
    other.claimed_lanes = GENERATE(64, 32);
    const Gpu gpu(posing_as(other, Backend::coopmat));
    std::mt19937 random(7);
    RandomStages kernels(gpu, engine::matrix_tiling, random);
    Inputs inputs = random_inputs(cases[0], random);
    inputs.values.reset = true;
    const StageRig rig(gpu, kernels.stages, kernels.weights, Scene{.output = inputs.output}.desc(gpu));
    const engine::FeatureMemory& memory = rig.memory();
    const Remembered old{.history = randomise(gpu, memory.turns[1].history, {}, {1, 1, 1, 1}, random),
                         .guide = randomise(gpu, memory.turns[1].guide, {}, {1, 1, 1, 1}, random),
                         .state = randomise(gpu, memory.turns[1].state, {}, {1, 1, 1, 1}, random)};
    std::ignore = rig.expose(inputs);
    rig.embed(inputs);
    const std::vector<uint16_t> found = gpu.download<uint16_t>(memory.turns[0].history.alias());
    const double error = token_error(std::span(found).subspan(StageRig::tokens_offset / 2),
                                     reference_input_stage(kernels.model, inputs, true, old, memory.grid).tokens);
    CHECK((error < 0.04) == (other.claimed_lanes == other.lanes));
}

TEST_CASE("the stages match the reference with other GPUs' matrices and subgroups", "[stages][widths]") {
    const OtherGpu other = GENERATE(from_range(other_gpus));
    CAPTURE(other.name);
    check_stages(Gpu(posing_as(other, Backend::coopmat)), engine::matrix_tiling);
    if (other.matrix.float_sums) return;
    check_stages(Gpu(posing_as(other, Backend::fp16)),
                 other.driver == radeon.driver ? engine::scalar_load_tiling : engine::intel_tiling);
}

}  // namespace d4r::test
