// Captures one device's calls when the settings ask for it. A fault ends the capture, and never reaches the game.
#pragma once

#include <atomic>
#include <list>

#include "runtime/capture/session.hpp"

namespace d4r::runtime::capture {

/// Its calls take turns under the device's lock, except is_recording().
class Recorder {
public:
    Recorder(std::string_view api, const engine::BorrowedDevice& device) : api_(api), device_(device) {}

    /// Before each call that may be recorded. Settings that differ from the last start a new capture.
    void follow(const CaptureSettings& settings) noexcept;
    /// As follow(), before an evaluation.
    void begin_frame(const CaptureSettings& settings) noexcept;
    /// Completes the file, and frees everything. The GPU has finished.
    void finish() noexcept;

    /// May still be true just after a capture's last frame.
    [[nodiscard]] bool is_recording() const { return is_recording_; }
    /// Counts the device's captures, from 1.
    [[nodiscard]] uint32_t capture_number() const { return capture_number_; }

    /// Records the Call that `make` gives, if there is a capture.
    template <typename Make>
    void add(const Make& make) noexcept {
        if (!is_recording()) return;
        try {
            sessions_.back().add(make());
        } catch (const std::exception& error) {
            sessions_.back().close(error.what(), true);
        }
    }

    /// Evaluates a frame, and records it as this call. Only while is_recording().
    void evaluate(Call call, const Evaluation& evaluation) { sessions_.back().record(std::move(call), evaluation); }

private:
    void start();
    void advance(bool gpu_is_done);

    std::string_view api_;
    engine::BorrowedDevice device_;
    CaptureSettings settings_;
    uint64_t evaluations_ = 0;
    std::optional<uint64_t> start_after_;  ///< evaluations
    std::list<Session> sessions_;          ///< only the last may be open
    uint32_t capture_number_ = 0;
    std::atomic<bool> is_recording_ = false;
};

}  // namespace d4r::runtime::capture
