// One capture, from its first call until its file is closed.
#pragma once

#include <deque>

#include "runtime/capture/readback.hpp"
#include "runtime/capture/writer.hpp"
#include "runtime/settings/settings.hpp"

namespace d4r::runtime::capture {

/// A frame that is about to be recorded.
struct Evaluation {
    engine::Device& engine;
    engine::Upscaler& upscaler;
    const engine::UpscalerDesc& desc;
    VkCommandBuffer commands;
    const engine::Frame& frame;
};

/// Keeps calls in order: each goes to the file once the GPU has run the frames before it.
class Session {
public:
    /// `now` counts the device's evaluations, and outlives this.
    Session(CaptureSettings settings, const engine::BorrowedDevice& device, const uint64_t& now);

    /// Whether it takes more calls.
    [[nodiscard]] bool is_open() const { return !end_reason_; }
    [[nodiscard]] const std::filesystem::path& folder() const { return settings_.folder; }

    void add(Call call);
    /// Evaluates a frame, with copies of its images. Throws only what the upscaler would have thrown.
    void record(Call call, const Evaluation& evaluation);
    /// Only the first reason counts.
    void close(const char* reason, bool is_problem) noexcept;

    /// Passes on what the GPU has finished. With `gpu_is_done`, passes on everything and waits for the disk.
    void advance(bool gpu_is_done) noexcept;
    /// Once, when the file is complete.
    [[nodiscard]] std::optional<Writer::Outcome> take_outcome();
    [[nodiscard]] bool is_over() const { return is_reported_; }

private:
    struct Entry {
        Call call;
        std::shared_ptr<const Readback::Loan> lent;  ///< null unless it is a frame that was recorded
        uint64_t time = 0;
    };

    void count(Kind kind);
    [[nodiscard]] bool is_thrown_away(const Entry& entry) const;
    void pass_on(bool gpu_is_done);
    void drop_pending() noexcept;

    CaptureSettings settings_;
    engine::BorrowedDevice device_;
    const uint64_t& now_;
    std::optional<Readback> readback_;
    std::optional<Writer> writer_;  ///< made for the first feature: many games add a device and never use it
    std::deque<Entry> pending_;
    uint32_t frames_ = 0;
    uint32_t calls_since_frame_ = 0;
    bool has_features_ = false;
    std::optional<std::array<char, 256>> end_reason_;  ///< not a string: the reason may be that memory ran out
    bool ended_early_ = false;
    bool is_written_ = false;  ///< the writer has been given all that it will get
    bool is_reported_ = false;
};

}  // namespace d4r::runtime::capture
