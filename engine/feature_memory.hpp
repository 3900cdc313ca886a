// What one feature keeps on the GPU, and the stages' view of it.
#pragma once

#include "engine/stages.hpp"
#include "engine/unet.hpp"

namespace d4r::engine {

/// What a frame leaves for the next. Two of these take turns.
struct FrameImages {
    /// Working-space colour and gathered weight. Until the reconstruction writes it, its alias() is the U-Net's
    /// temporary buffer.
    vk::Image history;
    vk::Image guide;  ///< for each quad: motion, log depth, trust
    vk::Image alpha;  ///< 1x1 unless alpha is upscaled
};

struct FeatureMemory {
    /// The transformer brings its own `features`. Without them this holds the U-Net's tensors too.
    FeatureMemory(const Stages& stages, const UpscalerDesc& desc, const vk::Buffer& weights,
                  const vk::Buffer& progress_word, const vk::Buffer* features = nullptr);

    UnetPlan plan;
    std::array<FrameImages, 2> turns;
    vk::Image state;  ///< for each quad; the input stage has read it before the reconstruction writes it
    vk::Buffer kept;  ///< the U-Net's results
    vk::Buffer exposure;
    /// Before Vulkan 1.3, a 1x1 image for each typed output.
    std::vector<vk::Image> placeholders;
    vk::DescriptorSets own_sets;  ///< set i writes turns[i]
};

/// The descriptors of the game's set for one frame.
[[nodiscard]] std::vector<vk::Descriptor> game_descriptors(const Frame& frame, std::span<const vk::Image> placeholders);

}  // namespace d4r::engine
