#include "runtime/capture/recorder.hpp"

#include <fmt/format.h>

#include <tuple>

#include "runtime/location.hpp"
#include "runtime/log.hpp"
#include "runtime/settings/text.hpp"

namespace d4r::runtime::capture {
namespace {

bool is_same(const CaptureSettings& a, const CaptureSettings& b) {
    const auto members = [](const CaptureSettings& settings) {
        return std::tie(settings.folder.native(), settings.first_frame, settings.frame_count, settings.limit_mib);
    };
    return members(a) == members(b);
}

void report(const Writer::Outcome& outcome, const std::filesystem::path& folder) {
    const std::string result = fmt::format("captured {} frames in {}", outcome.frames, settings::utf8(outcome.file));
    if (outcome.problem.empty()) {
        if (!outcome.file.empty()) log::always(Verbosity::info, result);
    } else if (outcome.file.empty()) {
        log::always(Verbosity::warning,
                    fmt::format("no capture was made in {}: {}", settings::utf8(folder), outcome.problem));
    } else {
        log::always(Verbosity::warning, fmt::format("{}; the capture ended early: {}", result, outcome.problem));
    }
}

}  // namespace

void Recorder::follow(const CaptureSettings& settings) noexcept {
    try {
        if (!is_same(settings, settings_)) {
            settings_ = settings;
            if (!sessions_.empty()) sessions_.back().close("its settings changed", false);
            start_after_ = settings.folder.empty() ? std::nullopt : std::optional(evaluations_ + settings.first_frame);
        }
        advance(false);
        if (start_after_ && evaluations_ >= *start_after_) start();
    } catch (const std::exception& error) {
        if (!sessions_.empty()) sessions_.back().close(error.what(), true);
    }
    is_recording_ = !sessions_.empty() && sessions_.back().is_open();
}

void Recorder::begin_frame(const CaptureSettings& settings) noexcept {
    follow(settings);
    ++evaluations_;
}

void Recorder::start() {
    start_after_.reset();
    ++capture_number_;
    Session& session = sessions_.emplace_back(settings_, device_, evaluations_);
    const VkPhysicalDeviceProperties gpu = engine::vk::query_properties(device_).core;
    session.add({.kind = Kind::init,
                 .notes = {{note::version, D4R_VERSION},
                           {note::program, settings::utf8(executable_path().filename())},
                           {note::api, std::string(api_)},
                           {note::device, gpu.deviceName},
                           {note::driver, gpu.driverVersion}}});
    log::always(Verbosity::info, fmt::format("capture {} begins: up to {} frames, in {}", capture_number_,
                                             settings_.frame_count, settings::utf8(settings_.folder)));
}

void Recorder::advance(bool gpu_is_done) {
    for (Session& session : sessions_) {
        session.advance(gpu_is_done);
        if (const auto outcome = session.take_outcome()) report(*outcome, session.folder());
    }
    sessions_.remove_if([](const Session& session) { return session.is_over(); });
}

void Recorder::finish() noexcept {
    add([] { return Call{.notes = {{note::call, "Shut down"}}}; });
    is_recording_ = false;
    if (!sessions_.empty()) sessions_.back().close("the game shut d4r down", false);
    try {
        advance(true);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a line of the log is lost
    }
    sessions_.clear();
}

}  // namespace d4r::runtime::capture
