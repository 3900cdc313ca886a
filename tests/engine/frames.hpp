// The test game's scene and textures, handed straight to the engine.
#pragma once

#include "tools/client/targets.hpp"
#include "tools/gpu/test_device.hpp"

namespace d4r::test {

using client::Image;
using client::paint;
using client::Size;
using client::Texel;
namespace formats = client::formats;

/// One frame as a game would hold it. An empty mask or exposure is not handed over.
struct Inputs : client::Frame {
    Size output;
    client::Layout layout{.colour = {formats::rgba32f},
                          .motion = {formats::rg32f},
                          .mask = {formats::r32f},
                          .output = {formats::rgba32f}};
};

class GpuFrame {
public:
    GpuFrame(const TestDevice& gpu, const Inputs& inputs);

    [[nodiscard]] const engine::Frame& frame() const { return frame_; }
    /// Throws if a texel outside its region has changed.
    [[nodiscard]] Image output() const { return targets_.read_output(); }

private:
    client::Targets targets_;
    engine::Frame frame_;
};

/// Runs one frame and waits for its output.
[[nodiscard]] Image upscale(const TestDevice& gpu, engine::Upscaler& upscaler, const Inputs& inputs);

/// The ball scene in HDR at exposure 1, with inverted depth and scaled motion at the render size.
struct Scene {
    Size output{70, 44};
    Size render{35, 22};

    [[nodiscard]] engine::UpscalerDesc desc(const TestDevice& gpu) const;
    [[nodiscard]] Inputs inputs(int frame) const;
    [[nodiscard]] Image reference(int frame) const;
};

/// Four channels that are the same everywhere.
[[nodiscard]] Image flat(Size size, Texel texel);
/// x / (1 + x), of negative values too.
[[nodiscard]] Image tone_map(Image image);
/// Clamped to the edge, with 0 in the channels that the image lacks.
[[nodiscard]] Texel fetch(const Image& image, int x, int y);

/// Both are over the first `channels`, and NaN if any value is.
[[nodiscard]] double psnr(const Image& a, const Image& b, uint32_t channels);
[[nodiscard]] double largest_difference(const Image& a, const Image& b, uint32_t channels = 4);

/// For the engine's own images, which these leave in the GENERAL layout.
void write_image(const TestDevice& gpu, const engine::vk::Image& image, const Image& values);
[[nodiscard]] Image read_image(const TestDevice& gpu, const engine::vk::Image& image);

}  // namespace d4r::test
