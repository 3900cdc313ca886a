#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <numeric>

#include "common/device_features.hpp"
#include "ngx/extension.hpp"
#include "ngx/keys.hpp"
#include "ngx/vulkan.hpp"
#include "proxy/device_request.hpp"
#include "tests/proxy/application.hpp"
#include "tools/client/library.hpp"
#include "tools/client/ngx.hpp"

namespace d4r::test {
namespace {

namespace bit = ngx::device_feature;

constexpr const char* binary_import = VK_NVX_BINARY_IMPORT_EXTENSION_NAME;
constexpr const char* view_handle = VK_NVX_IMAGE_VIEW_HANDLE_EXTENSION_NAME;

constexpr VkPhysicalDeviceFeatures2 core{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
constexpr VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
constexpr VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                               .timelineSemaphore = VK_TRUE};
constexpr VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};

/// Newer than any header, and larger than any structure of today's.
struct FutureFeatures {
    VkStructureType type = static_cast<VkStructureType>(1'009'999'000);
    void* next = nullptr;
    std::array<uint32_t, 256> members{};
};

constexpr FutureFeatures from_the_future = [] {
    FutureFeatures features;
    std::iota(features.members.begin(), features.members.end(), 1U);
    return features;
}();

std::optional<uint32_t> proof(VkDevice device) {
    REQUIRE(device != VK_NULL_HANDLE);
    return layer_proof::ask_layer(vkGetDeviceProcAddr, device);
}

/// The validation layer objects unless the application's own feature arrived.
void use_timeline_semaphore(VkDevice device) {
    const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                         .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    REQUIRE(vkCreateSemaphore(device, &info, nullptr, &semaphore) == VK_SUCCESS);
    vkDestroySemaphore(device, semaphore, nullptr);
}

/// Creates a feature as a game does, naming no device features. Validation sees whether the shaders are allowed.
ngx::Backend chosen_backend(const Application& application, VkDevice device) {
    const client::Library library(D4R_LIBRARY);
    const auto ngx = library.exports<ngx::vulkan::Exports>();
    const ngx::CommonInfo info = client::log_to_client();
    client::check(ngx.Init_Ext(1, L".", application.instance(), application.gpu(), device, ngx::api_version, &info),
                  "initialise");
    ngx::Parameters* parameters = nullptr;
    client::check(ngx.GetParameters(&parameters), "get parameters");
    for (const char* size : {"Width", "Height", "OutWidth", "OutHeight"}) parameters->set(size, 32U);
    ngx::Handle* handle = nullptr;
    client::check(ngx.CreateFeature(nullptr, ngx::Feature::super_sampling, parameters, &handle), "create");
    const auto backend = static_cast<ngx::Backend>(parameters->get<uint32_t>(ngx::key::chosen_backend).value());
    client::check(ngx.Shutdown(), "shut down");
    return backend;
}

TEST_CASE("the layer is off unless D4R_LAYER is 1") {
    const char* value = GENERATE(as<const char*>{}, nullptr, "0", "");
    Application application({.api_version = GENERATE(VK_API_VERSION_1_1, VK_API_VERSION_1_3), .layer_switch = value});
    CHECK_FALSE(proof(application.create_device()));
}

TEST_CASE("the layer enables what the Vulkan version allows") {
    const uint32_t supported = Application().supported();
    const auto [version, allowed] = GENERATE(table<uint32_t, uint32_t>({
        {VK_API_VERSION_1_0, 0},
        {VK_API_VERSION_1_1, bit::all & ~bit::cooperative_matrix},
        {VK_API_VERSION_1_2, bit::all},
        {VK_API_VERSION_1_3, bit::all},
    }));
    CAPTURE(version);
    Application application({.api_version = version});
    CHECK(proof(application.create_device()).value_or(0) == (supported & allowed));
}

TEST_CASE("features go into copies of the application's structures") {
    Application application;
    SealedChain chain;
    const void* request = nullptr;
    SECTION("those of the core versions") {
        request = chain.seal(core, v13, v11, v12);
    }
    SECTION("those of single features") {
        request = chain.seal(
            VkPhysicalDeviceShaderFloat16Int8Features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES},
            VkPhysicalDeviceTimelineSemaphoreFeatures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
                                                      nullptr, VK_TRUE},
            VkPhysicalDevice16BitStorageFeatures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES},
            VkPhysicalDeviceCooperativeMatrixFeaturesKHR{
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR});
    }
    VkDevice device = application.create_device(request);
    CHECK(proof(device) == application.supported());
    use_timeline_semaphore(device);
}

TEST_CASE("an unknown structure costs no feature, wherever it lies") {
    if (Application().supported() != bit::all) SKIP("this GPU lacks some of the features");
    // As vkd3d-proton 3 has it on a GPU without FP8 matrices.
    constexpr VkPhysicalDeviceCooperativeMatrixFeaturesKHR no_matrix{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
    const auto bytes = [](const auto& structure) { return std::as_bytes(std::span(&structure, 1)); };
    std::vector<std::span<const std::byte>> structures{bytes(v12), bytes(core), bytes(v11), bytes(no_matrix),
                                                       bytes(v13)};
    const int position = GENERATE(range(0, 6));
    CAPTURE(position);
    structures.insert(structures.begin() + position, bytes(from_the_future));

    Application application;
    SealedChain chain;
    VkDevice device = application.create_device(chain.seal_bytes(structures));
    application.expect_messages("unknown VkStructureType");
    CHECK(proof(device) == bit::all);
    use_timeline_semaphore(device);
    CHECK(chosen_backend(application, device) == ngx::Backend::coopmat);
}

// The validation layer would not pass it on.
TEST_CASE("an unknown structure is copied whole, across pages and at the end of memory") {
    SealedChain chain;
    const void* given = GENERATE(true, false) ? chain.seal(from_the_future, v11) : chain.seal(v11, from_the_future);
    const proxy::DeviceRequest request({.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = given});
    const auto* copy = features::find_structure(request.chain(), from_the_future.type);
    REQUIRE(copy != nullptr);
    CHECK(copy != features::find_structure(given, from_the_future.type));
    CHECK(reinterpret_cast<const FutureFeatures*>(copy)->members == from_the_future.members);
}

TEST_CASE("each device has its own proof") {
    Application application({.picky_driver = true});
    VkDevice refused = application.create_device();
    VkDevice enlarged = application.create_device(&v11);
    application.expect_messages("returned VK_ERROR_FEATURE_NOT_PRESENT");
    CHECK(proof(refused) == 0U);
    CHECK(proof(enlarged) == application.supported());
}

TEST_CASE("when the driver refuses the larger request, the application gets its own") {
    Application application({.picky_driver = true});
    VkPhysicalDeviceVulkan12Features with_half = v12;
    with_half.shaderFloat16 = VK_TRUE;
    SealedChain chain;
    VkDevice device = application.create_device(chain.seal(with_half), {binary_import});
    CHECK(proof(device) == bit::shader_float16);
    use_timeline_semaphore(device);

    const VkPhysicalDevice16BitStorageFeatures refused{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, .storageBuffer16BitAccess = VK_TRUE};
    CHECK(application.create_device(&refused) == VK_NULL_HANDLE);
    application.expect_messages("returned VK_ERROR_FEATURE_NOT_PRESENT");
}

TEST_CASE("a game may ask for the NVX extensions") {
    if (Application({.layer_switch = nullptr}).sees(binary_import)) SKIP("this driver really has them");
    Application application;
    CHECK(application.sees(binary_import));
    CHECK(application.sees(view_handle));

    uint32_t count = 0;
    REQUIRE(vkEnumerateDeviceExtensionProperties(application.gpu(), nullptr, &count, nullptr) == VK_SUCCESS);
    std::vector<VkExtensionProperties> too_few(--count);
    CHECK(vkEnumerateDeviceExtensionProperties(application.gpu(), nullptr, &count, too_few.data()) == VK_INCOMPLETE);
    CHECK(count == too_few.size());

    VkDevice device = application.create_device(nullptr, {binary_import, view_handle});
    CHECK(proof(device) == application.supported());
    const auto create = reinterpret_cast<PFN_vkCreateCuModuleNVX>(vkGetDeviceProcAddr(device, "vkCreateCuModuleNVX"));
    REQUIRE(create != nullptr);
    const VkCuModuleCreateInfoNVX info{.sType = VK_STRUCTURE_TYPE_CU_MODULE_CREATE_INFO_NVX};
    VkCuModuleNVX module = VK_NULL_HANDLE;
    CHECK(create(device, &info, nullptr, &module) == VK_ERROR_UNKNOWN);
    CHECK(vkGetDeviceProcAddr(application.create_device(), "vkCreateCuModuleNVX") == nullptr);
}

TEST_CASE("DXVK and vkd3d-proton get the features but do not see the NVX extensions") {
    if (Application({.layer_switch = nullptr}).sees(binary_import)) SKIP("this driver really has them");
    Application application({.engine = GENERATE("DXVK", "vkd3d")});
    CHECK_FALSE(application.sees(binary_import));
    CHECK_FALSE(application.sees(view_handle));
    CHECK(proof(application.create_device()) == application.supported());
}

TEST_CASE("the library uses what the layer proves") {
    if (Application().supported() != bit::all) SKIP("this GPU lacks some of the features");
    const auto [version, layer, backend] = GENERATE(table<uint32_t, const char*, ngx::Backend>({
        {VK_API_VERSION_1_3, "0", ngx::Backend::fp32},
        {VK_API_VERSION_1_1, "1", ngx::Backend::fp16},
        {VK_API_VERSION_1_2, "1", ngx::Backend::coopmat},
    }));
    Application application({.api_version = version, .layer_switch = layer});
    CHECK(chosen_backend(application, application.create_device()) == backend);
}

}  // namespace
}  // namespace d4r::test
