// Images on the CPU, and their way to the GPU and back.
#pragma once

#include "tools/gpu/test_device.hpp"

namespace d4r::test {

using Texel = std::array<float, 4>;

struct Picture {
    Picture() = default;
    explicit Picture(VkExtent2D size, Texel fill = {})
        : width(static_cast<int>(size.width)),
          height(static_cast<int>(size.height)),
          texels(size_t{size.width} * size.height, fill) {}

    [[nodiscard]] VkExtent2D size() const { return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)}; }
    [[nodiscard]] Texel& at(int x, int y) { return texels[y * width + x]; }
    /// Clamped to the edge.
    [[nodiscard]] const Texel& fetch(int x, int y) const;
    /// Bilinear, with texel centres at i + 0.5.
    [[nodiscard]] Texel sample(float x, float y) const;

    int width = 0;
    int height = 0;
    std::vector<Texel> texels;
};

[[nodiscard]] Picture paint(VkExtent2D size, const std::function<Texel(int x, int y)>& texel);
[[nodiscard]] Picture crop(const Picture& picture, VkOffset2D origin, VkExtent2D size);
/// The picture at `origin` in a larger one of `fill`, which also has 3 more columns and rows after it.
[[nodiscard]] Picture surround(const Picture& picture, VkOffset2D origin, Texel fill);
/// Applies a function to red, green and blue.
[[nodiscard]] Picture map_colour(Picture picture, const std::function<float(float)>& function);
/// x / (1 + x)
[[nodiscard]] Picture tone_map(const Picture& picture);

/// Both are over the first `channels`, and NaN if any value is.
[[nodiscard]] double psnr(const Picture& a, const Picture& b, int channels = 3);
[[nodiscard]] double largest_difference(const Picture& a, const Picture& b, int channels = 4);

/// These leave the image in the GENERAL layout. An sRGB format gets and gives its stored values.
void write_image(const TestDevice& gpu, const engine::vk::Image& image, const Picture& picture);
[[nodiscard]] Picture read_image(const TestDevice& gpu, const engine::vk::Image& image);

}  // namespace d4r::test
