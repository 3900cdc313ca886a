// The promises of d4r.h that the rows do not cover.
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/player.hpp"
#include "tools/client/sdk.hpp"

namespace d4r::games {
namespace {

Sdk& abi_of(const Rig& rig) {
    return dynamic_cast<Sdk&>(rig.abi());
}

TEST_CASE_METHOD(Row, "An image needs no view, and an output no layout", "[fronts][d4r][vulkan]") {
    const Film& expected = plain_film(rig);
    Habits habits;
    habits.colour.usage.has_siblings = habits.output.usage.has_siblings = true;
    Player player(rig, habits);
    for (int frame = 0; frame < clip_length; ++frame) {
        player.draw(frame);
        d4r_frame& given = player.feature<SdkFeature>().frame;
        given.colour.view = given.depth.view = given.output.view = given.motion.view = VK_NULL_HANDLE;
        given.exposure.image = VK_NULL_HANDLE;
        given.output.layout = VK_IMAGE_LAYOUT_UNDEFINED;
        REQUIRE(player.record() == Result::success);
        CHECK((player.picture() == expected[frame]));
    }
}

TEST_CASE_METHOD(Row, "A structure of a later header serves unless it sets something new", "[fronts][d4r][vulkan]") {
    const Sdk& sdk = abi_of(rig);
    struct {
        d4r_upscaler_info info;
        uint64_t news = 0;
    } later{{.struct_size = sizeof later, .output_size = {48, 32}}};
    d4r_upscaler upscaler = nullptr;
    REQUIRE(sdk.api.upscaler_create(sdk.handle, &later.info, &upscaler) == D4R_SUCCESS);
    CHECK(sdk.api.upscaler_destroy(upscaler) == D4R_SUCCESS);
    CHECK(sdk.api.upscaler_destroy(upscaler) == D4R_ERROR_INVALID_HANDLE);

    const int fault = GENERATE(0, 1, 2);
    if (fault == 0) later.news = 1;
    if (fault == 1) later.info.struct_size = 0;
    if (fault == 2) later.info.flags = 1U << 20U;
    CHECK(sdk.api.upscaler_create(sdk.handle, &later.info, &upscaler) == D4R_ERROR_VERSION);
    CHECK(upscaler == nullptr);
    CHECK(complained_once("D4R_ERROR_VERSION"));
}

TEST_CASE_METHOD(Row, "Each fault of creation has its code", "[fronts][d4r][vulkan]") {
    const auto refusal = [&](const FeatureDesc& desc) {
        const Code code = rig.abi().prepare(desc)->attempt_create(nullptr);
        CHECK(complained_once("d4r_upscaler_create"));
        return code;
    };
    CHECK(refusal({}) == D4R_ERROR_INVALID_ARGUMENT);
    CHECK(refusal({.render = {65, 64}, .output = {64, 64}}) == D4R_ERROR_INVALID_ARGUMENT);
    CHECK(refusal({.output = {64, 64}, .backend = ngx::Backend::coopmat}) == D4R_ERROR_UNSUPPORTED);
    CHECK(refusal({.output = {64, 64}, .model = "absent.d4rm"}) == D4R_ERROR_MODEL);
    d4r_device device = nullptr;
    const d4r_device_info nothing{.struct_size = sizeof nothing};
    CHECK(abi_of(rig).api.device_create(&nothing, &device) == D4R_ERROR_INVALID_ARGUMENT);
    CHECK(abi_of(rig).api.device_create(nullptr, &device) == D4R_ERROR_INVALID_ARGUMENT);
}

TEST_CASE_METHOD(Row, "An upscaler keeps its device alive", "[fronts][d4r][vulkan]") {
    const Rig other({.features = 0}, Rig::Start::initialised, Front::d4r);
    Player player(other);
    other.abi().stop();
    CHECK((player.play() == plain_film(rig)));
}

TEST_CASE_METHOD(Row, "Preparing a device switches on every feature, once", "[fronts][d4r][vulkan]") {
    const bool has_chain = GENERATE(false, true);
    d4r_requirements needs{.struct_size = sizeof needs, .api_version = VK_API_VERSION_1_3};
    const auto amend = [&](VkInstance instance, VkPhysicalDevice gpu, void*& chain,
                           std::vector<const char*>& extensions) {
        needs.instance = instance;
        needs.physical_device = gpu;
        if (!has_chain) chain = nullptr;
        for (int again = 0; again < 2; ++again) REQUIRE(abi_of(rig).api.prepare_device(&needs, &chain) == D4R_SUCCESS);
        extensions.insert(extensions.end(), needs.extensions, needs.extensions + needs.extension_count);
    };
    const Rig other({.features = 0, .amend = amend}, Rig::Start::bare, Front::d4r);
    const d4r_device_info info{.struct_size = sizeof info,
                               .instance = needs.instance,
                               .physical_device = needs.physical_device,
                               .device = static_cast<VkDevice>(other.device().native()),
                               .features = needs.features};
    REQUIRE(abi_of(other).api.device_create(&info, &abi_of(other).handle) == D4R_SUCCESS);
    Player player(other);
    other.abi().stop();
    CHECK(player.feature<Feature>().backend() == ngx::Backend::coopmat);
    CHECK(likeness(player.show(0), plain_film(rig)[0]) >= same_picture);
}

}  // namespace
}  // namespace d4r::games
