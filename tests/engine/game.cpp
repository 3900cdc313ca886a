#include "tests/engine/game.hpp"

#include <cmath>

namespace d4r::test {

namespace vk = engine::vk;

namespace {

// Output pixels in each frame.
constexpr std::array pan_velocity{0.75F, -0.375F};
constexpr std::array disc_velocity{-1.25F, 0.5F};

struct Surface {
    Texel colour, depth, motion;
};

Surface look(const Scene& scene, float x, float y, int frame) {
    const auto time = static_cast<float>(frame);
    const float disc_x = x - 45 - disc_velocity[0] * time;
    const float disc_y = y - 16 - disc_velocity[1] * time;
    if (scene.has_disc && std::hypot(disc_x, disc_y) < 9) {
        return {{0.9F, 0.5F + 0.04F * disc_x, 0.1F, 1}, {0.5F}, {-disc_velocity[0], -disc_velocity[1]}};
    }
    const float u = x - pan_velocity[0] * time;
    const float v = y - pan_velocity[1] * time;
    const float fine = 0.2F * std::sin(1.7F * u + 0.4F * v);
    return {{0.4F + fine + 0.15F * std::sin(0.3F * v), 0.35F + fine, 0.3F + fine * std::cos(0.5F * v), 0},
            {0.125F},
            {-pan_velocity[0], -pan_velocity[1]}};
}

float halton(int index, int base) {
    float value = 0;
    for (float place = 1; index > 0; index /= base) {
        place /= static_cast<float>(base);
        value += place * static_cast<float>(index % base);
    }
    return value;
}

}  // namespace

GpuFrame::GpuFrame(const TestDevice& gpu, const Inputs& inputs) : gpu_(&gpu), frame_(inputs.frame) {
    const auto place = [&](engine::ImageRegion& region, const Picture& picture,
                           VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT,
                           VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT) {
        const vk::Image& image = images_.emplace_back(
            gpu.context(), vk::ImageDesc{format, picture.size(), usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
        write_image(gpu, image, picture);
        region = {image.view(), format, picture.size(), region.origin, VK_IMAGE_LAYOUT_GENERAL};
    };
    const auto place_optional = [&](std::optional<engine::ImageRegion>& region, const std::optional<Picture>& picture) {
        if (picture) {
            region = region.value_or(engine::ImageRegion{});
            place(*region, *picture);
        }
    };
    place(frame_.colour, inputs.colour, inputs.colour_format);
    place(frame_.depth, inputs.depth);
    place(frame_.motion, inputs.motion);
    place_optional(frame_.exposure, inputs.exposure);
    place_optional(frame_.bias_current, inputs.mask);
    place(frame_.output, inputs.output, inputs.output_format,
          VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
}

Picture upscale(const TestDevice& gpu, engine::Upscaler& upscaler, const Inputs& inputs) {
    const GpuFrame images(gpu, inputs);
    // Not run(), whose barriers would hide a missing one of the engine's.
    VkCommandBuffer buffer =
        gpu.record([&](const vk::Commands& commands) { upscaler.evaluate(commands.handle(), images.frame()); });
    gpu.submit({&buffer, 1});
    return images.output();
}

engine::UpscalerDesc Scene::desc(const TestDevice& gpu) const {
    return {.output = output,
            .backend = gpu.target().backend,
            .enabled = gpu.enabled(),
            .hdr = true,
            .motion_at_render_size = true,
            .depth_inverted = true};
}

Inputs Scene::inputs(int frame) const {
    const std::array jitter{halton(frame + 1, 2) - 0.5F, halton(frame + 1, 3) - 0.5F};
    const float ratio_x = static_cast<float>(output.width) / static_cast<float>(render.width);
    const float ratio_y = static_cast<float>(output.height) / static_cast<float>(render.height);
    const auto draw = [&](Texel Surface::* part) {
        return paint(render, [&](int x, int y) {
            return look(*this, (static_cast<float>(x) + 0.5F - jitter[0]) * ratio_x,
                        (static_cast<float>(y) + 0.5F - jitter[1]) * ratio_y, frame).*
                   part;
        });
    };
    return {.colour = draw(&Surface::colour),
            .depth = draw(&Surface::depth),
            .motion = draw(&Surface::motion),
            .exposure = Picture({1, 1}, {1}),
            .output = Picture(output),
            .frame = {.render = render, .jitter = jitter, .motion_scale = {1 / ratio_x, 1 / ratio_y}}};
}

Picture Scene::reference(int frame) const {
    constexpr int side = 4;
    return paint(output, [&](int x, int y) {
        const auto place = [](int pixel, int part) { return (static_cast<float>(side * pixel + part) + 0.5F) / side; };
        Texel mean{};
        for (int i = 0; i < side * side; ++i) {
            const Texel colour = look(*this, place(x, i % side), place(y, i / side), frame).colour;
            for (size_t c = 0; c < mean.size(); ++c) {
                mean[c] += colour[c] / (side * side);
            }
        }
        return mean;
    });
}

}  // namespace d4r::test
