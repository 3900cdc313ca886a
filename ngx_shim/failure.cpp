#include "ngx_shim/failure.hpp"

#include <atomic>

#include "runtime/log.hpp"

namespace d4r::ngx {
namespace {

using runtime::Verbosity;

std::atomic<LogCallback> host_log = nullptr;

Result result_of(engine::Fault fault) {
    switch (fault) {
    case engine::Fault::null_argument:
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

}  // namespace

// NOLINTNEXTLINE(*-data-usage): the names are literals
constexpr runtime::Codes<Result> codes{result_of, [](Result result) { return name(result).data(); },
                                       Result::platform_error, Result::fail, Result::feature_not_supported};

void set_log_callback(const CommonInfo& info) noexcept {
    const bool is_on = info.log && info.log_level > LogLevel::off;
    const Verbosity level = info.log_level == LogLevel::on ? Verbosity::info : Verbosity::debug;
    host_log = is_on ? info.log : nullptr;
    runtime::log::set_host({is_on ? level : Verbosity::off, info.log && info.log_exclusive});
}

void deliver_log() noexcept {
    runtime::log::deliver([](const runtime::log::Line& line) {
        const LogLevel level = line.level == Verbosity::debug ? LogLevel::verbose : LogLevel::on;
        if (const LogCallback host = host_log) host(line.text.c_str(), level, Feature::super_sampling);
    });
}

}  // namespace d4r::ngx
