// Stands in for a game: a small moving scene, and its frames as images on the GPU.
#pragma once

#include "tests/engine/picture.hpp"

namespace d4r::test {

/// One frame as a game would hold it.
struct Inputs {
    Picture colour, depth, motion;
    std::optional<Picture> exposure, mask;
    Picture output;  ///< what the output image holds beforehand
    VkFormat colour_format = VK_FORMAT_R32G32B32A32_SFLOAT;
    VkFormat output_format = VK_FORMAT_R32G32B32A32_SFLOAT;
    engine::Frame frame;  ///< of its image regions, only the origins count
};

class GpuFrame {
public:
    GpuFrame(const TestDevice& gpu, const Inputs& inputs);

    [[nodiscard]] const engine::Frame& frame() const { return frame_; }
    [[nodiscard]] Picture output() const { return read_image(*gpu_, images_.back()); }

private:
    const TestDevice* gpu_;
    std::vector<engine::vk::Image> images_;
    engine::Frame frame_;
};

/// Runs one frame and waits for its output.
[[nodiscard]] Picture upscale(const TestDevice& gpu, engine::Upscaler& upscaler, const Inputs& inputs);

/// A panning pattern with values from 0 to 1, behind a disc that moves the other way. Alpha is 1 on the disc alone.
struct Scene {
    VkExtent2D output{70, 44};
    VkExtent2D render{35, 22};
    bool has_disc = true;

    /// HDR at exposure 1, inverted depth, motion at the render size.
    [[nodiscard]] engine::UpscalerDesc desc(const TestDevice& gpu) const;
    [[nodiscard]] Inputs inputs(int frame) const;
    [[nodiscard]] Picture reference(int frame) const;
};

}  // namespace d4r::test
