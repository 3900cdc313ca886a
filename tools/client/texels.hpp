// The texture formats that games use, as each API names them, and their bytes.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tools/client/image.hpp"

#ifdef _WIN32
#include <dxgiformat.h>
#define D4R_DXGI(name) DXGI_FORMAT_##name
#else
#define D4R_DXGI(name) 0
#endif

namespace d4r::client {

struct Format {
    enum class Encoding : uint8_t { unorm, snorm, real, shared_exponent };
    enum class Kind : uint8_t { colour, depth, depth_stencil };
    struct Field {
        uint32_t shift = 0;
        uint32_t bits = 0;  ///< 0 where the format lacks the channel
    };

    std::string_view name;
    VkFormat vulkan = VK_FORMAT_UNDEFINED;  ///< undefined for a typeless one
    uint32_t dxgi = 0;                      ///< a DXGI_FORMAT, or 0 where there is none
    uint32_t bytes = 0;                     ///< of a texel, without its stencil; 0 stands for no texture
    Encoding encoding = Encoding::real;
    std::array<Field, 4> fields{};  ///< red, green, blue and alpha
    Kind kind = Kind::colour;

    [[nodiscard]] uint32_t channels() const;
    /// The distance between a channel's values near `value`.
    [[nodiscard]] float step(uint32_t channel, float value) const;
};

/// Tightly packed rows, top row first.
using Texels = std::vector<std::byte>;

/// Channels that the image lacks become `spare`. Finite values stay finite. An sRGB format holds the values as they
/// are.
[[nodiscard]] Texels pack(const Image& image, const Format& format, float spare = 1);
/// An image with all of the format's channels.
[[nodiscard]] Image unpack(std::span<const std::byte> texels, Size size, const Format& format);
/// What a depth texture's stencil holds: one byte for each texel, all different from their neighbours.
[[nodiscard]] Texels stencil_noise(Size size);

namespace formats {

using enum Format::Encoding;
using enum Format::Kind;
using Fields = std::array<Format::Field, 4>;

constexpr Fields even(uint32_t channels, uint32_t bits) {
    Fields fields{};
    for (uint32_t channel = 0; channel < channels; ++channel) fields[channel] = {channel * bits, bits};
    return fields;
}

inline constexpr Fields bgra8_bits{{{16, 8}, {8, 8}, {0, 8}, {24, 8}}};
inline constexpr Fields rgb10a2_bits{{{0, 10}, {10, 10}, {20, 10}, {30, 2}}};
inline constexpr Fields bgr10a2_bits{{{20, 10}, {10, 10}, {0, 10}, {30, 2}}};
inline constexpr Fields rg11b10_bits{{{0, 11}, {11, 11}, {22, 10}}};
inline constexpr Fields b5g6r5_bits{{{11, 5}, {5, 6}, {0, 5}}};

inline constexpr Format rgba32f{"rgba32f",  VK_FORMAT_R32G32B32A32_SFLOAT, D4R_DXGI(R32G32B32A32_FLOAT), 16, real,
                                even(4, 32)};
inline constexpr Format rgba16f{"rgba16f",  VK_FORMAT_R16G16B16A16_SFLOAT, D4R_DXGI(R16G16B16A16_FLOAT), 8, real,
                                even(4, 16)};
inline constexpr Format rgba16{"rgba16",   VK_FORMAT_R16G16B16A16_UNORM, D4R_DXGI(R16G16B16A16_UNORM), 8, unorm,
                               even(4, 16)};
inline constexpr Format rgba16_snorm{
    "rgba16_snorm", VK_FORMAT_R16G16B16A16_SNORM, D4R_DXGI(R16G16B16A16_SNORM), 8, snorm, even(4, 16)};
inline constexpr Format rg11b10f{"rg11b10f",  VK_FORMAT_B10G11R11_UFLOAT_PACK32, D4R_DXGI(R11G11B10_FLOAT), 4, real,
                                 rg11b10_bits};
inline constexpr Format rgb9e5{
    "rgb9e5", VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, D4R_DXGI(R9G9B9E5_SHAREDEXP), 4, shared_exponent, even(3, 9)};
inline constexpr Format rgb10a2{"rgb10a2",   VK_FORMAT_A2B10G10R10_UNORM_PACK32, D4R_DXGI(R10G10B10A2_UNORM), 4, unorm,
                                rgb10a2_bits};
inline constexpr Format bgr10a2{"bgr10a2", VK_FORMAT_A2R10G10B10_UNORM_PACK32, 0, 4, unorm, bgr10a2_bits};
inline constexpr Format rgba8{"rgba8", VK_FORMAT_R8G8B8A8_UNORM, D4R_DXGI(R8G8B8A8_UNORM), 4, unorm, even(4, 8)};
inline constexpr Format rgba8_srgb{"rgba8_srgb", VK_FORMAT_R8G8B8A8_SRGB, D4R_DXGI(R8G8B8A8_UNORM_SRGB), 4, unorm,
                                   even(4, 8)};
inline constexpr Format bgra8{"bgra8", VK_FORMAT_B8G8R8A8_UNORM, D4R_DXGI(B8G8R8A8_UNORM), 4, unorm, bgra8_bits};
inline constexpr Format bgra8_srgb{"bgra8_srgb", VK_FORMAT_B8G8R8A8_SRGB, D4R_DXGI(B8G8R8A8_UNORM_SRGB), 4, unorm,
                                   bgra8_bits};
inline constexpr Format bgrx8{"bgrx8", {}, D4R_DXGI(B8G8R8X8_UNORM), 4, unorm, bgra8_bits};
inline constexpr Format b5g6r5{"b5g6r5", VK_FORMAT_R5G6B5_UNORM_PACK16, D4R_DXGI(B5G6R5_UNORM), 2, unorm, b5g6r5_bits};
inline constexpr Format rg32f{"rg32f", VK_FORMAT_R32G32_SFLOAT, D4R_DXGI(R32G32_FLOAT), 8, real, even(2, 32)};
inline constexpr Format rg16f{"rg16f", VK_FORMAT_R16G16_SFLOAT, D4R_DXGI(R16G16_FLOAT), 4, real, even(2, 16)};
inline constexpr Format rg16_snorm{"rg16_snorm", VK_FORMAT_R16G16_SNORM, D4R_DXGI(R16G16_SNORM), 4, snorm, even(2, 16)};
inline constexpr Format rg8_snorm{"rg8_snorm", VK_FORMAT_R8G8_SNORM, D4R_DXGI(R8G8_SNORM), 2, snorm, even(2, 8)};
inline constexpr Format r32f{"r32f", VK_FORMAT_R32_SFLOAT, D4R_DXGI(R32_FLOAT), 4, real, even(1, 32)};
inline constexpr Format r16f{"r16f", VK_FORMAT_R16_SFLOAT, D4R_DXGI(R16_FLOAT), 2, real, even(1, 16)};
inline constexpr Format r16{"r16", VK_FORMAT_R16_UNORM, D4R_DXGI(R16_UNORM), 2, unorm, even(1, 16)};
inline constexpr Format r8{"r8", VK_FORMAT_R8_UNORM, D4R_DXGI(R8_UNORM), 1, unorm, even(1, 8)};
inline constexpr Format r8_uint{"r8_uint", VK_FORMAT_R8_UINT, D4R_DXGI(R8_UINT), 1, unorm, even(1, 8)};

inline constexpr Format d16{"d16", VK_FORMAT_D16_UNORM, D4R_DXGI(D16_UNORM), 2, unorm, even(1, 16), depth};
inline constexpr Format d24{"d24", VK_FORMAT_X8_D24_UNORM_PACK32, 0, 4, unorm, even(1, 24), depth};
inline constexpr Format d32{"d32", VK_FORMAT_D32_SFLOAT, D4R_DXGI(D32_FLOAT), 4, real, even(1, 32), depth};
inline constexpr Format d24s8{
    "d24s8", VK_FORMAT_D24_UNORM_S8_UINT, D4R_DXGI(D24_UNORM_S8_UINT), 4, unorm, even(1, 24), depth_stencil};
inline constexpr Format d32s8{
    "d32s8", VK_FORMAT_D32_SFLOAT_S8_UINT, D4R_DXGI(D32_FLOAT_S8X24_UINT), 4, real, even(1, 32), depth_stencil};

// Each holds what games most often view it as.
inline constexpr Format rgba32_typeless{"rgba32_typeless", {}, D4R_DXGI(R32G32B32A32_TYPELESS), 16, real, even(4, 32)};
inline constexpr Format rgba16_typeless{"rgba16_typeless", {}, D4R_DXGI(R16G16B16A16_TYPELESS), 8, real, even(4, 16)};
inline constexpr Format rgb10a2_typeless{"rgb10a2_typeless", {}, D4R_DXGI(R10G10B10A2_TYPELESS), 4, unorm,
                                         rgb10a2_bits};
inline constexpr Format rgba8_typeless{"rgba8_typeless", {}, D4R_DXGI(R8G8B8A8_TYPELESS), 4, unorm, even(4, 8)};
inline constexpr Format bgra8_typeless{"bgra8_typeless", {}, D4R_DXGI(B8G8R8A8_TYPELESS), 4, unorm, bgra8_bits};
inline constexpr Format bgrx8_typeless{"bgrx8_typeless", {}, D4R_DXGI(B8G8R8X8_TYPELESS), 4, unorm, bgra8_bits};
inline constexpr Format rg32_typeless{"rg32_typeless", {}, D4R_DXGI(R32G32_TYPELESS), 8, real, even(2, 32)};
inline constexpr Format rg16_typeless{"rg16_typeless", {}, D4R_DXGI(R16G16_TYPELESS), 4, real, even(2, 16)};
inline constexpr Format rg8_typeless{"rg8_typeless", {}, D4R_DXGI(R8G8_TYPELESS), 2, snorm, even(2, 8)};
inline constexpr Format r32_typeless{"r32_typeless", {}, D4R_DXGI(R32_TYPELESS), 4, real, even(1, 32)};
inline constexpr Format r16f_typeless{"r16f_typeless", {}, D4R_DXGI(R16_TYPELESS), 2, real, even(1, 16)};
inline constexpr Format r16_typeless{"r16_typeless", {}, D4R_DXGI(R16_TYPELESS), 2, unorm, even(1, 16)};
inline constexpr Format r8_typeless{"r8_typeless", {}, D4R_DXGI(R8_TYPELESS), 1, unorm, even(1, 8)};
inline constexpr Format d16_typeless{"d16_typeless", {}, D4R_DXGI(R16_TYPELESS), 2, unorm, even(1, 16), depth};
inline constexpr Format d32_typeless{"d32_typeless", {}, D4R_DXGI(R32_TYPELESS), 4, real, even(1, 32), depth};
inline constexpr Format d24s8_typeless{"d24s8_typeless", {},           D4R_DXGI(R24G8_TYPELESS), 4, unorm,
                                       even(1, 24),      depth_stencil};
inline constexpr Format d32s8_typeless{"d32s8_typeless", {},           D4R_DXGI(R32G8X24_TYPELESS), 4, real,
                                       even(1, 32),      depth_stencil};

}  // namespace formats
}  // namespace d4r::client

#undef D4R_DXGI
