#include "runtime/capture/texel_layout.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace d4r::runtime::capture {
namespace {

/// Channels of one width, in the order R, G, B, A.
constexpr TexelLayout plain(VkFormat format, Encoding encoding, uint32_t channels, uint32_t bits) {
    TexelLayout layout{format, channels * bits / 8, encoding, {}, {}};
    for (uint32_t channel = 0; channel < channels; ++channel) {
        layout.bits[channel] = bits;
        layout.first_bit[channel] = channel * bits;
    }
    return layout;
}

using enum Encoding;
constexpr TexelLayout layouts[] = {
    plain(VK_FORMAT_R8_UNORM, unorm, 1, 8),
    plain(VK_FORMAT_R8G8_UNORM, unorm, 2, 8),
    plain(VK_FORMAT_R8G8_SNORM, snorm, 2, 8),
    plain(VK_FORMAT_R8G8B8A8_UNORM, unorm, 4, 8),
    plain(VK_FORMAT_R8G8B8A8_SNORM, snorm, 4, 8),
    plain(VK_FORMAT_R8G8B8A8_SRGB, srgb, 4, 8),
    plain(VK_FORMAT_A8B8G8R8_UNORM_PACK32, unorm, 4, 8),
    plain(VK_FORMAT_A8B8G8R8_SNORM_PACK32, snorm, 4, 8),
    plain(VK_FORMAT_A8B8G8R8_SRGB_PACK32, srgb, 4, 8),
    plain(VK_FORMAT_R16G16_UNORM, unorm, 2, 16),
    plain(VK_FORMAT_R16G16_SNORM, snorm, 2, 16),
    plain(VK_FORMAT_R16G16B16A16_UNORM, unorm, 4, 16),
    plain(VK_FORMAT_R16G16B16A16_SNORM, snorm, 4, 16),
    plain(VK_FORMAT_R16_SFLOAT, real, 1, 16),
    plain(VK_FORMAT_R16G16_SFLOAT, real, 2, 16),
    plain(VK_FORMAT_R16G16B16A16_SFLOAT, real, 4, 16),
    plain(VK_FORMAT_R32_SFLOAT, real, 1, 32),
    plain(VK_FORMAT_R32G32_SFLOAT, real, 2, 32),
    plain(VK_FORMAT_R32G32B32A32_SFLOAT, real, 4, 32),
    {VK_FORMAT_B8G8R8A8_UNORM, 4, unorm, {8, 8, 8, 8}, {16, 8, 0, 24}},
    {VK_FORMAT_B8G8R8A8_SRGB, 4, srgb, {8, 8, 8, 8}, {16, 8, 0, 24}},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, unorm, {10, 10, 10, 2}, {0, 10, 20, 30}},
    {VK_FORMAT_A2R10G10B10_UNORM_PACK32, 4, unorm, {10, 10, 10, 2}, {20, 10, 0, 30}},
    {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, real, {11, 11, 10, 0}, {0, 11, 22, 0}},
    {VK_FORMAT_R5G6B5_UNORM_PACK16, 2, unorm, {5, 6, 5, 0}, {11, 5, 0, 0}},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2, unorm, {5, 5, 5, 1}, {10, 5, 0, 15}},
    {VK_FORMAT_B4G4R4A4_UNORM_PACK16, 2, unorm, {4, 4, 4, 4}, {4, 8, 12, 0}},
};

VkFormat stand_in(VkFormat given, Role role) {
    if (given == VK_FORMAT_R8G8B8_SRGB || given == VK_FORMAT_B8G8R8_SRGB) return VK_FORMAT_R8G8B8A8_SRGB;
    if (role == Role::colour || role == Role::output) return VK_FORMAT_R32G32B32A32_SFLOAT;
    return role == Role::motion ? VK_FORMAT_R32G32_SFLOAT : VK_FORMAT_R32_SFLOAT;
}

}  // namespace

float TexelLayout::decode(std::span<const std::byte> texel, size_t channel) const {
    const uint32_t width = bits[channel];
    if (width == 0) return 0;
    uint32_t word = 0;
    std::memcpy(&word, &texel[first_bit[channel] / 32 * sizeof word], std::min<size_t>(bytes, sizeof word));
    if (width == 32) return std::bit_cast<float>(word);

    const uint32_t largest = (1U << width) - 1;
    const uint32_t field = word >> first_bit[channel] % 32 & largest;
    if (encoding == real) {  // the narrower ones are halves without the sign and the last digits
        return std::bit_cast<_Float16>(static_cast<uint16_t>(width == 16 ? field : field << (15 - width)));
    }
    if (encoding == snorm) {
        const int32_t value = static_cast<int32_t>(field << (32 - width)) >> (32 - width);
        return std::max(static_cast<float>(value) / static_cast<float>(largest >> 1), -1.0F);
    }
    return static_cast<float>(field) / static_cast<float>(largest);
}

const TexelLayout* texel_layout(VkFormat format) {
    const TexelLayout* layout = std::ranges::find(layouts, format, &TexelLayout::format);
    return layout == std::end(layouts) ? nullptr : layout;
}

const TexelLayout& stored_layout(VkFormat given, Role role) {
    const TexelLayout* own = texel_layout(given);
    return own ? *own : *texel_layout(stand_in(given, role));
}

}  // namespace d4r::runtime::capture
