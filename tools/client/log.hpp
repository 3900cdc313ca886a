// Where the library's log goes. Most ABIs' callbacks have no context argument, so there is one for the process.
#pragma once

#include <cstdint>
#include <string_view>

namespace d4r::client {

/// Gets every line, in place of stderr.
using LogSink = void (*)(const char* line);
void redirect_log(LogSink sink);
/// Without it, only warnings are printed.
void echo_log(bool echo);
[[nodiscard]] bool is_log_echoed();

/// For the library's callback.
void hear(const char* line);

/// Throws Error unless `code` is 0, with the last error that the library logged on this thread since the previous
/// check.
void check(int32_t code, std::string_view attempt);

}  // namespace d4r::client
