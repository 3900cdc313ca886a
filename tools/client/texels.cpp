#include "tools/client/texels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

struct Layout {
    uint32_t channels;
    size_t channel_bytes;
    void (*store)(float value, std::byte* target);
    float (*load)(const std::byte* source);
};

template <typename Stored>
void store(float value, std::byte* target) {
    const auto stored = static_cast<Stored>(value);
    std::memcpy(target, &stored, sizeof(stored));
}

void store_half(float value, std::byte* target) {
    constexpr float largest = 65504;
    store<_Float16>(std::isfinite(value) ? std::clamp(value, -largest, largest) : value, target);
}

template <typename Stored>
float load(const std::byte* source) {
    Stored stored{};
    std::memcpy(&stored, source, sizeof(stored));
    return stored;
}

Layout layout_of(Format format) {
    switch (format) {
    case Format::rgba16f: return {4, sizeof(_Float16), store_half, load<_Float16>};
    case Format::rg16f: return {2, sizeof(_Float16), store_half, load<_Float16>};
    case Format::r32f: return {1, sizeof(float), store<float>, load<float>};
    }
    throw Error("unknown texture format");
}

}  // namespace

size_t texel_bytes(Format format) {
    const Layout layout = layout_of(format);
    return layout.channels * layout.channel_bytes;
}

Texels pack(const Image& image, Format format) {
    const Layout layout = layout_of(format);
    Texels texels(image.size().pixels() * texel_bytes(format));
    std::byte* target = texels.data();
    for (size_t pixel = 0; pixel < image.size().pixels(); ++pixel) {
        for (uint32_t channel = 0; channel < layout.channels; ++channel, target += layout.channel_bytes) {
            layout.store(channel < image.channels() ? image.values()[pixel * image.channels() + channel] : 1, target);
        }
    }
    return texels;
}

Image unpack(std::span<const std::byte> texels, Size size, Format format) {
    if (texels.size() != size.pixels() * texel_bytes(format)) throw Error("the texels do not fill the image");
    const Layout layout = layout_of(format);
    Image image(size, layout.channels);
    const std::byte* source = texels.data();
    for (float& value : image.values()) {
        value = layout.load(source);
        source += layout.channel_bytes;
    }
    return image;
}

}  // namespace d4r::client
