// Makes the engine build all its pipelines, as games would.
#pragma once

#include "tools/client/vulkan_device.hpp"
#include "tools/radv/interceptor.hpp"

namespace d4r::radv {

/// A Steam Deck's screen, upscaled 2x.
inline constexpr VkExtent2D frame_output{1280, 800};
inline constexpr VkExtent2D frame_render{640, 400};

struct RecordedFrame {
    std::string_view preset;
    engine::Backend backend;
    Recording recording;
};

/// Creates an upscaler for each preset, backend and option that has pipelines of its own. Returns an HDR frame of each
/// preset on each backend.
[[nodiscard]] std::vector<RecordedFrame> record_frames(Interceptor& interceptor, const client::VulkanDevice& vulkan);

}  // namespace d4r::radv
