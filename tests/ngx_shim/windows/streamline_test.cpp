// The calls of NVIDIA's Streamline, in its order and with its habits, on every API.
#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <string>

#include "ngx/d3d.hpp"
#include "tests/support/reference.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_device.hpp"

using namespace d4r;
using namespace d4r::games;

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
        return ngx.GetFeatureRequirements(static_cast<IDXGIAdapter*>(make_device({.api = api})->native_gpu()),
                                          &discovery, &requirement);
    }
    void add_extensions(DeviceOptions& /*options*/) const {}
    Result init(const Host& host, const ngx::CommonInfo& info) const {
        return ngx.Init_ProjectID(project, 0, "1.0", L".", static_cast<typename Ngx::Device*>(host.device().native()),
                                  ngx::api_version, &info);
    }

    typename Ngx::Exports ngx = Library(find_library()).exports<typename Ngx::Exports>();
};

struct VulkanCalls {
    using Commands = VkCommandBuffer;
    static constexpr Api api = Api::vulkan;

    // Each question is asked on an instance that is gone before Init.
    Result requirements(const ngx::Discovery& discovery, ngx::Requirement& requirement) const {
        const VulkanDevice throwaway({.features = 0});
        return ngx.GetFeatureRequirements(throwaway.instance(), throwaway.gpu(), &discovery, &requirement);
    }

    void add_extensions(DeviceOptions& options) const {
        const VulkanDevice throwaway({.features = 0});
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
            options.extensions.push_back(extension.extensionName);
        }
        CHECK(count_then_list([&](uint32_t* count, VkExtensionProperties** array) {
                  return ngx.GetFeatureInstanceExtensionRequirements(&discovery, count, array);
              }).empty());

        // It adds these two by itself, which on this GPU only d4r's layer makes possible.
        DeviceOptions with_nvx = options;
        with_nvx.extensions.push_back(VK_NVX_BINARY_IMPORT_EXTENSION_NAME);
        with_nvx.extensions.push_back(VK_NVX_IMAGE_VIEW_HANDLE_EXTENSION_NAME);
        if (has_layer()) options = with_nvx;
    }

    Result init(const Host& host, const ngx::CommonInfo& info) const {
        const VulkanDevice& device = host.vulkan();
        return ngx.Init_ProjectID_Ext(project, 0, "1.0", L".", device.instance(), device.gpu(), device.handle(),
                                      nullptr, nullptr, ngx::api_version, &info);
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
    set_pair(p, key::size, usual.scene.output.width, usual.scene.output.height);
    p.set(key::quality, ngx::Quality::performance);
    p.set("RTXValue", 0);
    REQUIRE(p.get_pointer<ngx::ParameterCallback>(key::optimal_settings_callback)(&p) == Result::success);
    REQUIRE(p.get<uint32_t>(key::out_size.x) == usual.render.width);
    REQUIRE(p.get<uint32_t>(key::out_size.y) == usual.render.height);

    p.set("CreationNodeMask", 1);
    p.set("VisibilityNodeMask", 1);
    p.set("FreeMemOnReleaseFeature", 1);
    set_pair(p, key::size, usual.render.width, usual.render.height);
    set_pair(p, key::out_size, usual.scene.output.width, usual.scene.output.height);
    using namespace ngx::create_flag;
    p.set(key::create_flags, static_cast<int32_t>(hdr | motion_at_render_size | depth_inverted));
    for (const char* hint : {key::hint_dlaa, key::hint_quality, key::hint_balanced, key::hint_performance}) {
        p.set(hint, 0U);
    }
}

/// The resources must last until the frame is recorded.
std::list<NgxResource> set_frame(const Ngx& abi, ngx::Parameters& p, const FrameDesc& frame, bool reset) {
    std::list<NgxResource> resources;
    const auto tag = [&](const Region& region) {
        return resources.emplace_back(abi.describe(*region.texture)).value();
    };
    p.set(key::colour, tag(frame.colour));
    p.set(key::depth, tag(frame.depth));
    p.set(key::motion, tag(frame.motion));
    p.set(key::exposure, tag(frame.exposure));
    p.set(key::output, tag(frame.output));
    p.set(key::bias_current, nullptr);
    p.set("TransparencyMask", nullptr);
    set_pair(p, key::jitter, frame.values.jitter[0], frame.values.jitter[1]);
    p.set(key::reset, static_cast<int32_t>(reset));
    set_pair(p, key::render_size, frame.render.width, frame.render.height);
    return resources;
}

template <typename Calls>
void play_as_streamline() {
    using Commands = typename Calls::Commands;
    const Calls calls;
    check_requirements(calls);
    DeviceOptions options{.api = Calls::api, .features = 0};
    calls.add_extensions(options);
    const Rig rig(options, Rig::Start::bare);
    rig.ngx().has_vague_ranges = true;
    Targets targets(rig.device(), usual.scene.output, usual.layout());
    REQUIRE(calls.init(rig, log_to_client()) == Result::success);

    ngx::Parameters* p = nullptr;  // the one object that it uses for everything
    REQUIRE(calls.ngx.GetCapabilityParameters(&p) == Result::success);
    choose_mode(*p);

    ngx::Handle* feature = nullptr;
    for (int frame = 0; frame < clip_length; ++frame) {
        const FrameDesc& drawn = targets.draw(usual.shoot(frame));
        rig.device().run([&](void* recording) {
            const auto commands = static_cast<Commands>(recording);
            // It creates in the first frame's commands, and releases without waiting for the last one's.
            if (!feature) check(calls.ngx.CreateFeature(commands, ngx::Feature::super_sampling, p, &feature), "create");
            const auto resources = set_frame(rig.ngx(), *p, drawn, frame == 0);
            check(calls.ngx.EvaluateFeature(commands, feature, p, nullptr), "evaluate");
            if (frame == clip_length - 1) check(calls.ngx.ReleaseFeature(feature), "release");
        });
    }
    if (has_layer()) CHECK(p->get<ngx::Backend>(key::chosen_backend) >= ngx::Backend::fp16);
    const Image output = targets.read_output();

    CHECK(calls.ngx.Shutdown1(nullptr) == Result::success);
    CHECK(calls.ngx.DestroyParameters(p) == Result::success);
    CHECK(calls.ngx.GetCapabilityParameters(&p) == Result::not_initialized);
    CHECK(match_db(output) >= same_picture);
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
