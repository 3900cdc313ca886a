#include "ngx_shim/capabilities.hpp"

#include "engine/checks.hpp"
#include "ngx_shim/failure.hpp"
#include "ngx_shim/requests.hpp"

namespace d4r::ngx {
namespace {

/// Indexed by Quality.
constexpr std::array<runtime::Ratios, 6> mode_ratios{{{2, 2}, {1.724, 2}, {1.5, 2}, {3, 3}, {1.3, 2}, {1, 1}}};

/// Any driver will do, but Unreal's plugin is known to accept this figure.
constexpr uint32_t min_driver_version = 10;
constexpr uint32_t release_build = 40;

Result optimal_settings(Parameters* argument) {
    return guarded("DLSSOptimalSettingsCallback", [&] {
        Parameters& parameters = *required(argument, "the parameter object");
        const VkExtent2D output{read_required(parameters, key::size.x), read_required(parameters, key::size.y)};
        engine::check_output_size(output);
        const uint32_t mode = read_required(parameters, key::quality);
        if (mode >= mode_ratios.size()) {
            throw Failure(Result::unsupported_parameter,
                          "PerfQualityValue " + std::to_string(mode) + " is no known mode");
        }
        const auto write = [&](key::Pair keys, VkExtent2D size) {
            parameters.set(keys.x, size.width);
            parameters.set(keys.y, size.height);
        };
        const runtime::RenderSizes sizes = render_sizes(output, static_cast<runtime::Mode>(mode), mode_ratios.at(mode));
        write(key::out_size, sizes.optimal);
        write(key::min_render_size, sizes.least);
        write(key::max_render_size, sizes.most);
        parameters.set(key::sharpness, 0.0F);
    });
}

Result statistics(Parameters* argument) {
    return guarded("DLSSGetStatsCallback", [&] {
        Parameters& parameters = *required(argument, "the parameter object");
        parameters.set(key::size_in_bytes, runtime::memory_bytes());
        parameters.set(key::opt_level, release_build);
        parameters.set(key::is_dev_branch, 0U);
    });
}

}  // namespace

void write_capabilities(Parameters& parameters) {
    parameters.set(key::available, 1);
    parameters.set(key::needs_updated_driver, 0);
    parameters.set(key::min_driver_major, min_driver_version);
    parameters.set(key::min_driver_minor, min_driver_version);
    parameters.set(key::feature_init_result, Result::success);
    parameters.set<ParameterCallback>(key::optimal_settings_callback, optimal_settings);
    parameters.set<ParameterCallback>(key::stats_callback, statistics);
    parameters.set(key::ray_reconstruction_available, 0);
    parameters.set(key::frame_generation_available, 0);
}

void require_supported(Feature feature) {
    if (feature == Feature::super_sampling) return;
    throw Failure(Result::feature_not_supported, "NGX feature " + std::to_string(static_cast<uint32_t>(feature)) +
                                                     " was asked for, and d4r offers only super resolution");
}

void write_requirement(const Discovery* discovery, Requirement* requirement) {
    cleared(requirement).unsupported = unsupported::not_implemented;
    require_supported(required(discovery, "the discovery info")->feature);
    requirement->unsupported = 0;
}

}  // namespace d4r::ngx
