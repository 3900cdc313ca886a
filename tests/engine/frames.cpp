#include "tests/engine/frames.hpp"

#include <cmath>

#include "tools/client/ball.hpp"
#include "tools/client/score.hpp"
#include "tools/client/vulkan_texture.hpp"

namespace d4r::test {
namespace {

VkExtent2D to_extent(Size size) {
    return {size.width, size.height};
}

std::optional<engine::ImageRegion> to_engine(const client::Region& region) {
    const auto* texture = dynamic_cast<const client::VulkanTexture*>(region.texture);
    if (texture == nullptr) return std::nullopt;
    const VkOffset2D origin{static_cast<int32_t>(region.origin[0]), static_cast<int32_t>(region.origin[1])};
    return {
        {texture->view(), texture->desc().format.vulkan, to_extent(texture->desc().size), origin, texture->layout()}};
}

client::TextureDesc describe(const engine::vk::Image& image) {
    using namespace formats;
    constexpr client::Format rgba8_snorm{"rgba8_snorm", VK_FORMAT_R8G8B8A8_SNORM, 0, 4, snorm, even(4, 8)};
    for (const client::Format& format : {rgba16f, rgba16, r16, rgba8_snorm}) {
        if (format.vulkan == image.format()) return {{image.extent().width, image.extent().height}, format};
    }
    throw std::logic_error("the tests cannot convert this format");
}

}  // namespace

GpuFrame::GpuFrame(const TestDevice& gpu, const Inputs& inputs) : targets_(gpu.vulkan(), inputs.output, inputs.layout) {
    const client::FrameDesc& drawn = targets_.draw(inputs);
    const auto& values = drawn.values;
    frame_ = {{to_extent(drawn.render), values.jitter, values.motion_scale, values.pre_exposure.value_or(1),
               values.exposure_scale.value_or(1), values.reset},
              *to_engine(drawn.colour),
              to_engine(drawn.depth),
              *to_engine(drawn.motion),
              *to_engine(drawn.output),
              to_engine(drawn.exposure),
              to_engine(drawn.mask)};
}

Image upscale(const TestDevice& gpu, engine::Upscaler& upscaler, const Inputs& inputs) {
    const GpuFrame images(gpu, inputs);
    // Not TestDevice::run(), whose barriers would hide a missing one of the engine's.
    gpu.vulkan().run(
        [&](void* commands) { upscaler.evaluate(static_cast<VkCommandBuffer>(commands), images.frame()); });
    return images.output();
}

engine::UpscalerDesc Scene::desc(const TestDevice& gpu) const {
    return {.output = to_extent(output),
            .backend = gpu.target().backend,
            .enabled = gpu.enabled(),
            .hdr = true,
            .motion_at_render_size = true,
            .depth_inverted = true};
}

Inputs Scene::inputs(int frame) const {
    Inputs inputs{client::BallScene{output}.shoot(frame, {.render = render}), output};
    inputs.mask = {};
    inputs.motion = inputs.motion.scaled(2);
    inputs.values.motion_scale = {0.5F, 0.5F};
    return inputs;
}

Image Scene::reference(int frame) const {
    return client::BallScene{output}.truth(frame);
}

Image flat(Size size, Texel texel) {
    return paint(size, 4, [&](uint32_t /*x*/, uint32_t /*y*/) { return texel; });
}

Image tone_map(Image image) {
    for (float& value : image.values()) value /= 1 + value;
    return image;
}

Texel fetch(const Image& image, int x, int y) {
    const auto clamp = [](int at, uint32_t length) { return std::clamp(at, 0, static_cast<int>(length) - 1); };
    Texel texel{};
    for (uint32_t c = 0; c < image.channels(); ++c) {
        texel[c] = image.at(clamp(x, image.size().width), clamp(y, image.size().height), c);
    }
    return texel;
}

double psnr(const Image& a, const Image& b, uint32_t channels) {
    return client::psnr(a.slice(0, channels), b.slice(0, channels));
}

double largest_difference(const Image& a, const Image& b, uint32_t channels) {
    if (a.size() != b.size()) throw std::logic_error("the pictures differ in size");
    const Image first = a.slice(0, channels);
    const Image second = b.slice(0, channels);
    double largest = 0;
    for (size_t index = 0; index < first.values().size(); ++index) {
        const double difference = std::abs(first.values()[index] - second.values()[index]);
        largest = std::isnan(difference) ? difference : std::max(largest, difference);
    }
    return largest;
}

void write_image(const TestDevice& gpu, const engine::vk::Image& image, const Image& values) {
    const client::VulkanSurface surface{&gpu.vulkan(), image.handle()};
    const client::TextureDesc desc = describe(image);
    surface.reset();
    surface.upload(desc, pack(values, desc.format));
}

Image read_image(const TestDevice& gpu, const engine::vk::Image& image) {
    const client::TextureDesc desc = describe(image);
    return unpack(client::VulkanSurface{&gpu.vulkan(), image.handle()}.download(desc), desc.size, desc.format);
}

}  // namespace d4r::test
