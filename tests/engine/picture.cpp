#include "tests/engine/picture.hpp"

#include "tools/gpu/half.hpp"

#include <algorithm>
#include <cmath>

namespace d4r::test {

namespace vk = engine::vk;

namespace {

/// Calls `visit(channels, encode, decode)` with the format's conversions for one channel.
template <typename Visit>
auto with_format(VkFormat format, Visit visit) {
    const auto normalised = [&]<typename Stored>(Stored largest, size_t channels) {
        const auto scale = static_cast<float>(largest);
        return visit(
            channels, [=](float value) { return static_cast<Stored>(std::lround(value * scale)); },
            [=](Stored stored) { return static_cast<float>(stored) / scale; });
    };
    const auto same = [](float value) { return value; };
    switch (format) {
    case VK_FORMAT_R32G32B32A32_SFLOAT: return visit(4, same, same);
    case VK_FORMAT_R16G16B16A16_SFLOAT: return visit(4, to_half, from_half);
    case VK_FORMAT_R16G16B16A16_UNORM: return normalised(uint16_t{65535}, 4);
    case VK_FORMAT_R16_UNORM: return normalised(uint16_t{65535}, 1);
    case VK_FORMAT_R8G8B8A8_SNORM: return normalised(int8_t{127}, 4);
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB: return normalised(uint8_t{255}, 4);
    default: throw std::logic_error("the tests cannot convert this format");
    }
}

VkBufferImageCopy whole(const vk::Image& image) {
    return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
            .imageExtent = {image.extent().width, image.extent().height, 1}};
}

std::vector<double> differences(const Picture& a, const Picture& b, int channels) {
    if (a.width != b.width || a.height != b.height) {
        throw std::logic_error("the pictures differ in size");
    }
    std::vector<double> result;
    for (size_t i = 0; i < a.texels.size(); ++i) {
        for (int c = 0; c < channels; ++c) {
            result.push_back(std::abs(a.texels[i][c] - b.texels[i][c]));
        }
    }
    return result;
}

}  // namespace

const Texel& Picture::fetch(int x, int y) const {
    return texels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
}

Texel Picture::sample(float x, float y) const {
    const float left = std::floor(x - 0.5F);
    const float top = std::floor(y - 0.5F);
    const int i = static_cast<int>(left);
    const int j = static_cast<int>(top);
    Texel result{};
    for (size_t c = 0; c < result.size(); ++c) {
        const auto row = [&](int at) { return std::lerp(fetch(i, at)[c], fetch(i + 1, at)[c], x - 0.5F - left); };
        result[c] = std::lerp(row(j), row(j + 1), y - 0.5F - top);
    }
    return result;
}

Picture paint(VkExtent2D size, const std::function<Texel(int x, int y)>& texel) {
    Picture picture(size);
    for (int y = 0; y < picture.height; ++y) {
        for (int x = 0; x < picture.width; ++x) {
            picture.at(x, y) = texel(x, y);
        }
    }
    return picture;
}

Picture crop(const Picture& picture, VkOffset2D origin, VkExtent2D size) {
    return paint(size, [&](int x, int y) { return picture.fetch(x + origin.x, y + origin.y); });
}

Picture surround(const Picture& picture, VkOffset2D origin, Texel fill) {
    return paint({picture.size().width + origin.x + 3, picture.size().height + origin.y + 3}, [&](int x, int y) {
        x -= origin.x;
        y -= origin.y;
        return x >= 0 && y >= 0 && x < picture.width && y < picture.height ? picture.fetch(x, y) : fill;
    });
}

Picture map_colour(Picture picture, const std::function<float(float)>& function) {
    for (Texel& texel : picture.texels) {
        std::transform(texel.begin(), texel.begin() + 3, texel.begin(), function);
    }
    return picture;
}

Picture tone_map(const Picture& picture) {
    return map_colour(picture, [](float value) { return value / (1 + value); });
}

double psnr(const Picture& a, const Picture& b, int channels) {
    const std::vector<double> all = differences(a, b, channels);
    double sum = 0;
    for (const double difference : all) {
        sum += difference * difference;
    }
    return -10 * std::log10(sum / static_cast<double>(all.size()));
}

double largest_difference(const Picture& a, const Picture& b, int channels) {
    double largest = 0;
    for (const double difference : differences(a, b, channels)) {
        largest = std::isnan(difference) ? difference : std::max(largest, difference);
    }
    return largest;
}

void write_image(const TestDevice& gpu, const vk::Image& image, const Picture& picture) {
    const vk::Buffer buffer = with_format(image.format(), [&](size_t channels, auto encode, auto /*decode*/) {
        std::vector<decltype(encode(0))> stored;
        for (const Texel& texel : picture.texels) {
            std::transform(texel.begin(), texel.begin() + channels, std::back_inserter(stored), encode);
        }
        return gpu.upload(stored);
    });
    gpu.run([&](const vk::Commands& commands) {
        const VkBufferImageCopy region = whole(image);
        commands.barrier_and_discard(vk::any_scope, vk::transfer_scope, image);
        commands.api().vkCmdCopyBufferToImage(commands.handle(), buffer.handle(), image.handle(),
                                              VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    });
}

Picture read_image(const TestDevice& gpu, const vk::Image& image) {
    return with_format(image.format(), [&](size_t channels, auto encode, auto decode) {
        using Stored = decltype(encode(0));
        Picture picture(image.extent());
        const vk::Buffer buffer(gpu.context(), picture.texels.size() * channels * sizeof(Stored));
        gpu.run([&](const vk::Commands& commands) {
            const VkBufferImageCopy region = whole(image);
            commands.api().vkCmdCopyImageToBuffer(commands.handle(), image.handle(), VK_IMAGE_LAYOUT_GENERAL,
                                                  buffer.handle(), 1, &region);
        });
        const std::vector<Stored> stored = gpu.download<Stored>(buffer);
        for (size_t i = 0; i < stored.size(); ++i) {
            picture.texels[i / channels][i % channels] = decode(stored[i]);
        }
        return picture;
    });
}

}  // namespace d4r::test
