// What a host asks before it has a feature.
#include <catch2/generators/catch_generators.hpp>

#include "ngx/device_features.hpp"
#include "tests/support/rig.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::ngx {

using namespace games;

TEST_CASE("only NGX names are exported", "[queries]") {
    CHECK(find_symbol("NVSDK_NGX_VULKAN_Init") != nullptr);
    // The engine's Vulkan entry points and our C++ runtime would otherwise clash with a game's.
    for (const char* name : {"vkCreateInstance", "volkInitialize", "__cxa_throw", "_Znwm"}) {
        CAPTURE(name);
        CHECK(find_symbol(name) == nullptr);
    }
}

TEST_CASE("requirements are answered before Init", "[queries]") {
    const Rig rig({.features = 0}, Rig::Start::bare);
    const VulkanDevice& vk = rig.vulkan();
    const Discovery discovery;

    Requirement requirement{~0U, ~0U, "stale"};
    CHECK(api().GetFeatureRequirements(vk.instance(), vk.gpu(), &discovery, &requirement) == Result::success);
    CHECK(requirement.unsupported == 0);
    CHECK(requirement.min_architecture == 0);
    CHECK(requirement.min_os_version[0] == 0);
    CHECK(api().GetFeatureRequirements(vk.instance(), nullptr, &discovery, &requirement) == Result::invalid_parameter);
    CHECK(requirement.unsupported == unsupported::adapter);

    uint32_t count = 9;
    VkExtensionProperties* list = nullptr;
    CHECK(api().GetFeatureInstanceExtensionRequirements(&discovery, &count, nullptr) == Result::success);
    CHECK(count == 0);
    REQUIRE(api().GetFeatureDeviceExtensionRequirements(vk.instance(), vk.gpu(), &discovery, &count, &list) ==
            Result::success);
    REQUIRE(count == 1);
    CHECK(std::string(list->extensionName) == "VK_KHR_format_feature_flags2");

    uint32_t instance_count = 9;
    const char** names = nullptr;
    CHECK(api().RequiredExtensions(&instance_count, &names, &count, &names) == Result::success);
    CHECK(instance_count + count == 0);
}

TEST_CASE("other NGX features get no list of extensions", "[queries][row17][vulkan]") {
    const Discovery discovery{.feature = GENERATE(Feature::frame_generation, Feature::ray_reconstruction)};
    uint32_t count = 0;
    CHECK(api().GetFeatureInstanceExtensionRequirements(&discovery, &count, nullptr) == Result::feature_not_supported);
}

TEST_CASE("every form of Init offers super resolution, until Shutdown", "[queries]") {
    const Rig rig({.features = 0}, Rig::Start::bare);
    VkInstance instance = rig.vulkan().instance();
    VkPhysicalDevice physical = rig.vulkan().gpu();
    VkDevice device = rig.vulkan().handle();
    const auto offers = [](Result init) {
        Parameters* shared = nullptr;
        return init == Result::success && api().GetParameters(&shared) == Result::success &&
               shared->get<int32_t>("SuperSampling.Available") == 1 && api().Shutdown() == Result::success &&
               api().GetCapabilityParameters(&shared) == Result::not_initialized && !shared;
    };
    const auto* junk = reinterpret_cast<const CommonInfo*>(8);
    auto* with_eleven_arguments =
        reinterpret_cast<vulkan::Init_ProjectID_Ext*>(find_symbol("NVSDK_NGX_VULKAN_Init_ProjectID"));

    CHECK(offers(api().Init(1, L".", instance, physical, device, oldest_api_version)));
    CHECK(offers(api().Init_Ext(1, nullptr, instance, physical, device, oldest_api_version, junk)));
    CHECK(offers(
        api().Init_Ext2(1, L".", instance, physical, device, vkGetInstanceProcAddr, nullptr, api_version, nullptr)));
    CHECK(offers(api().Init_ProjectID("id", 0, "1", L".", instance, physical, device, api_version, &logging_info())));
    CHECK(offers(api().Init_ProjectID_Ext("id", 0, "1", L".", instance, physical, device, nullptr, nullptr, api_version,
                                          nullptr)));
    CHECK(offers(with_eleven_arguments("id", 0, "1", L".", instance, physical, device, vkGetInstanceProcAddr,
                                       vkGetDeviceProcAddr, api_version, nullptr)));

    CHECK(api().Init(1, L".", instance, physical, nullptr, api_version) == Result::invalid_parameter);
    CHECK(api().Init(1, L".", nullptr, physical, device, api_version) == Result::invalid_parameter);
    CHECK(api().Shutdown1(device) == Result::not_initialized);
}

TEST_CASE("optimal settings give each mode's size and range", "[queries][row12][vulkan]") {
    const Rig rig;
    const auto p = rig.ngx().capabilities();
    const auto optimal = p->get_pointer<ParameterCallback>("DLSSOptimalSettingsCallback");
    REQUIRE(optimal != nullptr);
    p->set("Width", 3840U);
    p->set("Height", 2160U);

    using Sizes = std::vector<uint32_t>;  // optimal, least and most
    const auto sizes = [&](Quality quality) {
        p->set("PerfQualityValue", quality);
        REQUIRE(optimal(p.get()) == Result::success);
        Sizes read;
        for (const key::Pair keys : {key::out_size, key::min_render_size, key::max_render_size}) {
            read.insert(read.end(), {p->get<uint32_t>(keys.x).value(), p->get<uint32_t>(keys.y).value()});
        }
        return read;
    };
    CHECK(sizes(Quality::performance) == Sizes{1920, 1080, 1920, 1080, 3840, 2160});
    CHECK(sizes(Quality::balanced) == Sizes{2227, 1253, 1920, 1080, 3840, 2160});
    CHECK(sizes(Quality::quality) == Sizes{2560, 1440, 1920, 1080, 3840, 2160});
    CHECK(sizes(Quality::ultra_performance) == Sizes{1280, 720, 1280, 720, 3840, 2160});
    CHECK(sizes(Quality::ultra_quality) == Sizes{2954, 1662, 1920, 1080, 3840, 2160});
    CHECK(sizes(Quality::dlaa) == Sizes{3840, 2160, 3840, 2160, 3840, 2160});

    p->set("PerfQualityValue", 6);
    CHECK(optimal(p.get()) == Result::unsupported_parameter);
    p->set("Width", 0U);
    CHECK(optimal(p.get()) == Result::invalid_parameter);
    CHECK(optimal(nullptr) == Result::invalid_parameter);
}

TEST_CASE("the feature helper enables what it reports, and no more", "[queries]") {
    const Rig rig({.features = device_feature::all}, Rig::Start::bare);
    const VulkanDevice& vk = rig.vulkan();
    const uint32_t wanted = GENERATE(0U, device_feature::shader_float16, device_feature::all);
    vulkan::DeviceFeatures features(vkGetInstanceProcAddr, vk.instance(), vk.gpu(), wanted);
    CHECK(features.bits() == wanted);

    const bool matrices = wanted == device_feature::all;
    const auto* v11 = static_cast<VkPhysicalDeviceVulkan11Features*>(features.chain().pNext);
    const auto* v12 = static_cast<VkPhysicalDeviceVulkan12Features*>(v11->pNext);
    const auto* v13 = static_cast<VkPhysicalDeviceVulkan13Features*>(v12->pNext);
    CHECK((v12->shaderFloat16 == VK_TRUE) == (wanted != 0));
    CHECK((v11->storageBuffer16BitAccess == VK_TRUE) == matrices);
    CHECK((v13->computeFullSubgroups == VK_TRUE) == matrices);
    CHECK((v13->pNext != nullptr) == matrices);
    CHECK(features.extensions().size() == (matrices ? 1 : 0));
}

}  // namespace d4r::ngx
