// Scanline OpenEXR files. Every failure is an Error that names the file.
#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string_view>

#include "tools/client/image.hpp"

namespace d4r::client {

using ChannelNames = std::span<const std::string_view>;
inline constexpr std::array<std::string_view, 3> rgb_channels{"R", "G", "B"};
inline constexpr int max_exr_channels = 16;

/// Throws unless the file is whole and has this size and these channels. Decodes no pixels.
void check_exr(const std::filesystem::path& path, Size size, ChannelNames channels);
/// The named channels, in that order, of a file that must have this size.
[[nodiscard]] Image read_exr(const std::filesystem::path& path, Size size, ChannelNames channels);
/// The same for a file in memory.
[[nodiscard]] Image decode_exr(std::span<const uint8_t> bytes, const std::filesystem::path& name, Size size,
                               ChannelNames channels);

enum class ExrPrecision : uint8_t { half, single };
/// `channels` names the image's channels in order.
void write_exr(const std::filesystem::path& path, const Image& image, ChannelNames channels,
               ExrPrecision precision = ExrPrecision::half);

}  // namespace d4r::client
