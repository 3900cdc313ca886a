#include "tools/client/xess.hpp"

#include <cmath>
#include <utility>

#include "tools/client/error.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_texture.hpp"

namespace d4r::client {
namespace {

using xess::Result;

/// The setting that a player would have picked to get these sizes.
xess::Quality nearest_quality(Size render, Size output) {
    constexpr std::array ratios{3.0, 2.3, 2.0, 1.7, 1.5, 1.3, 1.0};
    const double ratio = static_cast<double>(output.width) / render.width;
    const auto* nearest = std::ranges::min_element(ratios, {}, [&](double one) { return std::abs(one - ratio); });
    return static_cast<xess::Quality>(static_cast<int>(xess::Quality::ultra_performance) + (nearest - ratios.begin()));
}

/// As OptiScaler does, it announces an exposure texture and a mask that may never come.
uint32_t flags_of(const FeatureDesc& desc) {
    namespace flag = xess::flag;
    return flag::exposure_texture | flag::mask | (desc.hdr ? 0 : flag::ldr) |
           (desc.motion_at_render_size ? 0 : flag::motion_at_output_size) |
           (desc.motion_jittered ? flag::motion_jittered : 0) | (desc.depth_inverted ? flag::depth_inverted : 0) |
           (desc.auto_exposure ? flag::auto_exposure : 0);
}

xess::View view_of(const Texture& texture) {
    const auto& vulkan = dynamic_cast<const VulkanTexture&>(texture);
    const TextureDesc& desc = texture.desc();
    return {
        vulkan.view(), vulkan.image(), vulkan.view_range(), desc.format.vulkan, {desc.size.width, desc.size.height}};
}

template <typename Describe>
auto parameters_of(const FrameDesc& frame, const Describe& describe) {
    using Image = decltype(describe(std::declval<const Texture&>()));
    const auto image = [&](const Region& region) { return region.texture ? describe(*region.texture) : Image{}; };
    const auto base = [](const Region& region) {
        return VkOffset2D{static_cast<int32_t>(region.origin[0]), static_cast<int32_t>(region.origin[1])};
    };
    return xess::Execute<Image>{image(frame.colour),
                                image(frame.motion),
                                image(frame.depth),
                                image(frame.exposure),
                                image(frame.mask),
                                image(frame.output),
                                {.jitter = frame.values.jitter,
                                 .exposure = frame.values.fixed_exposure.value_or(0),
                                 .reset = frame.values.reset,
                                 .render = {frame.render.width, frame.render.height},
                                 .colour_base = base(frame.colour),
                                 .motion_base = base(frame.motion),
                                 .depth_base = base(frame.depth),
                                 .mask_base = base(frame.mask),
                                 .output_base = base(frame.output)}};
}

}  // namespace

Xess::Xess(const Library& library, Device& its_device)
    : ExtendedAbi(its_device), api(library.exports<xess::Exports>()) {
    const std::array<bool, 3> serves{api.VKExecute != nullptr, api.D3D11Execute != nullptr,
                                     api.D3D12Execute != nullptr};
    if (!serves.at(static_cast<size_t>(device.api())))
        throw Error("this XeSS library does not serve " + std::string(name(device.api())));
}

std::unique_ptr<Feature> Xess::prepare(const FeatureDesc& desc) {
    return std::make_unique<XessFeature>(*this, desc);
}

Result Xess::create_context(xess::Handle& context) const {
    const auto* vulkan = dynamic_cast<const VulkanDevice*>(&device);
    const Result result = vulkan ? api.VKCreateContext(vulkan->instance(), vulkan->gpu(), vulkan->handle(), &context)
                                 : (device.api() == Api::d3d11 ? api.D3D11CreateContext : api.D3D12CreateContext)(
                                       device.native(), &context);
    if (result != Result::success) return result;
    return api.SetLoggingCallback(context, is_log_echoed() ? 0 : 1, [](const char* line, int32_t) { hear(line); });
}

Result Xess::initialise(xess::Handle context, const xess::Init& init) const {
    if (device.api() == Api::d3d11) return api.D3D11Init(context, &init);
    const xess::WideInit wide{init};
    return (device.api() == Api::vulkan ? api.VKInit : api.D3D12Init)(context, &wide);
}

XessFeature::XessFeature(Xess& xess, const FeatureDesc& desc)
    : ExtendedFeature(xess, desc),
      init{{desc.output.width, desc.output.height}, nearest_quality(desc.render, desc.output), flags_of(desc)},
      xess_(xess) {}

XessFeature::~XessFeature() {
    xess_.api.DestroyContext(context);
}

Code XessFeature::attempt_create(void* /*commands*/) {
    if (!context) {
        if (const Result result = xess_.create_context(context); result != Result::success)
            return static_cast<Code>(result);
        if (Extension* extension = wishes()) check(exchange(*extension), "tell the library what to run");
        std::ignore = xess_.api.SetMaxResponsiveMaskValue(context, 1);
    }
    return static_cast<Code>(xess_.initialise(context, init));
}

// A value that is refused leaves the one before it.
void XessFeature::bind(const FrameDesc& frame) {
    frame_ = frame;
    const FrameValues& values = frame.values;
    std::ignore = xess_.api.SetVelocityScale(context, values.motion_scale[0], values.motion_scale[1]);
    if (values.exposure_scale) std::ignore = xess_.api.SetExposureMultiplier(context, *values.exposure_scale);
    ask_for_timestamps(frame);
}

Code XessFeature::attempt_frame(void* commands) {
    if (xess_.device.api() == Api::vulkan) {
        const xess::Execute<xess::View> views = parameters_of(frame_, view_of);
        return static_cast<Code>(xess_.api.VKExecute(context, static_cast<VkCommandBuffer>(commands), &views));
    }
    const xess::Execute<void*> resources =
        parameters_of(frame_, [](const Texture& texture) { return texture.native(); });
    return static_cast<Code>(xess_.device.api() == Api::d3d11 ? xess_.api.D3D11Execute(context, &resources)
                                                              : xess_.api.D3D12Execute(context, commands, &resources));
}

void XessFeature::release() {
    check(static_cast<Code>(xess_.api.DestroyContext(std::exchange(context, nullptr))), "destroy a context");
}

Code XessFeature::exchange(Extension& extension) const {
    return static_cast<Code>(xess_.api.D4RExchange(context, &extension));
}

}  // namespace d4r::client
