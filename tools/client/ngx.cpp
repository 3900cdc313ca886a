#include "tools/client/ngx.hpp"

#include <cmath>
#include <utility>

#include "ngx/d3d.hpp"
#include "tools/client/error.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_device.hpp"
#include "tools/client/vulkan_texture.hpp"

namespace d4r::client {
namespace {

using ngx::Result;
namespace key = ngx::key;

Code code_of(Result result) {
    return ngx::failed(result) ? static_cast<Code>(result) : 0;
}

/// The mode that a player would have picked to get these sizes.
ngx::Quality nearest_quality(Size render, Size output) {
    struct Mode {
        ngx::Quality quality;
        double ratio;
    };
    constexpr std::array<Mode, 5> modes{{{ngx::Quality::dlaa, 1},
                                         {ngx::Quality::quality, 1.5},
                                         {ngx::Quality::balanced, 1.724},
                                         {ngx::Quality::performance, 2},
                                         {ngx::Quality::ultra_performance, 3}}};
    const double ratio = static_cast<double>(output.width) / render.width;
    return std::ranges::min(modes, {}, [&](const Mode& mode) { return std::abs(mode.ratio - ratio); }).quality;
}

int32_t create_flags(const FeatureDesc& desc) {
    namespace flag = ngx::create_flag;
    return static_cast<int32_t>(
        (desc.hdr ? flag::hdr : 0) | (desc.motion_at_render_size ? flag::motion_at_render_size : 0) |
        (desc.motion_jittered ? flag::motion_jittered : 0) | (desc.depth_inverted ? flag::depth_inverted : 0) |
        (desc.auto_exposure ? flag::auto_exposure : 0) | (desc.upscale_alpha ? flag::upscale_alpha : 0));
}

}  // namespace

ngx::CommonInfo log_to_client() {
    return {.log = [](const char* line, ngx::LogLevel, ngx::Feature) { hear(line); },
            .log_level = is_log_echoed() ? ngx::LogLevel::verbose : ngx::LogLevel::on,
            .log_exclusive = true};
}

void check(ngx::Result result, std::string_view attempt) {
    check(code_of(result), attempt);
}

/// The APIs differ only in the types of their pointers, but for the calls that name a Vulkan device.
struct Ngx::Exports {
    using Any = ngx::Direct3D<0, void, void>;

    template <typename Table>
    explicit Exports(const Table& table)
        : shutdown(reinterpret_cast<Any::Shutdown1*>(table.Shutdown1)),
          capabilities(table.GetCapabilityParameters),
          destroy(table.DestroyParameters),
          scratch_size(table.GetScratchBufferSize),
          evaluate(reinterpret_cast<Any::EvaluateFeature*>(table.EvaluateFeature)),
          release(table.ReleaseFeature) {
        if constexpr (std::same_as<Table, ngx::vulkan::Exports>) {
            vulkan = table;
        } else {
            init = reinterpret_cast<Any::Init_Ext*>(table.Init_Ext);
            requirement = table.GetFeatureRequirements;
            create = reinterpret_cast<Any::CreateFeature*>(table.CreateFeature);
        }
    }

    Any::Shutdown1* shutdown;
    Any::GetCapabilityParameters* capabilities;
    Any::DestroyParameters* destroy;
    Any::GetScratchBufferSize* scratch_size;
    Any::EvaluateFeature* evaluate;
    Any::ReleaseFeature* release;

    ngx::vulkan::Exports vulkan;
    Any::Init_Ext* init = nullptr;
    Any::GetFeatureRequirements* requirement = nullptr;
    Any::CreateFeature* create = nullptr;
};

Ngx::Ngx(const Library& library, Device& device) : device_(device) {
    switch (device.api()) {
    case Api::vulkan: exports_ = std::make_shared<Exports>(library.exports<ngx::vulkan::Exports>()); break;
    case Api::d3d11: exports_ = std::make_shared<Exports>(library.exports<ngx::D3D11::Exports>()); break;
    case Api::d3d12: exports_ = std::make_shared<Exports>(library.exports<ngx::D3D12::Exports>()); break;
    }
}

std::unique_ptr<Feature> Ngx::prepare(const FeatureDesc& desc) {
    auto feature = std::make_unique<NgxFeature>(*this, desc);
    if (feature->parameters().get<int32_t>(key::available).value_or(0) == 0) {
        throw Error("the library does not offer super resolution on " + device_.name());
    }
    return feature;
}

uint64_t Ngx::memory_bytes() const {
    const OwnedParameters parameters = capabilities();
    const auto report = parameters->get_pointer<ngx::ParameterCallback>(key::stats_callback);
    if (report == nullptr) throw Error("the library has no stats callback");
    check(report(parameters.get()), "query the memory in use");
    const std::optional<uint64_t> bytes = parameters->get<uint64_t>(key::size_in_bytes);
    if (!bytes) throw Error("the library does not report its memory");
    return *bytes;
}

OwnedParameters Ngx::capabilities() const {
    ngx::Parameters* parameters = nullptr;
    check(exports_->capabilities(&parameters), "query NGX's capabilities");
    return {parameters, exports_->destroy};
}

NgxResource Ngx::describe(const Texture& texture) const {
    const auto* vulkan = dynamic_cast<const VulkanTexture*>(&texture);
    if (vulkan == nullptr) return {.direct3d = texture.native()};
    constexpr VkImageSubresourceRange vague{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                            VK_REMAINING_ARRAY_LAYERS};
    const TextureDesc& desc = texture.desc();
    return {.vulkan = {.view = vulkan->view(),
                       .image = vulkan->image(),
                       .range = has_vague_ranges && !desc.usage.views_stencil ? vague : vulkan->view_range(),
                       .format = desc.format.vulkan,
                       .width = desc.size.width,
                       .height = desc.size.height,
                       .writable = desc.usage.is_writable()}};
}

Result Ngx::init(const ngx::CommonInfo& info, VulkanLoaders loaders) const {
    constexpr uint64_t application = 0;
    const auto* vulkan = dynamic_cast<const VulkanDevice*>(&device_);
    if (vulkan == nullptr) return exports_->init(application, L".", device_.native(), ngx::api_version, &info);
    return exports_->vulkan.Init_Ext2(application, L".", vulkan->instance(), vulkan->gpu(), vulkan->handle(),
                                      loaders.instance ? loaders.instance : vkGetInstanceProcAddr,
                                      loaders.device ? loaders.device : vkGetDeviceProcAddr, ngx::api_version, &info);
}

Result Ngx::shutdown() const {
    return exports_->shutdown(device_.native());
}

Result Ngx::requirement(const ngx::Discovery& discovery, ngx::Requirement& answer) const {
    const auto* vulkan = dynamic_cast<const VulkanDevice*>(&device_);
    return vulkan ? exports_->vulkan.GetFeatureRequirements(vulkan->instance(), vulkan->gpu(), &discovery, &answer)
                  : exports_->requirement(static_cast<IDXGIAdapter*>(device_.native_gpu()), &discovery, &answer);
}

Result Ngx::scratch_size(ngx::Feature feature, const ngx::Parameters& parameters) const {
    size_t bytes = 0;
    return exports_->scratch_size(feature, &parameters, &bytes);
}

Result Ngx::create_feature(void* commands, ngx::Feature feature, ngx::Parameters& parameters,
                           ngx::Handle*& handle) const {
    if (device_.api() != Api::vulkan) return exports_->create(commands, feature, &parameters, &handle);
    return exports_->vulkan.CreateFeature1(static_cast<VkDevice>(device_.native()),
                                           static_cast<VkCommandBuffer>(commands), feature, &parameters, &handle);
}

Result Ngx::evaluate_feature(void* commands, const ngx::Handle* handle, const ngx::Parameters& parameters) const {
    return exports_->evaluate(commands, handle, &parameters, nullptr);
}

Result Ngx::release_feature(ngx::Handle* handle) const {
    return exports_->release(handle);
}

NgxFeature::NgxFeature(const Ngx& ngx) : ngx_(ngx), parameters_(ngx.capabilities()) {
    if (const auto* vulkan = dynamic_cast<const VulkanDevice*>(&ngx.device())) {
        parameters_->set(key::device_features, vulkan->enabled_features());
    }
}

NgxFeature::NgxFeature(const Ngx& ngx, const FeatureDesc& desc) : NgxFeature(ngx) {
    model_ = desc.model;
    has_output_origin_ = desc.has_output_origin;
    set_pair(*parameters_, key::size, desc.render.width, desc.render.height);
    set_pair(*parameters_, key::out_size, desc.output.width, desc.output.height);
    parameters_->set(key::quality, nearest_quality(desc.render, desc.output));
    parameters_->set(key::create_flags, create_flags(desc));
    parameters_->set(key::enable_output_subrects, static_cast<int32_t>(has_output_origin_));
    parameters_->set(key::preset, desc.preset);
    parameters_->set(key::backend, desc.backend);
    if (!model_.empty()) parameters_->set(key::model, model_.c_str());
}

NgxFeature::~NgxFeature() {
    if (handle_ != nullptr) ngx_.release_feature(handle_);
}

Result NgxFeature::try_create(void* commands) {
    return ngx_.create_feature(commands, ngx::Feature::super_sampling, *parameters_, handle_);
}

Code NgxFeature::attempt_create(void* commands) {
    return code_of(try_create(commands));
}

void NgxFeature::set_texture(const char* key, const Texture* texture) {
    parameters_->set(key, texture ? (resources_[key] = ngx_.describe(*texture)).value() : nullptr);
}

void NgxFeature::bind(const FrameDesc& frame) {
    const auto place = [&](const char* key, key::Pair base, const Region& region) {
        set_texture(key, region.texture);
        set_pair(*parameters_, base, region.origin[0], region.origin[1]);
    };
    place(key::colour, key::colour_base, frame.colour);
    place(key::depth, key::depth_base, frame.depth);
    place(key::motion, key::motion_base, frame.motion);
    place(key::bias_current, key::bias_current_base, frame.mask);
    set_texture(key::exposure, frame.exposure.texture);
    set_texture(key::output, frame.output.texture);
    if (has_output_origin_) set_pair(*parameters_, key::output_base, frame.output.origin[0], frame.output.origin[1]);

    const FrameValues& values = frame.values;
    set_pair(*parameters_, key::render_size, frame.render.width, frame.render.height);
    set_pair(*parameters_, key::jitter, values.jitter[0], values.jitter[1]);
    set_pair(*parameters_, key::motion_scale, values.motion_scale[0], values.motion_scale[1]);
    parameters_->set(key::reset, static_cast<int32_t>(values.reset));
    if (values.pre_exposure) parameters_->set(key::pre_exposure, *values.pre_exposure);
    if (values.exposure_scale) parameters_->set(key::exposure_scale, *values.exposure_scale);
    set_pair(*parameters_, key::output_size, frame.output_size.width, frame.output_size.height);
    parameters_->set(key::without_depth, uint32_t{frame.depth.texture == nullptr});
    if (values.fixed_exposure) parameters_->set(key::fixed_exposure, *values.fixed_exposure);
    if (values.sharpness) parameters_->set(key::sharpening, *values.sharpness);
    parameters_->set(key::timestamp_pool, frame.timestamp_pool);
    parameters_->set(key::timestamp_first, frame.first_timestamp);
}

Result NgxFeature::try_evaluate(void* commands) const {
    return ngx_.evaluate_feature(commands, handle_, *parameters_);
}

Code NgxFeature::attempt_frame(void* commands) {
    return code_of(try_evaluate(commands));
}

void NgxFeature::release() {
    check(ngx_.release_feature(std::exchange(handle_, nullptr)), "release a feature");
}

ngx::Preset NgxFeature::preset() const {
    return parameters_->get<ngx::Preset>(key::chosen_preset).value_or(ngx::Preset::automatic);
}

ngx::Backend NgxFeature::backend() const {
    return parameters_->get<ngx::Backend>(key::chosen_backend).value_or(ngx::Backend::automatic);
}

std::vector<std::string> NgxFeature::stage_names() const {
    const auto* names = parameters_->get_pointer<const char* const*>(key::stage_names);
    if (names == nullptr) return {};
    return {names, names + parameters_->get<uint32_t>(key::stage_count).value_or(0)};
}

}  // namespace d4r::client
