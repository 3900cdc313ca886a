#include "ngx_shim/failure.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <new>

#include "engine/engine.hpp"
#include "runtime/log.hpp"
#include "runtime/status.hpp"

namespace d4r::ngx {
namespace {

using runtime::Verbosity;

std::atomic<LogCallback> host_log = nullptr;

Result result_of(engine::Fault fault) {
    switch (fault) {
    case engine::Fault::invalid_argument: return Result::invalid_parameter;
    case engine::Fault::unsupported_device: return Result::feature_not_supported;
    case engine::Fault::unsupported_input_format: return Result::unsupported_input_format;
    case engine::Fault::unsupported_output_format: return Result::unsupported_format;
    case engine::Fault::unwritable_output: return Result::rw_flag_missing;
    case engine::Fault::unavailable_backend: return Result::unsupported_parameter;
    case engine::Fault::unknown_device: return Result::not_initialized;
    case engine::Fault::unknown_feature: return Result::feature_not_found;
    case engine::Fault::bad_model: return Result::unable_to_initialize_feature;
    case engine::Fault::out_of_memory: return Result::out_of_gpu_memory;
    case engine::Fault::device_lost:
    case engine::Fault::platform: break;
    }
    return Result::platform_error;
}

Result report(const char* call, Result result, const char* reason) {
    std::array<char, 1024> line{};  // not a string: the reason may be that memory ran out
    std::snprintf(line.data(), line.size(), "%s: %s (%s)", call, reason, name(result).data());  // NOLINT(*-data-usage)
    runtime::status::error(line.data(), result == Result::feature_not_supported);
    runtime::log::error(line.data());
    deliver_log();
    return result;
}

}  // namespace

void set_log_callback(const CommonInfo& info) noexcept {
    const bool is_on = info.log && info.log_level > LogLevel::off;
    const Verbosity level = info.log_level == LogLevel::on ? Verbosity::info : Verbosity::debug;
    host_log = is_on ? info.log : nullptr;
    runtime::log::set_host({is_on ? level : Verbosity::off, info.log && info.log_exclusive});
}

void deliver_log() noexcept try {
    for (const auto& [level, text] : runtime::log::take_lines()) {
        const LogCallback host = host_log;
        if (host)
            host(text.c_str(), level == Verbosity::debug ? LogLevel::verbose : LogLevel::on, Feature::super_sampling);
    }
} catch (...) {  // NOLINT(bugprone-empty-catch): the host's own, and there is nowhere left to report it
}

Result report_current_exception(const char* call) noexcept {
    try {
        throw;
    } catch (const Failure& failure) {
        return report(call, failure.result(), failure.what());
    } catch (const engine::Error& error) {
        return report(call, result_of(error.fault()), error.what());
    } catch (const std::bad_alloc&) {
        return report(call, Result::platform_error, "out of host memory");
    } catch (const std::exception& error) {
        return report(call, Result::fail, error.what());
    } catch (...) {
        return report(call, Result::fail, "unknown exception");
    }
}

}  // namespace d4r::ngx
