// The one rule for when a GPU object may be freed.
//
// A game gives us no fence, and may submit a command buffer late, twice or never. That our commands have run therefore
// proves nothing. But a buffer that has run a frame of ours, and is then handed to us again, has been reset in between:
// all that we recorded into it up to that frame is over. An object is held until that is true of each of its uses.
// Where the proof never comes, the limits below end the wait.
#pragma once

#include "engine/base/commands.hpp"

#include <algorithm>
#include <list>

namespace d4r::engine {

/// Counts the frames of a whole device, from 1. It may wrap.
using FrameNumber = uint32_t;

[[nodiscard]] constexpr bool is_later(FrameNumber a, FrameNumber b) {
    return static_cast<int32_t>(a - b) > 0;
}

/// Words that a frame writes its number to when it has run, and that the CPU reads. Each starts as 0.
class FrameWords {
public:
    FrameWords(const vk::Context& context, uint32_t count);

    [[nodiscard]] const vk::Buffer& buffer() const { return buffer_; }
    [[nodiscard]] FrameNumber read(uint32_t word) const;
    void record_write(const vk::Commands& commands, uint32_t word, FrameNumber frame) const;

private:
    vk::Buffer buffer_;
};

class Ledger {
public:
    /// A use is given up once a frame this much later has run, or one this much later has been recorded.
    static constexpr FrameNumber max_frames_run = 1024;
    static constexpr FrameNumber max_frames_recorded = 4096;

    /// Of objects that only the ledger still holds, the newest are kept. Those past `bytes` go once they are `frames`
    /// behind the last frame that has run, or for the hard limit behind the last that was recorded.
    struct Limit {
        uint64_t bytes;
        FrameNumber frames;
    };
    static constexpr Limit soft_limit{uint64_t{256} << 20, 8};
    static constexpr Limit hard_limit{uint64_t{2} << 30, 3};
    /// What any memory counts as at the least, since a device may allow only 4,096 allocations.
    static constexpr uint64_t least_bytes = 2 << 20;

    explicit Ledger(const vk::Context& context);

    /// Allocates, the first time. Before any frame.
    void prepare();

    /// The number of the frame that is recorded next.
    [[nodiscard]] FrameNumber next_frame() const { return std::max<FrameNumber>(recorded_ + 1, 1); }

    /// `cmd` is being recorded, and its next frame uses `object`, which has `bytes` of memory.
    void hold(VkCommandBuffer cmd, std::shared_ptr<const void> object, uint64_t bytes = 0);
    /// `cmd` is being recorded: frees what that proves to be over. Records nothing.
    void begin_frame(VkCommandBuffer cmd);
    /// Records the write of the frame's number, which the caller's barriers surround.
    void end_frame(const vk::Commands& commands);
    /// For whoever has a fence: nothing that was recorded into `cmd` is pending, or will be submitted.
    void forget(VkCommandBuffer cmd) noexcept;

private:
    struct Use {
        VkCommandBuffer cmd;
        FrameNumber frame;
    };

    struct Held {
        std::shared_ptr<const void> object;
        uint64_t bytes = 0;
        std::vector<Use> uses;  ///< the latest in each command buffer; the newest is last
    };

    /// A command buffer with frames that are not known to be over.
    struct Lent {
        VkCommandBuffer cmd;
        uint32_t word = 0;
        FrameNumber latest = 0;
    };

    [[nodiscard]] bool is_given_up(FrameNumber frame) const;
    /// Reads the words of the newest command buffers only, since there may be thousands.
    void look_for_progress() noexcept;
    /// Ends the uses in `cmd` up to this frame, and applies the limits.
    void settle(VkCommandBuffer cmd, FrameNumber over) noexcept;

    const vk::Context& context_;
    std::optional<FrameWords> words_;
    std::vector<uint32_t> free_words_;
    std::vector<Lent> lent_;  ///< the one that was used last comes last
    std::list<Held> held_;    ///< the one that was used last comes first
    FrameNumber recorded_ = 0;
    FrameNumber run_ = 0;
};

/// Descriptor sets for the game's images, of which each frame needs its own.
class FrameSets {
public:
    static constexpr uint32_t sets_per_block = 64;

    explicit FrameSets(const vk::SetLayout& layout) : layout_(&layout) { add_block(); }

    /// Fills a set that the ledger does not hold, and has it held. Allocates only when all are held.
    [[nodiscard]] VkDescriptorSet take(Ledger& ledger, VkCommandBuffer cmd, std::span<const vk::Descriptor> contents);

private:
    void add_block();

    const vk::SetLayout* layout_;
    std::vector<vk::DescriptorSets> blocks_;
    std::vector<std::shared_ptr<const uint32_t>> tokens_;  ///< each set's number
};

}  // namespace d4r::engine
