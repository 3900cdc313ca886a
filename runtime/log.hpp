// The library's log: a file, and the lines that wait for the host. Any thread may call it under any lock; none throws.
#pragma once

#include <string_view>

#include "runtime/settings/settings.hpp"

namespace d4r::runtime::log {

/// What the host wants of the log.
struct Host {
    Verbosity level = Verbosity::off;
    bool is_only_log = false;  ///< then no file is written, unless the library is installed in a game
};

struct Line {
    Verbosity level;
    std::string text;
};

/// Starts a stretch of the log, in which a line is written only once.
void restart() noexcept;
/// The same for warnings and errors alone.
void restart_complaints() noexcept;
void set_host(Host host) noexcept;
[[nodiscard]] std::vector<Line> take_lines() noexcept;

/// Gives `listener` each line for the host since the last call. The host may call us back, so a shim holds no lock.
template <typename Listener>
void deliver(const Listener& listener) noexcept try {
    for (const Line& line : take_lines()) listener(line);
} catch (...) {  // NOLINT(bugprone-empty-catch): the host's own, and there is nowhere left to report it
}

void set_verbosity(Verbosity verbosity) noexcept;

// Lines that differ only in their numbers stop after 200. That keeps back no line of another kind.
void error(std::string_view message) noexcept;
void warning(std::string_view message) noexcept;
void info(std::string_view message) noexcept;
void debug(std::string_view message) noexcept;
/// For what the player has asked for, such as a capture: neither a repeat nor the limit keeps it back.
void always(Verbosity level, std::string_view message) noexcept;

}  // namespace d4r::runtime::log
