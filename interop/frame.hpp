// A frame as a host hands it over, in plain values and on any graphics API.
#pragma once

#include "engine/engine.hpp"

namespace d4r::interop {

/// Captures store these numbers.
enum class Role : uint32_t { colour, depth, motion, output, exposure, bias_current };
inline constexpr size_t role_count = 6;
inline constexpr std::array role_names{"colour", "depth", "motion", "output", "exposure", "bias"};

/// What a Vulkan host must say of an image, since Vulkan cannot be asked.
struct VulkanView {
    VkImageView view = VK_NULL_HANDLE;  ///< or none, and one is made for the frame
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkExtent2D extent{};
    VkImageSubresourceRange range{};
    bool writable = false;
    bool is_undefined = false;      ///< it has no layout yet, and is only to be left in the stated one
    bool may_have_stencil = false;  ///< although the format is of depth alone
};

struct Resource {
    void* handle = nullptr;  ///< the VkImage, which a host that gives a view may leave out, or the Direct3D resource
    const char* name = "";   ///< what the host calls it, for messages
    VkOffset2D origin{};     ///< of the region that the frame uses
    /// The VkImageLayout or D3D12_RESOURCE_STATES that it comes in, and is left in. Direct3D 11 has none.
    uint32_t state = 0;
    VulkanView vulkan;
};

/// A render size of zero is the one that the feature was created with.
struct Frame : engine::FrameValues {
    /// The depth, the exposure and the bias may be absent.
    std::array<std::optional<Resource>, role_count> resources;
    float sharpness = 0;                        ///< 0 to 1. The player's goes before it
    engine::View view = engine::View::picture;  ///< only for a feature that takes none of the player's settings
    std::array<bool, 2> mirrored{};             ///< the host turns the picture over afterwards, along x and y

    [[nodiscard]] std::optional<Resource>& operator[](Role role) { return resources.at(static_cast<size_t>(role)); }
    [[nodiscard]] const std::optional<Resource>& operator[](Role role) const {
        return resources.at(static_cast<size_t>(role));
    }
};

}  // namespace d4r::interop
