#include "tools/client/sdk.hpp"

#include <utility>

#include "tools/client/error.hpp"
#include "tools/client/extended.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_texture.hpp"

namespace d4r::client {
namespace {

void check_result(d4r_result result, std::string_view attempt) {
    check(static_cast<Code>(result), attempt);
}

uint32_t flags_of(const FeatureDesc& desc) {
    return (desc.hdr ? D4R_FLAG_HDR : 0) | (desc.motion_at_render_size ? 0 : D4R_FLAG_MOTION_AT_OUTPUT_SIZE) |
           (desc.motion_jittered ? D4R_FLAG_MOTION_JITTERED : 0) | (desc.depth_inverted ? D4R_FLAG_DEPTH_INVERTED : 0) |
           (desc.auto_exposure ? D4R_FLAG_AUTO_EXPOSURE : 0) | (desc.upscale_alpha ? D4R_FLAG_UPSCALE_ALPHA : 0);
}

d4r_image image_of(const Region& region) {
    if (!region.texture) return {};
    const auto& texture = dynamic_cast<const VulkanTexture&>(*region.texture);
    const TextureDesc& desc = texture.desc();
    return {.image = texture.image(),
            .view = desc.usage.views_stencil ? VK_NULL_HANDLE : texture.view(),
            .format = desc.format.vulkan,
            .layout = texture.layout(),
            .size = {desc.size.width, desc.size.height},
            .origin = {static_cast<int32_t>(region.origin[0]), static_cast<int32_t>(region.origin[1])},
            .mip_level = texture.view_range().baseMipLevel,
            .array_layer = texture.view_range().baseArrayLayer};
}

}  // namespace

const char* Sdk::Exports::load(const std::function<void*(const char*)>& find) {
    const char* missing = nullptr;
    const auto take = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(find(name));
        if (!function) missing = name;
    };
    take(prepare_device, "d4r_prepare_device");
    take(device_create, "d4r_device_create");
    take(device_destroy, "d4r_device_destroy");
    take(memory_bytes, "d4r_memory_bytes");
    take(upscaler_create, "d4r_upscaler_create");
    take(upscaler_destroy, "d4r_upscaler_destroy");
    take(upscaler_get_status, "d4r_upscaler_get_status");
    take(upscaler_record, "d4r_upscaler_record");
    return missing;
}

Sdk::Sdk(const Library& library, Device& device)
    : api(library.exports<Exports>()), device_(dynamic_cast<const VulkanDevice*>(&device)) {
    if (!device_) throw Error("d4r's own API is for Vulkan alone");
}

void Sdk::start(VulkanLoaders loaders) {
    const d4r_device_info info{.struct_size = sizeof info,
                               .instance = device_->instance(),
                               .physical_device = device_->gpu(),
                               .device = device_->handle(),
                               .get_instance_proc_addr = loaders.instance,
                               .get_device_proc_addr = loaders.device,
                               .features = device_->enabled_features(),
                               .log = [](void*, uint32_t, const char* line) { hear(line); }};
    check_result(api.device_create(&info, &handle), "give the device to d4r");
}

void Sdk::stop() noexcept {
    api.device_destroy(std::exchange(handle, nullptr));
}

std::unique_ptr<Feature> Sdk::prepare(const FeatureDesc& desc) {
    return std::make_unique<SdkFeature>(*this, desc);
}

SdkFeature::SdkFeature(const Sdk& sdk, const FeatureDesc& desc)
    : info{.struct_size = sizeof info,
           .output_size = {desc.output.width, desc.output.height},
           .render_size = {desc.render.width, desc.render.height},
           .flags = flags_of(desc),
           .preset = plain_number(desc.preset),
           .backend = static_cast<uint32_t>(desc.backend)},
      sdk_(sdk),
      model_(desc.model) {
    if (!model_.empty()) info.model = model_.c_str();
}

SdkFeature::~SdkFeature() {
    sdk_.api.upscaler_destroy(handle);
}

Code SdkFeature::attempt_create(void* /*commands*/) {
    return sdk_.api.upscaler_create(sdk_.handle, &info, &handle);
}

void SdkFeature::bind(const FrameDesc& given) {
    const FrameValues& values = given.values;
    frame = {.struct_size = sizeof frame,
             .colour = image_of(given.colour),
             .depth = image_of(given.depth),
             .motion = image_of(given.motion),
             .exposure = image_of(given.exposure),
             .reactive = image_of(given.mask),
             .output = image_of(given.output),
             .render_size = {given.render.width, given.render.height},
             .output_size = {given.output_size.width, given.output_size.height},
             .jitter = {values.jitter[0], values.jitter[1]},
             .motion_scale = {values.motion_scale[0], values.motion_scale[1]},
             .pre_exposure = values.pre_exposure.value_or(0),
             .exposure_scale = values.exposure_scale.value_or(0),
             .fixed_exposure = values.fixed_exposure.value_or(0),
             .sharpness = values.sharpness.value_or(0),
             .reset = values.reset,
             .timestamp_pool = static_cast<VkQueryPool>(given.timestamp_pool),
             .first_timestamp = given.first_timestamp};
}

Code SdkFeature::attempt_frame(void* commands) {
    return sdk_.api.upscaler_record(handle, static_cast<VkCommandBuffer>(commands), &frame);
}

void SdkFeature::release() {
    check_result(sdk_.api.upscaler_destroy(std::exchange(handle, nullptr)), "destroy an upscaler");
}

std::vector<std::string> SdkFeature::stage_names() const {
    const d4r_upscaler_status now = status();
    return {now.stage_names, now.stage_names + now.stage_count};
}

d4r_upscaler_status SdkFeature::status() const {
    d4r_upscaler_status now{.struct_size = sizeof now};
    check_result(sdk_.api.upscaler_get_status(handle, &now), "ask the library what it runs");
    return now;
}

}  // namespace d4r::client
