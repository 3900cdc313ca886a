// The calls of NVIDIA's Streamline, in its order and with its habits, on every API.
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <string>

#include "tools/client/direct3d.hpp"
#include "tools/client/hosts.hpp"
#include "tools/client/vulkan_host.hpp"
#include "clip.hpp"
#include "ngx/d3d.hpp"
#include "ngx/keys.hpp"

using namespace d4r;
using namespace d4r::client;
using namespace d4r::test;
using ngx::Result;
namespace key = ngx::key;

namespace {

constexpr const char* project = "a0f57b54-1daf-4934-90ae-c4035c19df04";

bool has_layer() {
    return std::getenv("D4R_LAYER") != nullptr;
}

template <typename Ngx, Api HostApi>
struct Direct3DCalls {
    using Commands = typename Ngx::Commands*;
    static constexpr Api api = HostApi;

    Result requirements(const ngx::Discovery& discovery, ngx::Requirement& requirement) const {
        return ngx.GetFeatureRequirements(choose_adapter("").Get(), &discovery, &requirement);
    }
    void add_extensions(HostOptions& /*options*/) const {}
    Result init(Host& host, const ngx::CommonInfo& info) const {
        return ngx.Init_ProjectID(project, 0, "1.0", L".", static_cast<typename Ngx::Device*>(host.native_device()),
                                  ngx::api_version, &info);
    }
    void* tag(Texture& texture) const { return texture.resource(); }

    typename Ngx::Exports ngx = Library(find_library()).exports<typename Ngx::Exports>();
};

struct VulkanCalls {
    using Commands = VkCommandBuffer;
    static constexpr Api api = Api::vulkan;

    // Each question is asked on an instance that is gone before Init.
    Result requirements(const ngx::Discovery& discovery, ngx::Requirement& requirement) const {
        const VulkanDevice throwaway(host_options(api));
        return ngx.GetFeatureRequirements(throwaway.instance(), throwaway.gpu(), &discovery, &requirement);
    }

    void add_extensions(HostOptions& options) const {
        const VulkanDevice throwaway(host_options(api));
        const ngx::Discovery discovery;
        const auto count_then_list = [](const auto& query) {
            uint32_t count = ~0U;
            REQUIRE(query(&count, nullptr) == Result::success);
            uint32_t listed = count;
            VkExtensionProperties* array = nullptr;
            REQUIRE(query(&listed, &array) == Result::success);
            REQUIRE(listed == count);
            return std::span(array, count);
        };
        for (const auto& extension : count_then_list([&](uint32_t* count, VkExtensionProperties** array) {
                 return ngx.GetFeatureDeviceExtensionRequirements(throwaway.instance(), throwaway.gpu(), &discovery,
                                                                  count, array);
             })) {
            options.vulkan_extensions.push_back(extension.extensionName);
        }
        CHECK(count_then_list([&](uint32_t* count, VkExtensionProperties** array) {
                  return ngx.GetFeatureInstanceExtensionRequirements(&discovery, count, array);
              }).empty());

        // It adds these two by itself, which on this GPU only d4r's layer makes possible.
        HostOptions with_nvx = options;
        with_nvx.vulkan_extensions.push_back(VK_NVX_BINARY_IMPORT_EXTENSION_NAME);
        with_nvx.vulkan_extensions.push_back(VK_NVX_IMAGE_VIEW_HANDLE_EXTENSION_NAME);
        if (has_layer()) options = with_nvx;
    }

    Result init(Host& host, const ngx::CommonInfo& info) const {
        const VulkanDevice& device = dynamic_cast<VulkanHost&>(host).device();
        return ngx.Init_ProjectID_Ext(project, 0, "1.0", L".", device.instance(), device.gpu(), device.handle(),
                                      nullptr, nullptr, ngx::api_version, &info);
    }

    /// It leaves every range at its default.
    void* tag(Texture& texture) const {
        auto* resource = static_cast<ngx::vulkan::Resource*>(texture.resource());
        resource->range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
        return resource;
    }

    ngx::vulkan::Exports ngx = Library(find_library()).exports<ngx::vulkan::Exports>();
};

template <typename Calls>
void check_requirements(const Calls& calls) {
    ngx::Requirement requirement{.unsupported = ~0U, .min_architecture = ~0U};
    REQUIRE(calls.requirements({}, requirement) == Result::success);
    CHECK(requirement.unsupported == 0);
    CHECK(requirement.min_architecture == 0);  // replaces its own minimum, which is an NVIDIA generation
    CHECK(ngx::failed(calls.requirements({.feature = ngx::Feature::frame_generation}, requirement)));
    CHECK(requirement.unsupported != 0);
}

/// Leaves in `p` all that CreateFeature reads.
void choose_mode(ngx::Parameters& p) {
    REQUIRE(p.get<int32_t>(key::available) == 1);
    p.set(key::size.x, output_size.width);
    p.set(key::size.y, output_size.height);
    p.set(key::quality, ngx::Quality::performance);
    p.set("RTXValue", 0);
    REQUIRE(p.get_pointer<ngx::ParameterCallback>(key::optimal_settings_callback)(&p) == Result::success);
    REQUIRE(p.get<uint32_t>(key::out_size.x) == render_size.width);
    REQUIRE(p.get<uint32_t>(key::out_size.y) == render_size.height);

    p.set("CreationNodeMask", 1);
    p.set("VisibilityNodeMask", 1);
    p.set("FreeMemOnReleaseFeature", 1);
    p.set(key::size.x, render_size.width);
    p.set(key::size.y, render_size.height);
    p.set(key::out_size.x, output_size.width);
    p.set(key::out_size.y, output_size.height);
    using namespace ngx::create_flag;
    p.set(key::create_flags, static_cast<int32_t>(hdr | motion_at_render_size | depth_inverted));
    for (const char* hint : {key::hint_dlaa, key::hint_quality, key::hint_balanced, key::hint_performance}) {
        p.set(hint, 0U);
    }
}

template <typename Calls>
void set_frame(const Calls& calls, ngx::Parameters& p, const Textures& textures, const Frame& frame) {
    p.set(key::colour, calls.tag(*textures.inputs.colour));
    p.set(key::depth, calls.tag(*textures.inputs.depth));
    p.set(key::motion, calls.tag(*textures.inputs.motion));
    p.set(key::exposure, calls.tag(*textures.exposure));
    p.set(key::output, calls.tag(*textures.output));
    p.set(key::bias_current, nullptr);
    p.set("TransparencyMask", nullptr);
    p.set(key::jitter.x, frame.jitter[0]);
    p.set(key::jitter.y, frame.jitter[1]);
    p.set(key::reset, static_cast<int32_t>(frame.reset));
    p.set(key::render_size.x, render_size.width);
    p.set(key::render_size.y, render_size.height);
}

template <typename Calls>
void play_as_streamline() {
    using Commands = typename Calls::Commands;
    const Calls calls;
    check_requirements(calls);
    HostOptions options = host_options(Calls::api, false);
    calls.add_extensions(options);
    const auto host = make_host(options);
    const Textures textures(*host);
    REQUIRE(calls.init(*host, capture_log(false)) == Result::success);

    ngx::Parameters* p = nullptr;  // the one object that it uses for everything
    REQUIRE(calls.ngx.GetCapabilityParameters(&p) == Result::success);
    choose_mode(*p);

    ngx::Handle* feature = nullptr;
    for (const Frame& frame : clip()) {
        textures.inputs.upload(frame);
        host->run([&](void* recording) {
            const auto commands = static_cast<Commands>(recording);
            // It creates in the first frame's commands, and releases without waiting for the last one's.
            if (!feature) check(calls.ngx.CreateFeature(commands, ngx::Feature::super_sampling, p, &feature), "create");
            set_frame(calls, *p, textures, frame);
            check(calls.ngx.EvaluateFeature(commands, feature, p, nullptr), "evaluate");
            if (&frame == &clip().back()) check(calls.ngx.ReleaseFeature(feature), "release");
        });
    }
    if (has_layer()) CHECK(p->get<ngx::Backend>(key::chosen_backend) >= ngx::Backend::fp16);
    const Image output = textures.read_output();

    CHECK(calls.ngx.Shutdown1(nullptr) == Result::success);
    CHECK(calls.ngx.DestroyParameters(p) == Result::success);
    CHECK(calls.ngx.GetCapabilityParameters(&p) == Result::not_initialized);
    CHECK(match_db(output) >= matching_db);
}

}  // namespace

TEST_CASE("Streamline's calls work on Vulkan", "[streamline]") {
    play_as_streamline<VulkanCalls>();
}

TEST_CASE("Streamline's calls work on D3D11", "[streamline]") {
    play_as_streamline<Direct3DCalls<ngx::D3D11, Api::d3d11>>();
}

TEST_CASE("Streamline's calls work on D3D12", "[streamline]") {
    play_as_streamline<Direct3DCalls<ngx::D3D12, Api::d3d12>>();
}
