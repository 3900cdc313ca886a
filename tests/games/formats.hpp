// The texture formats that games use, as each API names them, and their bits.
#pragma once

#include <array>
#include <string_view>

#include "tools/client/texels.hpp"

namespace d4r::games {

using client::Image;
using client::Size;
using client::Texels;

struct Format {
    enum class Encoding : uint8_t { unorm, snorm, real, shared_exponent };
    enum class Kind : uint8_t { colour, depth, depth_stencil };
    struct Field {
        uint32_t shift = 0;
        uint32_t bits = 0;  ///< 0 where the format lacks the channel
    };

    std::string_view name;
    uint32_t vulkan = 0;  ///< a VkFormat, or 0 for a typeless one
    uint32_t dxgi = 0;    ///< a DXGI_FORMAT, or 0 where there is none
    uint32_t bytes = 0;   ///< of a texel, without its stencil
    Encoding encoding = Encoding::real;
    std::array<Field, 4> fields{};  ///< red, green, blue and alpha
    Kind kind = Kind::colour;
};

/// Throws for a name that is not in the table.
[[nodiscard]] const Format& find_format(std::string_view name);

/// Channels that the image lacks get a value that no reader may use. An sRGB format holds the values as they are.
[[nodiscard]] Texels encode(const Image& image, const Format& format);
/// Four channels, with 0 in those that the format lacks.
[[nodiscard]] Image decode(std::span<const std::byte> texels, Size size, const Format& format);
/// The values that a texture would hold.
[[nodiscard]] Image rounded(const Image& image, const Format& format);

/// The distance between the format's values near `value`.
[[nodiscard]] float step(const Format& format, uint32_t channel, float value);

/// One byte for each texel, all different from their neighbours.
[[nodiscard]] Texels stencil_noise(Size size);

}  // namespace d4r::games
