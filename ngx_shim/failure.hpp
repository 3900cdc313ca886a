// The runtime's errors and log, in NGX's terms.
#pragma once

#include "ngx/types.hpp"
#include "runtime/guard.hpp"

namespace d4r::ngx {

using Failure = runtime::Refusal<Result>;
using runtime::cleared;
using runtime::required;

extern const runtime::Codes<Result> codes;

/// The host's callback gets the log from now on. It may be unloaded once it has been replaced.
void set_log_callback(const CommonInfo& info) noexcept;
/// Calls that callback, which may call us back: hold no lock.
void deliver_log() noexcept;

template <typename Body>
Result guarded(const char* call, const Body& body) noexcept {
    const Result result = runtime::guarded(codes, Result::success, call, body);
    deliver_log();
    return result;
}

}  // namespace d4r::ngx
