// Preset M from a game's hint, with the test's GPU under the name and the type of another.
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <string_view>

#include "tests/ngx_shim/game.hpp"

namespace d4r::ngx {
namespace {

PFN_vkGetInstanceProcAddr real_loader = nullptr;
PFN_vkGetPhysicalDeviceProperties real_properties = nullptr;
std::string_view claimed_name;

VKAPI_ATTR void VKAPI_CALL claimed_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
    real_properties(gpu, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    std::ranges::fill(properties->deviceName, '\0');
    std::ranges::copy(claimed_name, std::begin(properties->deviceName));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL claiming_loader(VkInstance instance, const char* name) {
    const PFN_vkVoidFunction real = real_loader(instance, name);
    if (std::string_view(name) != "vkGetPhysicalDeviceProperties") return real;
    real_properties = reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(claimed_properties);
}

}  // namespace

TEST_CASE("a hint of J or later gives M only on a GPU that affords it", "[hint]") {
    struct Row {
        std::string_view gpu;
        VkExtent2D output;
        uint32_t hint;
        Preset preset;
        std::string reason;
    };
    const Row row = GENERATE(values<Row>({
        {"NVIDIA GeForce RTX 4090", {80, 48}, 10, Preset::m, "the game's hint; it should take about"},
        {"AMD Radeon RX 9070 XT (RADV GFX1201)", {80, 48}, 13, Preset::m, "the game's hint; it should take about"},
        {"NVIDIA GeForce RTX 4090", {80, 48}, 5, Preset::e, "the default"},
        {"AMD Radeon RX 7800 XT (RADV NAVI32)", {1920, 1080}, 11, Preset::e, "the game hints at M, which would take"},
        {"AMD Radeon RX 7600 (RADV NAVI33)", {80, 48}, 11, Preset::e, "the game hints at M, but this GPU is not known"},
    }));
    CAPTURE(row.gpu, row.hint);
    const Host host(engine::Backend::coopmat);
    const engine::BorrowedDevice& vk = host.gpu().borrowed();
    real_loader = vk.get_instance_proc_addr;
    claimed_name = row.gpu;
    REQUIRE(api().Shutdown1(vk.device) == Result::success);
    REQUIRE(api().Init_Ext2(1, L".", vk.instance, vk.physical_device, vk.device, claiming_loader,
                            vk.get_device_proc_addr, api_version, &logging_info()) == Result::success);
    std::ignore = take_log();

    Game game(host, {.render = {row.output.width / 2, row.output.height / 2}, .output = row.output});
    game.parameters().set("D4R.Device.Features", device_feature::all);
    game.parameters().set("PerfQualityValue", 2U);
    game.parameters().set("DLSS.Hint.Render.Preset.Quality", row.hint);
    REQUIRE(game.create() == Result::success);
    CHECK(game.parameters().get<Preset>("D4R.Chosen.Preset") == row.preset);
    CHECK(logged_once("preset " + std::string(name(row.preset)) + " (" + row.reason));
}

}  // namespace d4r::ngx
