// How errors leave the library: thrown inside, and turned into a result and one log line at the export.
#pragma once

#include <stdexcept>
#include <string>

#include "ngx/types.hpp"

#ifdef _WIN32
#define D4R_EXPORT extern "C"  // the linker picks each DLL's exports
#else
#define D4R_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace d4r::ngx {

class Failure : public std::runtime_error {
public:
    Failure(Result result, const std::string& message) : std::runtime_error(message), result_(result) {}
    [[nodiscard]] Result result() const { return result_; }

private:
    Result result_;
};

/// The host's callback gets the log from now on. It may be unloaded once it has been replaced.
void set_log_callback(const CommonInfo& info) noexcept;
/// Calls that callback, which may call us back: hold no lock.
void deliver_log() noexcept;

/// Logs the exception being handled, and gives its result.
Result report_current_exception(const char* call) noexcept;

/// Wraps the body of everything that a host can call.
template <typename Body>
Result guarded(const char* call, const Body& body) noexcept {
    try {
        body();
        deliver_log();
        return Result::success;
    } catch (...) {
        return report_current_exception(call);
    }
}

template <typename T>
T* required(T* argument, const char* name) {
    if (!argument) throw Failure(Result::invalid_parameter, std::string(name) + " is null");
    return argument;
}

/// Clears an output argument, so that a host that ignores a failure finds no stale value there.
template <typename T>
T& cleared(T* output) {
    return *required(output, "the output argument") = T{};
}

}  // namespace d4r::ngx
