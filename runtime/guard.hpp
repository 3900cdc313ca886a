// How errors leave a library: thrown inside, and turned into the ABI's code and one log line at the export.
#pragma once

#include <new>

#include "engine/engine.hpp"

#ifdef _WIN32
#define D4R_EXPORT extern "C"  // the linker picks each DLL's exports
#else
#define D4R_EXPORT extern "C" __attribute__((visibility("default")))
#endif

/// For exports that hosts overwrite with a jump: each keeps a body of its own, with room for that at its start.
#define D4R_PATCHABLE_EXPORT D4R_EXPORT __attribute__((noipa, patchable_function_entry(16)))

namespace d4r::runtime {

/// For a code of the ABI that no engine::Fault stands for.
template <typename Code>
class Refusal : public std::runtime_error {
public:
    Refusal(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
    [[nodiscard]] Code code() const { return code_; }

private:
    Code code_;
};

/// How an ABI tells of failures.
template <typename Code>
struct Codes {
    Code (*of_fault)(engine::Fault);
    const char* (*name)(Code);
    Code no_host_memory;
    Code unknown;
    Code unsupported;  ///< for something that d4r lacks, after which a game may well carry on
};

void report_failure(const char* call, const char* reason, const char* code, bool is_unsupported) noexcept;

/// Logs the exception being handled, and gives its code.
template <typename Code>
Code report_current_exception(const Codes<Code>& codes, const char* call) noexcept {
    const auto report = [&](Code code, const char* reason) {
        report_failure(call, reason, codes.name(code), code == codes.unsupported);
        return code;
    };
    try {
        throw;
    } catch (const Refusal<Code>& refusal) {
        return report(refusal.code(), refusal.what());
    } catch (const engine::Error& error) {
        return report(codes.of_fault(error.fault()), error.what());
    } catch (const std::bad_alloc&) {
        return report(codes.no_host_memory, "out of host memory");
    } catch (const std::exception& error) {
        return report(codes.unknown, error.what());
    } catch (...) {
        return report(codes.unknown, "unknown exception");
    }
}

/// Wraps the body of everything that a host can call.
template <typename Code, typename Body>
Code guarded(const Codes<Code>& codes, Code success, const char* call, const Body& body) noexcept {
    try {
        body();
        return success;
    } catch (...) {
        return report_current_exception(codes, call);
    }
}

template <typename T>
T* required(T* argument, const char* name) {
    if (!argument) throw engine::Error(engine::Fault::null_argument, std::string(name) + " is null");
    return argument;
}

/// Clears an output argument, so that a host that ignores a failure finds no stale value there.
template <typename T>
T& cleared(T* output) {
    return *required(output, "the output argument") = T{};
}

}  // namespace d4r::runtime
