// The frames of one feature that are recorded but may not have run. There is no fence, so each ends by writing its
// number to a word that the CPU can read.
#pragma once

#include "engine/base/commands.hpp"

namespace d4r::engine {

/// Counts the frames of a whole device, from 1. It may wrap.
using FrameNumber = uint32_t;

[[nodiscard]] constexpr bool is_later(FrameNumber a, FrameNumber b) {
    return static_cast<int32_t>(a - b) > 0;
}

class FrameQueue {
public:
    static constexpr uint32_t sets_per_block = 64;
    /// With this many frames recorded and none of them run, the oldest is taken to have been thrown away.
    static constexpr uint32_t max_sets = 4096;

    /// Each frame gets a descriptor set of this layout.
    explicit FrameQueue(const vk::SetLayout& layout);

    /// Fills a set that no pending frame uses. Allocates only when more than 64 frames are pending.
    [[nodiscard]] VkDescriptorSet begin(FrameNumber frame, std::span<const vk::Descriptor> descriptors);
    /// Records the word's write, after all compute work, and a barrier to whatever follows.
    void end(const vk::Commands& commands) const;

    [[nodiscard]] const vk::Buffer& progress_word() const { return word_; }
    /// Both are 0 until there is such a frame.
    [[nodiscard]] FrameNumber last_recorded() const { return last_recorded_; }
    [[nodiscard]] FrameNumber last_finished() const;
    [[nodiscard]] bool is_idle() const { return last_finished() == last_recorded_; }

private:
    struct Slot {
        uint32_t set = 0;
        FrameNumber frame = 0;  ///< the last to use it, or 0
    };

    void add_block();

    const vk::SetLayout* layout_;
    vk::Buffer word_;
    std::vector<vk::DescriptorSets> blocks_;
    std::vector<Slot> ring_;
    size_t oldest_ = 0;
    FrameNumber last_recorded_ = 0;
};

}  // namespace d4r::engine
