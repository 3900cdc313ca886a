#include "runtime/log.hpp"

#ifdef _WIN32
#define SPDLOG_WCHAR_FILENAMES
#endif
#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "runtime/immortal.hpp"
#include "runtime/location.hpp"
#include "runtime/settings/text.hpp"
#include "runtime/status.hpp"

namespace d4r::runtime::log {
namespace {

using Level = spdlog::level::level_enum;

constexpr size_t max_file_bytes = 1 << 20;
/// A fault whose message holds a changing number would otherwise still write a line on every frame.
constexpr size_t max_lines_of_a_kind = 200;
/// Past this many, the lines that were written are forgotten, and may appear again.
constexpr size_t max_known_lines = 10'000;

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

    /// The file is open only for one line, since another of our libraries may rotate it between two.
    void write(Level level, std::string_view message) {
        if (level < level_ || has_failed_) return;
        const std::filesystem::path folder = is_installed() ? installed_.parent_path() : status::user_folder();
        if (folder.empty()) return;
        try {
            spdlog::logger logger("d4r", std::make_shared<spdlog::sinks::rotating_file_sink_st>(
                                             (folder / "d4r.log").native(), max_file_bytes, 1));
            logger.set_pattern("%Y-%m-%d %T [%P] %l: %v");
            logger.set_level(Level::trace);
            logger.set_error_handler([](const std::string&) {});
            logger.log(level, message);
        } catch (const spdlog::spdlog_ex&) {
            has_failed_ = true;  // A read-only home must not cost the player the upscaler.
        }
    }

    [[nodiscard]] bool is_installed() const { return !installed_.empty(); }

private:
    std::filesystem::path installed_ = installed_log();
    Level level_ = to_level(initial_verbosity());
    bool has_failed_ = false;
};

/// The lines that have been written.
class Known {
public:
    /// What to write for a message, if anything.
    std::optional<std::string> admit(std::string_view message) {
        std::string kind(message);
        std::erase_if(kind, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '-'; });
        if (count_ == max_known_lines) *this = {};
        auto& lines = kinds_[kind];
        if (lines.size() > max_lines_of_a_kind || !lines.emplace(message).second) return std::nullopt;
        ++count_;
        const bool is_last = lines.size() > max_lines_of_a_kind;
        return std::string(message) + (is_last ? "; of lines like this, the rest are left out" : "");
    }

private:
    std::map<std::string, std::set<std::string>> kinds_;  ///< by their text without its numbers
    size_t count_ = 0;
};

struct State {
    std::mutex mutex;
    LogFile file;
    Host host;
    Known known, known_complaints;
    std::vector<Line> waiting;
};

std::atomic<bool> has_waiting = false;

template <typename Body>
void with_state(const Body& body) noexcept try {
    auto& state = immortal<State>();
    const std::scoped_lock lock(state.mutex);
    body(state);
} catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report it
}

void write(State& state, Verbosity level, std::string_view message) {
    if (level >= Verbosity::warning) status::error(message);
    if (!state.host.is_only_log || state.file.is_installed()) state.file.write(to_level(level), message);
    if (level < state.host.level) return;
    state.waiting.push_back(
        {level, fmt::format("d4r {}: {}", spdlog::level::to_string_view(to_level(level)), message)});
    has_waiting = true;
}

void write_once(Verbosity level, std::string_view message) noexcept {
    with_state([&](State& state) {
        Known& known = level >= Verbosity::warning ? state.known_complaints : state.known;
        if (const std::optional<std::string> line = known.admit(message)) write(state, level, *line);
    });
}

/// A game may load us and never call. That is worth knowing, but not worth creating a log for.
bool announce_load() noexcept try {
    status::name_library(library_path().filename());
    if (installed_log().empty()) return false;
    const std::string game = settings::utf8(executable_path());
    info("loaded by " + game);
    status::loaded(installed_log().parent_path(), game);
    return true;
} catch (...) {
    return false;
}

[[maybe_unused]] const bool announced = announce_load();

}  // namespace

void restart() noexcept {
    with_state([](State& state) { state.known = state.known_complaints = {}; });
}

void restart_complaints() noexcept {
    with_state([](State& state) { state.known_complaints = {}; });
}

void set_host(Host host) noexcept {
    with_state([&](State& state) { state.host = host; });
}

std::vector<Line> take_lines() noexcept {
    std::vector<Line> lines;
    if (has_waiting.exchange(false)) with_state([&](State& state) { lines.swap(state.waiting); });
    return lines;
}

void set_verbosity(Verbosity verbosity) noexcept {
    with_state([&](State& state) { state.file.set_verbosity(verbosity); });
}

void error(std::string_view message) noexcept {
    write_once(Verbosity::error, message);
}

void warning(std::string_view message) noexcept {
    write_once(Verbosity::warning, message);
}

void info(std::string_view message) noexcept {
    write_once(Verbosity::info, message);
}

void debug(std::string_view message) noexcept {
    write_once(Verbosity::debug, message);
}

void always(Verbosity level, std::string_view message) noexcept {
    with_state([&](State& state) { write(state, level, message); });
}

}  // namespace d4r::runtime::log
