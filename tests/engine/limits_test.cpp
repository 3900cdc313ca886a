// What the engine refuses, and the sizes at the edge of what it takes.
#include "tests/engine/frames.hpp"
#include "tests/engine/refusal.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/rig.hpp"
#include "tools/gpu/disguise.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <limits>

#include <cmath>
#include <numbers>

namespace d4r::test {

using engine::Frame;
using engine::Upscaler;

namespace {

/// The same device, to which 128x128 is what 8192x8192 is to one with the least range that Vulkan allows.
engine::BorrowedDevice with_small_range(engine::BorrowedDevice device) {
    device.get_instance_proc_addr =
        test::disguised_loader({[](auto& gpu) { gpu.limits.maxStorageBufferRange = (1U << 27U) / (64 * 64); }});
    return device;
}

}  // namespace

TEST_CASE("a feature outside the limits is refused before anything is allocated", "[limits]") {
    const Gpu gpu(engine::Backend::fp32);
    engine::Device device(gpu.borrowed());
    for (const Size size : {Size{31, 32}, {32, 0}, {8193, 64}, {64, ~0U}}) {
        CHECK_REFUSED(Upscaler(device, Scene{.output = size}.desc(gpu)), invalid_argument, "32x32 to 8192x8192");
    }
    engine::UpscalerDesc desc = Scene{}.desc(gpu);
    desc.backend = engine::Backend::fp16;
    CHECK_REFUSED(Upscaler(device, desc), unsupported_device, "shaderFloat16");
    desc.backend = engine::Backend::coopmat;
    CHECK_REFUSED(Upscaler(device, desc), unsupported_device, "cooperative");
    CHECK(device.memory_bytes() == 0);
    CHECK_REFUSED(engine::Device({}), invalid_argument, "null");
}

TEST_CASE("the smallest and the longest outputs are filled", "[limits]") {
    const Gpu gpu(engine::Backend::fp32);
    engine::Device device(gpu.borrowed());
    constexpr Texel colour{0.25F, 0.5F, 2, 1};
    for (const Size size : {Size{32, 32}, {8192, 33}, {33, 8192}}) {
        CAPTURE(size.width, size.height);
        const Scene scene{.output = size, .render = {size.width / 2, size.height}};
        Upscaler upscaler(device, scene.desc(gpu));
        Inputs inputs = scene.inputs(0);
        inputs.colour = flat(scene.render, colour);
        CHECK(largest_difference(upscale(gpu, upscaler, inputs), flat(size, colour)) < 1e-4);
    }
}

TEST_CASE("with halves, a slow pan is as exact at the far end of the longest output as at its start", "[limits]") {
    const Gpu gpu(engine::Backend::fp16);
    engine::Device device(gpu.borrowed());
    const Scene scene{.output = {8192, 32}, .render = {4096, 16}};
    engine::UpscalerDesc desc = scene.desc(gpu);
    desc.preset = engine::Preset::lite;
    Upscaler upscaler(device, desc);
    constexpr float speed = 0.3F;  // render pixels
    Image picture;
    for (int frame = 0; frame < 8; ++frame) {
        Inputs inputs = Scene{}.inputs(frame);
        inputs.output = scene.output;
        inputs.mask = {};
        inputs.colour = paint(scene.render, 3, [&](int x, int) {
            const float place =
                static_cast<float>(x % 16) - inputs.values.jitter[0] + speed * static_cast<float>(frame);
            const float level = 0.5F + 0.4F * std::sin(place * 5 * std::numbers::pi_v<float> / 8);
            return Texel{level, level, level};
        });
        inputs.depth = Image(scene.render, 1, 0.1F);
        inputs.motion = flat(scene.render, {speed, 0});
        inputs.values.motion_scale = {1, 1};
        picture = tone_map(upscale(gpu, upscaler, inputs));
    }
    CHECK(psnr(picture.cropped({64, 0}, {32, 32}), picture.cropped({8096, 0}, {32, 32}), 3) > 55);
}

TEST_CASE("the largest output is accepted, with every binding in range", "[limits][range]") {
    const Gpu gpu(engine::Backend::fp32);
    engine::Device device(gpu.borrowed());
    CHECK_NOTHROW(Upscaler(device, Scene{.output = {8192, 8192}}.desc(gpu)));
}

TEST_CASE("preset M is refused by name where its tensors are out of range", "[limits][range]") {
    const Gpu gpu(engine::Backend::fp32);
    engine::Device cramped(with_small_range(gpu.borrowed()));
    engine::UpscalerDesc desc = Scene{}.desc(gpu);
    desc.preset = engine::Preset::m;
    CHECK_REFUSED(Upscaler(cramped, desc), unsupported_device, "preset M at this output size");
}

TEST_CASE("a bad frame is refused by name, and leaves the history alone", "[limits]") {
    const Gpu gpu(engine::Backend::fp32);
    engine::Device device(gpu.borrowed());
    const Scene scene;
    Upscaler upscaler(device, scene.desc(gpu));
    Upscaler undisturbed(device, scene.desc(gpu));
    std::ignore = upscale(gpu, upscaler, scene.inputs(0));
    std::ignore = upscale(gpu, undisturbed, scene.inputs(0));

    const GpuFrame good(gpu, scene.inputs(1));
    CHECK_REFUSED(upscaler.evaluate(VK_NULL_HANDLE, good.frame()), invalid_argument, "command buffer");
    gpu.run([&](const engine::vk::Commands& commands) {
        const auto with = [&](void (*change)(Frame&)) {
            Frame frame = good.frame();
            change(frame);
            upscaler.evaluate(commands.handle(), frame);
        };
        using Limits = std::numeric_limits<float>;
        CHECK_REFUSED(with([](Frame& f) { f.render.width = 0; }), invalid_argument, "render size 0x22");
        CHECK_REFUSED(with([](Frame& f) { f.render.height = 45; }), invalid_argument, "render size 35x45");
        CHECK_REFUSED(with([](Frame& f) { f.render.width = 36; }), invalid_argument, "colour image is 35x22");
        CHECK_REFUSED(with([](Frame& f) { f.depth->origin.x = -1; }), invalid_argument, "depth image");
        CHECK_REFUSED(with([](Frame& f) { f.motion.origin.y = INT32_MAX; }), invalid_argument, "motion image");
        CHECK_REFUSED(with([](Frame& f) { f.output.origin.y = 1; }), invalid_argument, "output image");
        CHECK_REFUSED(with([](Frame& f) { f.bias_current = f.exposure; }), invalid_argument, "bias mask image");
        CHECK_REFUSED(with([](Frame& f) { f.depth->view = VK_NULL_HANDLE; }), invalid_argument, "no view");
        CHECK_REFUSED(with([](Frame& f) { f.colour = f.output; }), invalid_argument, "same pixels");
        CHECK_REFUSED(with([](Frame& f) { f.jitter[1] = Limits::quiet_NaN(); }), invalid_argument, "jitter");
        CHECK_REFUSED(with([](Frame& f) { f.motion_scale[0] = Limits::infinity(); }), invalid_argument, "motion");
        CHECK_REFUSED(with([](Frame& f) { f.pre_exposure = -1; }), invalid_argument, "pre-exposure");
        CHECK_REFUSED(with([](Frame& f) { f.exposure_scale = 0; }), invalid_argument, "exposure scale");
        CHECK_REFUSED(with([](Frame& f) { f.colour.format = VK_FORMAT_R8G8B8A8_UINT; }), unsupported_input_format,
                      "colour");
        CHECK_REFUSED(with([](Frame& f) { f.motion.format = VK_FORMAT_R32_SFLOAT; }), unsupported_input_format,
                      "motion");
        CHECK_REFUSED(with([](Frame& f) { f.output.format = VK_FORMAT_R8G8B8A8_SRGB; }), unsupported_output_format,
                      "sRGB");
    });
    CHECK(largest_difference(upscale(gpu, upscaler, scene.inputs(1)), upscale(gpu, undisturbed, scene.inputs(1))) == 0);
}

}  // namespace d4r::test
