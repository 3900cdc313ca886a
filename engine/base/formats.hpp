// What the stages need to know about the formats of a game's images.
#pragma once

#include "engine/engine.hpp"

namespace d4r::engine {

/// The output formats that can be written before Vulkan 1.3, in the order of shaders/stages/output.glsl.
inline constexpr std::array typed_output_formats{VK_FORMAT_R16G16B16A16_SFLOAT,      VK_FORMAT_R32G32B32A32_SFLOAT,
                                                 VK_FORMAT_B10G11R11_UFLOAT_PACK32,  VK_FORMAT_R8G8B8A8_UNORM,
                                                 VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_R16G16B16A16_UNORM};

struct FormatTraits {
    uint32_t channels = 0;  ///< 0 unless it is an uncompressed format that shaders read as floats
    bool srgb = false;
    float largest = 1;  ///< finite value that every colour channel can hold
};

[[nodiscard]] FormatTraits format_traits(VkFormat format);
[[nodiscard]] VkImageAspectFlags aspects_of(VkFormat format);
/// The UNORM format with the same bits as a four-channel sRGB one. Any other format is itself.
[[nodiscard]] VkFormat without_srgb(VkFormat format);

}  // namespace d4r::engine
