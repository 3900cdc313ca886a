#include "engine/ledger.hpp"

#include <numeric>

namespace d4r::engine {
namespace {

/// Each frame may come in a command buffer of its own.
constexpr uint32_t word_count = Ledger::max_frames_recorded + 2;
/// More than any game has in flight.
constexpr size_t watched_buffers = 32;

}  // namespace

FrameWords::FrameWords(const vk::Context& context, uint32_t count)
    : buffer_(count == 1 ? vk::Buffer::small_host(context, sizeof(FrameNumber))
                         : vk::Buffer(context, count * sizeof(FrameNumber), vk::Location::host)) {
    std::ranges::fill(buffer_.bytes(), std::byte{0});
}

FrameNumber FrameWords::read(uint32_t word) const {
    return reinterpret_cast<const volatile FrameNumber*>(buffer_.bytes().data())[word];
}

void FrameWords::record_write(const vk::Commands& commands, uint32_t word, FrameNumber frame) const {
    commands.api().vkCmdFillBuffer(commands.handle(), buffer_.handle(), word * sizeof frame, sizeof frame, frame);
}

Ledger::Ledger(const vk::Context& context) : context_(context), free_words_(word_count) {
    std::iota(free_words_.rbegin(), free_words_.rend(), 0);
}

void Ledger::prepare() {
    if (!words_) words_.emplace(context_, word_count);
}

void Ledger::hold(VkCommandBuffer cmd, std::shared_ptr<const void> object, uint64_t bytes) {
    const Use use{cmd, next_frame()};
    const auto known = std::ranges::find(held_, object, &Held::object);
    if (known == held_.end()) {
        held_.push_front({std::move(object), bytes, {use}});
        return;
    }
    std::erase_if(known->uses, [&](const Use& earlier) { return earlier.cmd == cmd; });
    known->uses.push_back(use);
    known->bytes = bytes;
    held_.splice(held_.begin(), held_, known);
}

void Ledger::begin_frame(VkCommandBuffer cmd) {
    look_for_progress();
    const auto known = std::ranges::find(lent_, cmd, &Lent::cmd);
    // A word that served another buffer before holds a number that is older than any use in this one.
    settle(cmd, known == lent_.end() ? 0 : words_->read(known->word));

    auto lent = std::ranges::find(lent_, cmd, &Lent::cmd);
    if (lent == lent_.end()) {
        lent = lent_.insert(lent, {cmd, free_words_.at(free_words_.size() - 1)});
        free_words_.pop_back();
    }
    lent->latest = next_frame();
    std::rotate(lent, lent + 1, lent_.end());
}

void Ledger::end_frame(const vk::Commands& commands) {
    recorded_ = next_frame();
    words_->record_write(commands, lent_.back().word, recorded_);
}

void Ledger::forget(VkCommandBuffer cmd) noexcept {
    look_for_progress();
    settle(cmd, next_frame());
}

void Ledger::look_for_progress() noexcept {
    for (const Lent& lent : std::span(lent_).last(std::min(lent_.size(), watched_buffers))) {
        if (const FrameNumber frame = words_->read(lent.word); frame != 0 && is_later(frame, run_)) run_ = frame;
    }
}

bool Ledger::is_given_up(FrameNumber frame) const {
    return is_later(run_, frame + max_frames_run) || is_later(recorded_, frame + max_frames_recorded - 1);
}

void Ledger::settle(VkCommandBuffer cmd, FrameNumber over) noexcept {
    const auto has_ended = [&](VkCommandBuffer in, FrameNumber frame) {
        return (in == cmd && over != 0 && !is_later(frame, over)) || is_given_up(frame);
    };
    std::erase_if(lent_, [&](const Lent& lent) {
        if (!has_ended(lent.cmd, lent.latest)) return false;
        free_words_.push_back(lent.word);  // it has had room for all
        return true;
    });

    uint64_t orphaned = 0;
    for (auto held = held_.begin(); held != held_.end();) {
        std::erase_if(held->uses, [&](const Use& use) { return has_ended(use.cmd, use.frame); });
        bool is_kept = !held->uses.empty();
        if (is_kept && held->bytes != 0 && held->object.use_count() == 1) {
            orphaned += std::max(held->bytes, least_bytes);
            const auto is_past = [&](Limit limit, FrameNumber now) {
                return orphaned > limit.bytes && is_later(now, held->uses.back().frame + limit.frames - 1);
            };
            is_kept = !is_past(soft_limit, run_) && !is_past(hard_limit, recorded_);
        }
        held = is_kept ? std::next(held) : held_.erase(held);
    }
}

void FrameSets::add_block() {
    blocks_.emplace_back(*layout_, sets_per_block);
    while (tokens_.size() < blocks_.size() * sets_per_block) {
        tokens_.push_back(std::make_shared<const uint32_t>(tokens_.size()));
    }
}

VkDescriptorSet FrameSets::take(Ledger& ledger, VkCommandBuffer cmd, std::span<const vk::Descriptor> contents) {
    const size_t set =
        std::ranges::find(tokens_, 1, [](const auto& token) { return token.use_count(); }) - tokens_.begin();
    if (set == tokens_.size()) add_block();
    ledger.hold(cmd, tokens_[set]);
    const vk::DescriptorSets& block = blocks_[set / sets_per_block];
    block.write(set % sets_per_block, contents);
    return block[set % sets_per_block];
}

}  // namespace d4r::engine
