#include "ngx_shim/log.hpp"

#ifdef _WIN32
#define SPDLOG_WCHAR_FILENAMES
#endif
#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "ngx_shim/immortal.hpp"
#include "ngx_shim/location.hpp"
#include "runtime/status.hpp"

namespace d4r::ngx::log {
namespace {

using Level = spdlog::level::level_enum;

constexpr size_t max_file_bytes = 1 << 20;
/// A fault whose message holds a changing number would otherwise still write a line on every frame.
constexpr size_t max_lines_per_level = 200;

/// `d4r install` leaves a log beside the library, where `d4r doctor` finds it whatever the Wine prefix or sandbox.
std::filesystem::path installed_log() {
    const std::filesystem::path file = library_path().replace_filename("d4r.log");
    std::error_code ignored;
    return std::filesystem::is_regular_file(file, ignored) ? std::filesystem::absolute(file, ignored) : "";
}

Level to_level(Verbosity verbosity) {
    static_assert(static_cast<int>(Verbosity::info) == Level::info && static_cast<int>(Verbosity::off) == Level::off);
    return static_cast<Level>(verbosity);
}

class LogFile {
public:
    void set_verbosity(Verbosity verbosity) { level_ = to_level(verbosity); }

    void write(Level level, std::string_view message) {
        if (level < level_) return;
        if (!std::exchange(tried_, true)) open();
        if (logger_) logger_->log(level, message);
    }

    [[nodiscard]] bool is_installed() const { return !installed_.empty(); }

private:
    void open() {
        const std::filesystem::path folder = d4r::runtime::status::user_folder();
        if (!is_installed() && folder.empty()) return;
        const std::filesystem::path file = is_installed() ? installed_ : folder / "d4r.log";
        try {
            logger_ = std::make_unique<spdlog::logger>(
                "d4r", std::make_shared<spdlog::sinks::rotating_file_sink_st>(file.native(), max_file_bytes, 1));
        } catch (const spdlog::spdlog_ex&) {
            return;  // A read-only home must not cost the player the upscaler.
        }
        logger_->set_pattern("%Y-%m-%d %T [%P] %l: %v");
        logger_->set_level(Level::trace);
        logger_->flush_on(Level::trace);  // the log matters most after a crash
    }

    std::filesystem::path installed_ = installed_log();
    Level level_ = to_level(initial_verbosity());
    bool tried_ = false;
    std::unique_ptr<spdlog::logger> logger_;
};

struct State {
    std::mutex mutex;
    LogFile file;
    CommonInfo host;
    std::map<Level, std::set<std::string, std::less<>>> written;
};

struct Line {
    Level level;
    std::string text;
};

/// Guarded by the State's mutex.
using Undelivered = std::vector<Line>;
std::atomic<bool> has_undelivered = false;

LogLevel host_level(Level level) {
    return level == Level::debug ? LogLevel::verbose : LogLevel::on;
}

/// Writes the file, and gives the line that the host should get, if any. The caller holds the mutex.
std::optional<Line> note(State& state, Level level, std::string_view message) {
    if (level >= Level::warn) d4r::runtime::status::error(message);
    auto& written = state.written[level];
    if (written.size() > max_lines_per_level || written.contains(message)) return std::nullopt;
    written.emplace(message);
    if (written.size() > max_lines_per_level) message = "too many lines of this level; the rest are left out";

    const CommonInfo& host = state.host;
    if (!host.log || !host.log_exclusive || state.file.is_installed()) state.file.write(level, message);
    if (!host.log || host.log_level < host_level(level)) return std::nullopt;
    return Line{level, fmt::format("d4r {}: {}", spdlog::level::to_string_view(level), message)};
}

void write_later(Level level, std::string_view message) noexcept try {
    auto& state = immortal<State>();
    const std::scoped_lock lock(state.mutex);
    if (std::optional<Line> line = note(state, level, message)) {
        immortal<Undelivered>().push_back(std::move(*line));
        has_undelivered = true;
    }
} catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report it
}

void write(Level level, std::string_view message) noexcept try {
    deliver();
    auto& state = immortal<State>();
    std::unique_lock lock(state.mutex);
    const std::optional<Line> line = note(state, level, message);
    const LogCallback host = state.host.log;
    lock.unlock();
    if (line) host(line->text.c_str(), host_level(level), Feature::super_sampling);
} catch (...) {  // NOLINT(bugprone-empty-catch): as above
}

/// A game may load us and never call. That is worth knowing, but not worth creating a log for.
bool announce_load() noexcept try {
    if (installed_log().empty()) return false;
    const std::u8string game = executable_path().u8string();
    write(Level::info, "loaded by " + std::string(game.begin(), game.end()));
    d4r::runtime::status::loaded(installed_log().parent_path(), std::string(game.begin(), game.end()));
    return true;
} catch (...) {
    return false;
}

[[maybe_unused]] const bool announced = announce_load();

}  // namespace

void attach_host(const CommonInfo* info) noexcept try {
    auto& state = immortal<State>();
    const std::scoped_lock lock(state.mutex);
    state.written.clear();
    if (info) state.host = *info;
} catch (...) {  // NOLINT(bugprone-empty-catch): as above
}

void detach_host() noexcept {
    const CommonInfo nobody;
    attach_host(&nobody);
}

void set_verbosity(Verbosity verbosity) noexcept try {
    auto& state = immortal<State>();
    const std::scoped_lock lock(state.mutex);
    state.file.set_verbosity(verbosity);
} catch (...) {  // NOLINT(bugprone-empty-catch): as above
}

void deliver() noexcept try {
    if (!has_undelivered) return;
    auto& state = immortal<State>();
    std::unique_lock lock(state.mutex);
    has_undelivered = false;
    const Undelivered lines = std::exchange(immortal<Undelivered>(), {});
    const LogCallback host = state.host.log;
    lock.unlock();
    if (!host) return;
    for (const Line& line : lines) host(line.text.c_str(), host_level(line.level), Feature::super_sampling);
} catch (...) {  // NOLINT(bugprone-empty-catch): as above
}

void warning_later(std::string_view message) noexcept {
    write_later(Level::warn, message);
}

void info_later(std::string_view message) noexcept {
    write_later(Level::info, message);
}

void error(std::string_view message) noexcept {
    write(Level::err, message);
}

void warning(std::string_view message) noexcept {
    write(Level::warn, message);
}

void info(std::string_view message) noexcept {
    write(Level::info, message);
}

void debug(std::string_view message) noexcept {
    write(Level::debug, message);
}

}  // namespace d4r::ngx::log
