#include "tools/client/log.hpp"

#include <fmt/format.h>

#include <atomic>
#include <string>
#include <utility>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

std::atomic<LogSink> other_sink = nullptr;
std::atomic<bool> is_echoed = false;
thread_local std::string last_error;

}  // namespace

void redirect_log(LogSink sink) {
    other_sink = sink;
}

void echo_log(bool echo) {
    is_echoed = echo;
}

bool is_log_echoed() {
    return is_echoed;
}

// d4r logs a failure as "d4r error: CreateFeature: the reason (InvalidParameter)".
void hear(const char* line) {
    constexpr std::string_view error_mark = "d4r error: ";
    const std::string_view text = line;
    if (text.starts_with(error_mark)) {
        const size_t call_end = text.find(": ", error_mark.size());
        last_error = text.substr(call_end == std::string_view::npos ? error_mark.size() : call_end + 2);
    }
    if (const LogSink sink = other_sink) return sink(line);
    if (is_echoed || text.starts_with("d4r warning: ")) std::fprintf(stderr, "%s\n", line);
}

void check(int32_t code, std::string_view attempt) {
    const std::string reason = std::exchange(last_error, {});
    if (code == 0) return;
    throw Error(fmt::format("cannot {}: {}", attempt,
                            reason.empty() ? fmt::format("error {:#x}", static_cast<uint32_t>(code)) : reason));
}

}  // namespace d4r::client
