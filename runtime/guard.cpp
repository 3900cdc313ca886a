#include "runtime/guard.hpp"

#include <cstdio>

#include "runtime/log.hpp"
#include "runtime/status.hpp"

namespace d4r::runtime {

void report_failure(const char* call, const char* reason, const char* code, bool is_unsupported) noexcept {
    std::array<char, 1024> line{};  // not a string: the reason may be that memory ran out
    std::snprintf(line.data(), line.size(), "%s: %s (%s)", call, reason, code);
    status::error(line.data(), is_unsupported);
    log::error(line.data());
}

}  // namespace d4r::runtime
