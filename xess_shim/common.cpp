// The exports that are the same on every graphics API.
#include <cmath>

#include "runtime/log.hpp"
#include "xess_shim/context.hpp"
#include "xess_shim/ratios.hpp"

namespace d4r::xess {
namespace {

float finite(float value) {
    if (!std::isfinite(value)) throw Failure(Result::invalid_argument, "the value is not finite");
    return value;
}

runtime::RenderSizes sizes_for(const Context& context, const VkExtent2D* output, Quality quality) {
    return render_sizes(*required(output, "the output size"), quality, context.has_legacy_ratios);
}

void tell(const std::array<float, 2>& scale, float* x, float* y) {
    cleared(x) = scale[0];
    cleared(y) = scale[1];
}

}  // namespace

D4R_XESS_COMMON(D4R_XESS_DECLARE)

// From 2.0.1, OptiScaler passes masks of any value.
Result xessGetVersion(Version* version) {
    return serve("xessGetVersion", [&] { cleared(version) = {2, 0, 2}; });
}

Result xessGetIntelXeFXVersion(Handle handle, Version* version) {
    return serve("xessGetIntelXeFXVersion", handle, [&](Context&) { cleared(version); });
}

// d4r needs no heaps, but hosts make them of these sizes, and some crash on 0.
Result xessGetProperties(Handle handle, const VkExtent2D* output, Properties* properties) {
    return serve("xessGetProperties", handle, [&](Context&) {
        required(output, "the output size");
        cleared(properties) = {1, 65536, 65536};
    });
}

Result xessGetInputResolution(Handle handle, const VkExtent2D* output, Quality quality, VkExtent2D* input) {
    return serve("xessGetInputResolution", handle,
                 [&](Context& context) { cleared(input) = sizes_for(context, output, quality).optimal; });
}

Result xessGetOptimalInputResolution(Handle handle, const VkExtent2D* output, Quality quality, VkExtent2D* optimal,
                                     VkExtent2D* least, VkExtent2D* most) {
    return serve("xessGetOptimalInputResolution", handle, [&](Context& context) {
        const runtime::RenderSizes sizes = sizes_for(context, output, quality);
        cleared(optimal) = sizes.optimal;
        if (least) *least = sizes.least;
        if (most) *most = sizes.most;
    });
}

Result xessSetJitterScale(Handle handle, float x, float y) {
    return serve("xessSetJitterScale", handle,
                 [&](Context& context) { context.jitter_scale = {finite(x), finite(y)}; });
}

Result xessGetJitterScale(Handle handle, float* x, float* y) {
    return serve("xessGetJitterScale", handle, [&](Context& context) { tell(context.jitter_scale, x, y); });
}

Result xessSetVelocityScale(Handle handle, float x, float y) {
    return serve("xessSetVelocityScale", handle,
                 [&](Context& context) { context.motion_scale = {finite(x), finite(y)}; });
}

Result xessGetVelocityScale(Handle handle, float* x, float* y) {
    return serve("xessGetVelocityScale", handle, [&](Context& context) { tell(context.motion_scale, x, y); });
}

Result xessSetExposureMultiplier(Handle handle, float multiplier) {
    return serve("xessSetExposureMultiplier", handle,
                 [&](Context& context) { context.exposure_multiplier = finite(multiplier); });
}

Result xessGetExposureMultiplier(Handle handle, float* multiplier) {
    return serve("xessGetExposureMultiplier", handle,
                 [&](Context& context) { cleared(multiplier) = context.exposure_multiplier; });
}

Result xessSetMaxResponsiveMaskValue(Handle handle, float limit) {
    return serve("xessSetMaxResponsiveMaskValue", handle, [&](Context& context) {
        if (!(limit >= 0 && limit <= 1)) throw Failure(Result::invalid_argument, "the value is not from 0 to 1");
        context.mask_limit = limit;
    });
}

Result xessGetMaxResponsiveMaskValue(Handle handle, float* limit) {
    return serve("xessGetMaxResponsiveMaskValue", handle,
                 [&](Context& context) { cleared(limit) = context.mask_limit; });
}

Result xessSetLoggingCallback(Handle handle, int32_t level, LogCallback callback) {
    return serve("xessSetLoggingCallback", handle, [&](Context& context) {
        if (level < 0 || level > 3) throw Failure(Result::invalid_argument, "the level is not from 0 to 3");
        context.listener->callback = callback;
        context.listener->level = level;
        runtime::log::set_host({runtime::Verbosity::debug});
        runtime::log::restart();
    });
}

Result xessDestroyContext(Handle handle) {
    std::shared_ptr<Listener> listener;
    const Result result = runtime::guarded(codes, Result::success, "xessDestroyContext", [&] {
        if (handle) listener = Contexts::take(handle)->listener;
    });
    deliver_log(listener.get());
    return result;
}

// The player's Preset setting chooses the network.
Result xessSelectNetworkModel(Handle handle, int32_t /*model*/) {
    return serve("xessSelectNetworkModel", handle, [](Context&) {});
}

Result xessIsOptimalDriver(Handle handle) {
    return serve("xessIsOptimalDriver", handle, [](Context&) {});
}

Result xessForceLegacyScaleFactors(Handle handle, uint8_t is_forced) {
    return serve("xessForceLegacyScaleFactors", handle,
                 [&](Context& context) { context.has_legacy_ratios = is_forced != 0; });
}

// Hosts poll this, so the answer that nothing is being built is no fault to log.
Result xessGetPipelineBuildStatus(Handle handle) {
    bool has_built = false;
    const Result result =
        serve("xessGetPipelineBuildStatus", handle, [&](Context& context) { has_built = context.has_built; });
    return result != Result::success || has_built ? result : Result::wrong_order;
}

Result xessStartDump(Handle handle, const void* /*parameters*/) {
    return refuse_diagnostics("xessStartDump", handle, nullptr);
}

Result xessGetProfilingData(Handle handle, void** data) {
    return refuse_diagnostics("xessGetProfilingData", handle, data);
}

Result xessD4RExchange(Handle handle, Extension* extension) {
    return serve("xessD4RExchange", handle,
                 [&](Context& context) { context.upscaler.exchange(*required(extension, "the extension")); });
}

}  // namespace d4r::xess
