#include "runtime/capture/session.hpp"

#include <algorithm>
#include <cstdio>

#include "engine/checks.hpp"

namespace d4r::runtime::capture {
namespace {

/// A game may ask the same question all through its menus, which must not use up the capture.
constexpr uint32_t max_queries_between_frames = 64;
/// Features may be submitted in another order than they were recorded in, but not by this many evaluations.
constexpr uint64_t reordering = 8;
constexpr uint64_t abandoned_after = 1024;

}  // namespace

Session::Session(CaptureSettings settings, const engine::BorrowedDevice& device, const uint64_t& now)
    : settings_(std::move(settings)), device_(device), now_(now) {}

void Session::add(Call call) {
    if (!is_open() || (call.kind == Kind::query && calls_since_frame_ >= max_queries_between_frames)) return;
    if (pending_.size() == max_calls) throw std::runtime_error("too many of its calls are waiting for the GPU");
    count(pending_.emplace_back(Entry{.call = std::move(call), .time = now_}).call.kind);
}

void Session::count(Kind kind) {
    has_features_ |= kind == Kind::create;
    calls_since_frame_ = kind == Kind::evaluate ? 0 : calls_since_frame_ + 1;
    if (kind == Kind::evaluate && ++frames_ == std::min(settings_.frame_count, max_frames)) {
        close("it holds the frames that were asked for", false);
    }
}

void Session::record(Call call, const Evaluation& evaluation) {
    const engine::Frame& frame = evaluation.frame;
    const auto attempt = [&](const auto& step) {
        try {
            if (is_open()) step();
        } catch (const std::exception& error) {
            close(error.what(), true);
        }
    };
    attempt([&] {
        if (!readback_) readback_.emplace(device_);
    });
    if (is_open())
        engine::check_frame(readback_->context(), evaluation.desc, frame);  // a refused frame must record nothing
    std::shared_ptr<const Readback::Loan> lent;
    attempt([&] {
        const auto waiting = std::ranges::count_if(pending_, [](const Entry& entry) { return entry.lent != nullptr; });
        lent = readback_->lend(evaluation.desc, frame, waiting);
        evaluation.engine.hold(evaluation.commands, lent, lent->buffer->size());
        if (frame.views) evaluation.engine.hold(evaluation.commands, frame.views, 0);
        call.images = lent->copy.images();
        pending_.push_back({.call = std::move(call), .time = now_});
    });
    if (!is_open()) return evaluation.upscaler.evaluate(evaluation.commands, frame);

    const FrameCopy& copy = lent->copy;
    const engine::vk::Commands recording(readback_->context(), evaluation.commands);
    copy.record_inputs(recording);  // first, in case the output is one of them
    try {
        evaluation.upscaler.evaluate(evaluation.commands, frame);
    } catch (...) {
        pending_.pop_back();
        throw;
    }
    copy.record_output(recording);
    pending_.back().lent = std::move(lent);
    count(Kind::evaluate);
}

void Session::close(const char* reason, bool is_problem) noexcept {
    if (!is_open()) return;
    end_reason_.emplace();
    std::snprintf(end_reason_->data(), end_reason_->size(), "%s", reason);
    ended_early_ = is_problem;
}

bool Session::is_thrown_away(const Entry& entry) const {
    return now_ - entry.time >= abandoned_after || std::ranges::any_of(pending_, [&](const Entry& later) {
               const uint64_t margin = later.call.feature == entry.call.feature ? 0 : reordering;
               return later.time > entry.time + margin && later.lent && later.lent->copy.has_run();
           });
}

void Session::pass_on(bool gpu_is_done) {
    if (!writer_ && has_features_) writer_.emplace(settings_.folder, uint64_t{settings_.limit_mib} << 20);
    if (!writer_ || writer_->outcome()) {
        if (writer_ || !is_open()) drop_pending();
        return;
    }
    for (; !pending_.empty(); pending_.pop_front()) {
        Entry& entry = pending_.front();
        std::vector<Texels> texels;
        if (entry.lent) {
            const FrameCopy& copy = entry.lent->copy;
            // In this order, since the GPU may finish the frame and a later one between the two looks.
            const bool is_settled = gpu_is_done || is_thrown_away(entry);
            entry.call.submitted = copy.has_run();
            if (!entry.call.submitted && !is_settled) return;
            if (entry.call.submitted) texels = copy.read();
        }
        writer_->write(std::move(entry.call), std::move(texels));
    }
    if (is_open()) return;
    writer_->write({.kind = Kind::end, .notes = {{note::reason, std::string(end_reason_->data())}}}, {});
    is_written_ = true;
}

void Session::drop_pending() noexcept {
    close("", false);
    pending_.clear();
    is_written_ = true;
}

void Session::advance(bool gpu_is_done) noexcept {
    try {
        if (!is_written_) pass_on(gpu_is_done);
        if (gpu_is_done && writer_) writer_->wait();
    } catch (const std::exception& error) {
        end_reason_.reset();
        close(error.what(), true);
        drop_pending();
        if (writer_) writer_->cut_short();
    }
}

std::optional<Writer::Outcome> Session::take_outcome() {
    if (!is_written_ || is_reported_) return std::nullopt;
    std::optional<Writer::Outcome> outcome = writer_ ? writer_->outcome() : Writer::Outcome{};
    if (!outcome) return std::nullopt;
    if (outcome->problem.empty() && ended_early_) outcome->problem = end_reason_->data();
    is_reported_ = true;
    return outcome;
}

}  // namespace d4r::runtime::capture
