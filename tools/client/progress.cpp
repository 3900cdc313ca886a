#include "tools/client/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace d4r::client {

Progress::Progress(std::string activity, size_t total)
    : activity_(std::move(activity)), total_(total), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (shown_width_ != 0) std::fprintf(stderr, "\r%*s\r", shown_width_, "");
}

void Progress::advance() {
    using namespace std::chrono_literals;
    ++done_;
    const Clock::time_point now = Clock::now();
    if (now - last_shown_ < (terminal_ ? 200ms : 5000ms)) return;
    last_shown_ = now;

    const double seconds_each = std::chrono::duration<double>(now - started_).count() / static_cast<double>(done_);
    const std::string line = fmt::format("{} {} of {}, {:.0f} s left", activity_, done_, total_,
                                         seconds_each * static_cast<double>(total_ - done_));
    if (terminal_) {
        constexpr size_t width = 20;
        const std::string bar = fmt::format("[{:{}}] {}", std::string(width * done_ / total_, '#'), width, line);
        shown_width_ = std::max(shown_width_, static_cast<int>(bar.size()));
        fmt::print(stderr, "\r{:{}}", bar, shown_width_);
    } else {
        fmt::print(stderr, "{}\n", line);
    }
}

}  // namespace d4r::client
