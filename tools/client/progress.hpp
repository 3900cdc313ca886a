#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace d4r::client {

/// On stderr, a bar that rewrites its line on a terminal, and prints a line every few seconds into a file or pipe.
/// Quick work shows nothing.
class Progress {
public:
    Progress(std::string activity, size_t total);
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void advance();

private:
    using Clock = std::chrono::steady_clock;

    std::string activity_;
    size_t total_;
    size_t done_ = 0;
    bool terminal_;
    int shown_width_ = 0;
    Clock::time_point started_ = Clock::now();
    Clock::time_point last_shown_ = started_;
};

}  // namespace d4r::client
