// The whole engine against the trainer, on the release's models and today's E and lite. tools/train/vectors.py
// describes the files.
#include "engine/user_model.hpp"
#include "tests/engine/frames.hpp"
#include "tests/support/gpu.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <fstream>

namespace d4r::test {
namespace {

using engine::Preset;

struct Header {
    std::array<char, 4> magic;
    uint32_t version;
    Size output;
    uint32_t frames, hdr;
};

struct FrameHeader {
    Size render;
    uint32_t reset;
    std::array<float, 2> jitter;
    float exposure;
};

template <typename T>
T read(std::istream& file) {
    T value{};
    file.read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

Image read_halves(std::istream& file, Size size, int channels) {
    return paint(size, channels, [&](int, int) {
        Texel texel{};
        for (int c = 0; c < channels; ++c) {
            texel[c] = from_half(read<uint16_t>(file));
        }
        return texel;
    });
}

Inputs read_inputs(std::istream& file, Size output) {
    const auto header = read<FrameHeader>(file);
    Inputs inputs{{.exposure = Image({1, 1}, 1, header.exposure), .values = {header.jitter, header.reset != 0}},
                  output};
    inputs.colour = read_halves(file, header.render, 4);
    inputs.mask = inputs.colour.slice(3, 1);
    inputs.motion = read_halves(file, header.render, 2);
    inputs.depth = paint(header.render, 1, [&](int, int) { return Texel{read<float>(file)}; });
    return inputs;
}

/// Of a released model, or with `is_today` of the preset's own.
void check_vector(const Gpu& gpu, engine::Device& device, const std::string& name, Preset preset, bool is_today) {
    CAPTURE(backend_name(gpu.target().backend), name, is_today);
    std::ifstream file((is_today ? D4R_RELEASED "/../../engine/vectors/" : D4R_RELEASED "/vectors/") + name,
                       std::ios::binary);
    file.exceptions(std::ios::failbit);
    const auto header = read<Header>(file);
    REQUIRE(header.version == 1);
    REQUIRE(header.frames >= 16);

    engine::UpscalerDesc desc = Scene{.output = header.output}.desc(gpu);
    desc.preset = preset;
    if (!is_today) desc.model = engine::load_model(D4R_RELEASED "/models/" + name.substr(0, name.rfind('-')) + ".d4rm");
    desc.hdr = header.hdr != 0;
    // Sums of halves land on the other side of the U-Net's rounding to bytes now and then.
    const double least_psnr = gpu.target().backend == engine::Backend::fp32 ? 55 : 52;
    engine::Upscaler upscaler(device, desc);
    for (uint32_t frame = 0; frame < header.frames; ++frame) {
        CAPTURE(frame);
        const Image output = upscale(gpu, upscaler, read_inputs(file, header.output));
        const Image expected = read_halves(file, header.output, 3);
        CHECK((desc.hdr ? psnr(tone_map(output), tone_map(expected), 3) : psnr(output, expected, 3)) > least_psnr);
    }
}

}  // namespace

TEST_CASE("the engine gives the trainer's output", "[vectors]") {
    const Gpu gpu(GENERATE(from_range(all_backends)));
    engine::Device device(gpu.borrowed());
    // M is slow on a software driver, so the backends share its clips.
    const char* const m_clip = gpu.target().backend == engine::Backend::fp16 ? "m-ldr.d4rv" : "m-hdr.d4rv";
    for (const auto& [name, preset] : {std::pair<std::string, Preset>{"e-hdr.d4rv", Preset::e},
                                       {"e-ldr.d4rv", Preset::e},
                                       {"f-native-ldr.d4rv", Preset::f_native},
                                       {"f-3x-hdr.d4rv", Preset::f_3x},
                                       {"lite-hdr.d4rv", Preset::lite},
                                       {"lite-ldr.d4rv", Preset::lite},
                                       {m_clip, Preset::m}}) {
        check_vector(gpu, device, name, preset, false);
    }
    check_vector(gpu, device, "e-hdr.d4rv", Preset::e, true);
    check_vector(gpu, device, "lite-hdr.d4rv", Preset::lite, true);
    if (gpu.target().backend == engine::Backend::fp32) check_vector(gpu, device, "m-ldr.d4rv", Preset::m, true);
}

TEST_CASE("lite gives the trainer's output in a Radeon's workgroups, at any ratio", "[vectors][widths]") {
    const Gpu gpu(posing_as(radeon, engine::Backend::fp16));
    engine::Device device(gpu.borrowed());
    check_vector(gpu, device, "lite-ldr.d4rv", Preset::lite, true);
}

}  // namespace d4r::test
