// Pictures in CPU memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace d4r::client {

struct Size {
    uint32_t width = 0;
    uint32_t height = 0;

    [[nodiscard]] size_t pixels() const { return size_t{width} * height; }
    bool operator==(const Size&) const = default;
};

/// "1920x1080".
[[nodiscard]] std::string to_string(Size size);
/// Reads the form that to_string writes; throws Error on any other.
[[nodiscard]] Size parse_size(std::string_view text);

/// The top left texel of a rectangle.
using Origin = std::array<uint32_t, 2>;
using Texel = std::array<float, 4>;

/// In render pixels, x right, y down: pixel i shows the scene at i + 0.5 - jitter.
using Jitter = std::array<float, 2>;

/// Interleaved channels, top row first.
class Image {
public:
    Image() = default;
    Image(Size size, uint32_t channels, float fill = 0)
        : size_(size), channels_(channels), values_(size.pixels() * channels, fill) {}

    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] uint32_t channels() const { return channels_; }
    [[nodiscard]] std::span<float> values() { return values_; }
    [[nodiscard]] std::span<const float> values() const { return values_; }
    [[nodiscard]] float& at(uint32_t x, uint32_t y, uint32_t channel) { return values_[index(x, y, channel)]; }
    [[nodiscard]] float at(uint32_t x, uint32_t y, uint32_t channel) const { return values_[index(x, y, channel)]; }

    /// A copy of `count` channels, from `first` on.
    [[nodiscard]] Image slice(uint32_t first, uint32_t count) const;
    [[nodiscard]] Image cropped(Origin origin, Size size) const;
    /// Every value multiplied.
    [[nodiscard]] Image scaled(float factor) const;
    [[nodiscard]] bool is_finite() const;

    bool operator==(const Image&) const = default;

private:
    [[nodiscard]] size_t index(uint32_t x, uint32_t y, uint32_t channel) const {
        return (((size_t{y} * size_.width) + x) * channels_) + channel;
    }

    Size size_;
    uint32_t channels_ = 0;
    std::vector<float> values_;
};

/// `texel(x, y)` gives a Texel, of which the first `channels` are kept.
template <typename Function>
[[nodiscard]] Image paint(Size size, uint32_t channels, const Function& texel) {
    Image image(size, channels);
    for (uint32_t y = 0; y < size.height; ++y) {
        for (uint32_t x = 0; x < size.width; ++x) std::copy_n(texel(x, y).begin(), channels, &image.at(x, y, 0));
    }
    return image;
}

}  // namespace d4r::client
