// What one feature keeps on the GPU, and the stages' view of it.
#pragma once

#include "engine/stages/stages.hpp"

namespace d4r::engine {

inline constexpr uint32_t history_texel_bytes = 8;

/// What a frame leaves for the next. Two of these take turns.
struct FrameImages {
    /// Working-space colour and gathered weight. Until the reconstruction writes it, its alias() is the trunk's
    /// temporary buffer, which is at least as large as its texels.
    vk::Image history;
    /// For each quad: motion, log depth, trust. Once the next frame's input stage has read it, its alias() may take
    /// the trunk's result. 1x1 if there is no trunk.
    vk::Image guide;
    vk::Image state;  ///< for each quad; 1x1 if the guide holds it
    vk::Image alpha;  ///< 1x1 unless alpha is upscaled
};

/// What a trunk asks of a feature's memory, beyond what its StageKind says.
struct TrunkNeeds {
    VkDeviceSize temporary_bytes = 0;
    VkDeviceSize tokens_offset = 0;      ///< in the temporary buffer, where the input stage writes
    const vk::Buffer* result = nullptr;  ///< the trunk's own buffer, for a kind without result_bytes
};

struct FeatureMemory {
    FeatureMemory(const Stages& stages, const UpscalerDesc& desc, vk::Buffer& weights, const vk::Buffer& progress_word,
                  const TrunkNeeds& needs);

    /// Free from the input stage of a frame of this turn until its reconstruction.
    [[nodiscard]] const vk::Buffer& temporary(size_t turn) const { return turns.at(turn).history.alias(); }
    /// The part of it that the input stage writes.
    [[nodiscard]] VkDescriptorBufferInfo tokens(size_t turn) const {
        return {temporary(turn).handle(), tokens_offset, token_bytes};
    }
    /// What that reconstruction reads. The trunk may use it as it likes until then.
    [[nodiscard]] const vk::Buffer& result(size_t turn) const { return turns.at(1 - turn).guide.alias(); }

    VkExtent2D grid;  ///< of tokens
    std::array<FrameImages, 2> turns;
    VkDeviceSize tokens_offset, token_bytes;
    vk::Buffer decoded;
    vk::Buffer exposure;
    /// Before Vulkan 1.3, a 1x1 image for each typed output.
    std::vector<vk::Image> placeholders;
    vk::DescriptorSets own_sets;  ///< set i writes turns[i]
};

/// The descriptors of the game's set for one frame.
[[nodiscard]] std::vector<vk::Descriptor> game_descriptors(const Frame& frame, std::span<const vk::Image> placeholders);

}  // namespace d4r::engine
