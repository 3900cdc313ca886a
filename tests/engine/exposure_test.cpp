#include "tests/engine/stage_rig.hpp"
#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <cmath>
#include <limits>
#include <numeric>

namespace d4r::test {
namespace {

using Catch::Matchers::WithinRel;
using engine::glsl::Exposure;

constexpr float key = 0.14F;
constexpr float close = 1e-3F;

struct Meter {
    Inputs grey(float level, bool reset = true) const {
        Inputs inputs = scene.inputs(0);
        inputs.colour = Image(scene.render, 3, level);
        inputs.exposure = {};
        inputs.values.reset = reset;
        return inputs;
    }

    Inputs given(float exposure, bool reset = true) const {
        Inputs inputs = grey(2 * key, reset);
        inputs.exposure = Image({1, 1}, 1, exposure);
        return inputs;
    }

    Gpu gpu{engine::Backend::fp32};
    std::mt19937 random{1};
    RandomStages kernels{gpu, engine::vector_load_tiling, random};
    Scene scene{.output = {128, 128}, .render = {64, 64}};  // every render pixel is metered once
    StageRig rig{gpu, kernels.stages, kernels.weights, scene.desc(gpu)};
};

}  // namespace

TEST_CASE_METHOD(Meter, "metering matches the reference on a random frame with highlights", "[exposure]") {
    Inputs inputs = grey(0);
    std::normal_distribution<float> stops(-3, 5);
    std::vector<double> roots;
    inputs.colour = paint(scene.render, 3, [&](uint32_t, uint32_t) {
        const float level = std::exp2(stops(random));
        roots.push_back(std::sqrt(level));
        return Texel{2 * level, level, 0};
    });
    double mean = std::reduce(roots.begin(), roots.end()) / static_cast<double>(roots.size());
    for (int round = 0; round < 2; ++round) {
        const auto add_limited = [&](double sum, double root) { return sum + std::min(root, 8 * mean); };
        mean = std::accumulate(roots.begin(), roots.end(), 0.0, add_limited) / static_cast<double>(roots.size());
    }
    CHECK_THAT(rig.expose(inputs).blend, WithinRel(key / (mean * mean), 1e-3));
}

TEST_CASE_METHOD(Meter, "metering is the same at any scale", "[exposure]") {
    for (const float level : {1e-6F, 0.01F, 1.F, 1e5F}) {
        CHECK_THAT(rig.expose(grey(level)).blend * level, WithinRel(key, close));
    }
}

TEST_CASE_METHOD(Meter, "black bars, broken values and the sun hardly move the meter", "[exposure]") {
    Inputs inputs = grey(key);
    std::fill_n(inputs.colour.values().begin(), 3 * 64 * 40, 0.F);
    inputs.colour.at(1, 50, 0) = std::numeric_limits<float>::quiet_NaN();
    inputs.colour.at(2, 50, 1) = std::numeric_limits<float>::infinity();
    inputs.colour.at(3, 50, 2) = -9;
    CHECK_THAT(rig.expose(inputs).blend, WithinRel(1, close));
    std::fill_n(&inputs.colour.at(4, 50, 0), 3, 6e4F);
    CHECK_THAT(rig.expose(inputs).blend, WithinRel(1, 0.02F));
}

TEST_CASE_METHOD(Meter, "a black frame keeps the exposure that there was", "[exposure]") {
    CHECK(rig.expose(grey(0)).stored == 1);
    std::ignore = rig.expose(grey(key / 4));
    CHECK_THAT(rig.expose(grey(0, false)).stored, WithinRel(4, close));
}

TEST_CASE_METHOD(Meter, "the meter follows a change slowly, and a huge one at once", "[exposure]") {
    std::ignore = rig.expose(grey(key));
    Exposure exposure = rig.expose(grey(key / 2, false));
    CHECK_THAT(exposure.blend, WithinRel(1, close));
    CHECK((exposure.stored > 1.01F && exposure.stored < 1.1F));
    for (int frame = 0; frame < 60; ++frame) {
        exposure = rig.expose(grey(key / 2, false));
    }
    CHECK_THAT(exposure.stored, WithinRel(2, 0.02F));

    exposure = rig.expose(grey(100 * key, false));
    CHECK_THAT(exposure.blend, WithinRel(0.01F, close));
    CHECK(exposure.to_stored == 1);
    CHECK(exposure.reset == 0);
}

TEST_CASE_METHOD(Meter, "a frame is blended at the history's exposure and stored at its own", "[exposure]") {
    CHECK(rig.expose(given(3)).reset == 1);
    Inputs inputs = given(2, false);
    inputs.values.exposure_scale = 3;
    inputs.values.pre_exposure = 10;
    const Exposure exposure = rig.expose(inputs);
    CHECK_THAT(exposure.blend, WithinRel(0.3F, close));
    CHECK_THAT(exposure.to_stored, WithinRel(2, close));
    CHECK(exposure.stored == 6);
}

TEST_CASE_METHOD(Meter, "the game's exposure is kept within five stops of the metered one", "[exposure]") {
    CHECK(rig.expose(given(15)).stored == 15);
    CHECK_THAT(rig.expose(given(1000)).stored, WithinRel(16, close));
    CHECK_THAT(rig.expose(given(0.001F)).stored, WithinRel(0.5F / 32, close));
    for (int frame = 0; frame < 120; ++frame) std::ignore = rig.expose(given(1, false));
    CHECK(rig.expose(given(1, false)).stored == 1);
}

TEST_CASE_METHOD(Meter, "an unusable exposure texel, or the flag, selects the meter", "[exposure]") {
    using Limits = std::numeric_limits<float>;
    for (const float texel : {0.F, -1.F, Limits::quiet_NaN(), Limits::infinity()}) {
        CHECK_THAT(rig.expose(given(texel)).blend, WithinRel(0.5F, close));
    }
    engine::UpscalerDesc desc = scene.desc(gpu);
    desc.auto_exposure = true;
    CHECK_THAT(StageRig(gpu, kernels.stages, kernels.weights, desc).expose(given(7)).blend, WithinRel(0.5F, close));
    desc.hdr = false;
    CHECK(StageRig(gpu, kernels.stages, kernels.weights, desc).expose(given(7)).blend == 1);
}

}  // namespace d4r::test
