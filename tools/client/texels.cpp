#include "tools/client/texels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

using enum Format::Encoding;
__extension__ using Bits = unsigned __int128;

constexpr float largest_half = 65504;
constexpr uint32_t exponent_shift = 27;  // of a shared exponent
constexpr int exponent_bias = 15 + 9;    // with the mantissa's nine places

uint32_t mask(uint32_t bits) {
    return static_cast<uint32_t>((uint64_t{1} << bits) - 1);
}

// Floats of 10 and 11 bits are halves without their sign and their last places.
uint32_t dropped_places(uint32_t bits) {
    return bits == 16 ? 0 : 15 - bits;
}

uint32_t encode_field(float value, Format::Encoding encoding, uint32_t bits) {
    if (encoding == unorm) return std::llround(std::clamp<double>(value, 0, 1) * mask(bits));
    if (encoding == snorm) return std::llround(std::clamp<double>(value, -1, 1) * mask(bits - 1)) & mask(bits);
    if (bits == 32) return std::bit_cast<uint32_t>(value);
    if (std::isfinite(value)) value = std::clamp(value, -largest_half, largest_half);
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value)) >> dropped_places(bits) & mask(bits);
}

float decode_field(uint32_t field, Format::Encoding encoding, uint32_t bits) {
    if (encoding == unorm) return static_cast<float>(static_cast<double>(field) / mask(bits));
    if (encoding == snorm) {
        return static_cast<float>(static_cast<int32_t>(field << (32 - bits)) >> (32 - bits)) / mask(bits - 1);
    }
    if (bits == 32) return std::bit_cast<float>(field);
    return std::bit_cast<_Float16>(static_cast<uint16_t>(field << dropped_places(bits)));
}

Bits encode_texel(const Texel& texel, const Format& format) {
    Bits bits = 0;
    int exponent = 0;
    if (format.encoding == shared_exponent) {
        exponent = std::ilogb(std::max({texel[0], texel[1], texel[2], 1e-4F})) - 8;
        bits = Bits(exponent + exponent_bias) << exponent_shift;
    }
    for (size_t channel = 0; channel < texel.size(); ++channel) {
        const auto [shift, width] = format.fields[channel];
        if (width == 0) continue;
        bits |= Bits{format.encoding == shared_exponent ? static_cast<uint32_t>(std::ldexp(texel[channel], -exponent))
                                                        : encode_field(texel[channel], format.encoding, width)}
                << shift;
    }
    return bits;
}

float decode_channel(Bits bits, const Format& format, size_t channel) {
    const auto [shift, width] = format.fields[channel];
    const uint32_t field = static_cast<uint32_t>(bits >> shift) & mask(width);
    return format.encoding == shared_exponent
               ? std::ldexp(static_cast<float>(field), static_cast<int>(bits >> exponent_shift) - exponent_bias)
               : decode_field(field, format.encoding, width);
}

}  // namespace

uint32_t Format::channels() const {
    return static_cast<uint32_t>(std::ranges::count_if(fields, [](Field field) { return field.bits != 0; }));
}

float Format::step(uint32_t channel, float value) const {
    const uint32_t bits = fields[channel].bits;
    if (encoding != real) return 1.0F / static_cast<float>(mask(encoding == snorm ? bits - 1 : bits));
    return std::ldexp(std::max(value, 1e-4F), bits == 32 ? -23 : static_cast<int>(dropped_places(bits)) - 10);
}

Texels pack(const Image& image, const Format& format, float spare) {
    Texels texels(image.size().pixels() * format.bytes);
    for (size_t pixel = 0; pixel < image.size().pixels(); ++pixel) {
        Texel texel{spare, spare, spare, spare};
        std::ranges::copy(image.values().subspan(pixel * image.channels(), image.channels()), texel.begin());
        const Bits bits = encode_texel(texel, format);
        std::memcpy(&texels[pixel * format.bytes], &bits, format.bytes);
    }
    return texels;
}

Image unpack(std::span<const std::byte> texels, Size size, const Format& format) {
    if (texels.size() != size.pixels() * format.bytes) throw Error("the texels do not fill the image");
    Image image(size, format.channels());
    for (size_t pixel = 0; pixel < size.pixels(); ++pixel) {
        Bits bits = 0;
        std::memcpy(&bits, &texels[pixel * format.bytes], format.bytes);
        for (size_t channel = 0; channel < image.channels(); ++channel) {
            image.values()[pixel * image.channels() + channel] = decode_channel(bits, format, channel);
        }
    }
    return image;
}

Texels stencil_noise(Size size) {
    Texels noise(size.pixels());
    for (size_t index = 0; index < noise.size(); ++index) noise[index] = static_cast<std::byte>(index * 37 + 200);
    return noise;
}

}  // namespace d4r::client
