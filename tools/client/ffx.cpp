#include "tools/client/ffx.hpp"

#include <codecvt>
#include <locale>

#include "tools/client/error.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::client {
namespace {

void on_message(uint32_t /*kind*/, const wchar_t* text) {
    hear(std::wstring_convert<std::codecvt_utf8_utf16<wchar_t>>().to_bytes(text).c_str());
}

const ffx::Format* find_format(const Format& format) {
    const ffx::Format* found = std::ranges::find(ffx::formats, format.vulkan, &ffx::Format::vulkan);
    return found == std::end(ffx::formats) ? nullptr : found;
}

uint32_t state_of(const TextureDesc& desc) {
    if (desc.usage.state != Usage::State::render_target)
        return desc.usage.is_writable() ? ffx::state::storage : ffx::state::compute_read;
    return desc.format.kind == Format::Kind::colour ? ffx::state::render_target : ffx::state::depth_target;
}

uint32_t flags_of(const FeatureDesc& desc) {
    namespace flag = ffx::flag;
    return (desc.hdr ? flag::hdr : 0) | (desc.motion_at_render_size ? 0 : flag::motion_at_output_size) |
           (desc.motion_jittered ? flag::motion_jittered : 0) | (desc.depth_inverted ? flag::depth_inverted : 0) |
           (desc.auto_exposure ? flag::auto_exposure : 0);
}

}  // namespace

Ffx::Ffx(const Library& library, Device& its_device) : ExtendedAbi(its_device), api(library.exports<ffx::Exports>()) {
    if (device.api() == Api::d3d11) throw Error("the FidelityFX API has no Direct3D 11");
}

void Ffx::start(VulkanLoaders loaders) {
    loaders_ = loaders;
    ffx::OldMessages messages{.message = on_message, .level = 2};
    check(static_cast<Code>(api.configure(nullptr, &messages.header)), "listen to the library");
}

std::unique_ptr<Feature> Ffx::prepare(const FeatureDesc& desc) {
    return std::make_unique<FfxFeature>(*this, desc);
}

// Direct3D 12's link is the start of Vulkan's.
ffx::VulkanLink Ffx::device_link() const {
    return {{device.api() == Api::vulkan ? ffx::type::vulkan : ffx::type::d3d12},
            static_cast<VkDevice>(device.native()),
            static_cast<VkPhysicalDevice>(device.native_gpu()),
            loaders_.device ? loaders_.device : vkGetDeviceProcAddr};
}

ffx::Resource Ffx::describe(const Texture* texture) {
    if (!texture) return {};
    const TextureDesc& desc = texture->desc();
    const ffx::Format* format = find_format(desc.format);
    return {.handle = texture->native(),
            .format = format ? format->number : 0,
            .size = {desc.size.width, desc.size.height},
            .usage = (format ? format->usage : 0) |
                     (desc.usage.is_writable() || desc.usage.is_target ? ffx::usage::storage : 0),
            .state = state_of(desc)};
}

bool Ffx::has(const Format& format) {
    return find_format(format) != nullptr;
}

FfxFeature::FfxFeature(Ffx& ffx, const FeatureDesc& desc)
    : ExtendedFeature(ffx, desc),
      creation{.flags = flags_of(desc),
               .max_render = {desc.render.width, desc.render.height},
               .max_output = {desc.output.width, desc.output.height}},
      ffx_(ffx) {}

FfxFeature::~FfxFeature() {
    ffx_.api.destroy(&context, nullptr);
}

Code FfxFeature::attempt_create(void* /*commands*/) {
    ffx::Create descriptor = creation;
    ffx::VulkanLink link = ffx_.device_link();
    Extension* const extension = wishes();
    if (extension) extension->next = creation.header.next;
    link.header.next = extension ? reinterpret_cast<ffx::Header*>(extension) : creation.header.next;
    descriptor.header.next = &link.header;
    return static_cast<Code>(ffx_.api.create(&context, &descriptor.header, nullptr));
}

void FfxFeature::bind(const FrameDesc& frame) {
    const FrameValues& values = frame.values;
    upscale = {.colour = Ffx::describe(frame.colour.texture),
               .depth = Ffx::describe(frame.depth.texture),
               .motion = Ffx::describe(frame.motion.texture),
               .exposure = Ffx::describe(frame.exposure.texture),
               .reactive = Ffx::describe(frame.mask.texture),
               .output = Ffx::describe(frame.output.texture),
               .jitter = {values.jitter[0], values.jitter[1]},
               .motion_scale = {values.motion_scale[0], values.motion_scale[1]},
               .render = {frame.render.width, frame.render.height},
               .output_size = {frame.output_size.width, frame.output_size.height},
               .sharpens = values.sharpness.has_value(),
               .sharpness = values.sharpness.value_or(0),
               .pre_exposure = values.pre_exposure.value_or(1),
               .reset = values.reset};
    ask_for_timestamps(frame);
}

Code FfxFeature::attempt_frame(void* commands) {
    upscale.commands = commands;
    return static_cast<Code>(ffx_.api.dispatch(&context, &upscale.header));
}

void FfxFeature::release() {
    check(static_cast<Code>(ffx_.api.destroy(&context, nullptr)), "destroy a context");
}

Code FfxFeature::exchange(Extension& extension) const {
    void* named = context;
    return static_cast<Code>(ffx_.api.query(&named, reinterpret_cast<ffx::Header*>(&extension)));
}

}  // namespace d4r::client
