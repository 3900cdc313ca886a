// Devices that come back, die unannounced, or are used by two threads.
#include <future>
#include <set>

#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::games {
namespace {

std::promise<void> build_started, frames_done;
PFN_vkCreateComputePipelines real_build = nullptr;
std::atomic<bool> holds_next_build = false;
bool was_outwaited = false;

VKAPI_ATTR VkResult VKAPI_CALL held_build(VkDevice device, VkPipelineCache cache, uint32_t count,
                                          const VkComputePipelineCreateInfo* infos,
                                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
    if (holds_next_build.exchange(false)) {
        build_started.set_value();
        was_outwaited = frames_done.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::timeout;
    }
    return real_build(device, cache, count, infos, allocator, pipelines);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL holding_loader(VkDevice device, const char* name) {
    const PFN_vkVoidFunction real = vkGetDeviceProcAddr(device, name);
    if (std::string_view(name) != "vkCreateComputePipelines") return real;
    real_build = reinterpret_cast<PFN_vkCreateComputePipelines>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(held_build);
}

}  // namespace

TEST_CASE("one thread's create does not hold up another's frames") {
    const Rig rig;
    rig.restart({.device = holding_loader});
    Player playing(rig);
    Player joining(rig, {.preset = ngx::Preset::lite, .by_hand = true});
    holds_next_build = true;
    std::future<Result> created = std::async(std::launch::async, [&] { return joining.feature().try_create(nullptr); });
    build_started.get_future().wait();
    std::ignore = playing.advance(3);
    frames_done.set_value();
    CHECK(created.get() == Result::success);
    CHECK_FALSE(was_outwaited);
}

TEST_CASE("a feature that names no device is made on the one that was initialised last") {
    const Rig a;
    const Rig b;
    REQUIRE(a.init() == Result::success);
    Player player(a, {.by_hand = true});
    ngx::Handle* handle = nullptr;
    REQUIRE(api().CreateFeature(nullptr, ngx::Feature::super_sampling, &player.parameters(), &handle) ==
            Result::success);
    REQUIRE(b.ngx().shutdown() == Result::success);
    CHECK(api().ReleaseFeature(handle) == Result::success);
}

TEST_CASE("after a second Init, a frame shows the device to be the same one") {
    const Rig rig;
    Player player(rig);
    std::ignore = player.advance(2);
    const auto memory_with_another = [&] { return Player(rig).handle() != nullptr ? rig.memory_bytes() : 0; };
    const uint64_t before = memory_with_another();
    REQUIRE(rig.init() == Result::success);
    const Image third = player.advance(1);
    CHECK(memory_with_another() == before);  // no second set of weights
    CHECK((third == plain_film(rig)[2]));
}

TEST_CASE("with the layer, a second Init is known to be of the same device", "[.repeat]") {
    const Rig rig;
    std::ignore = Player(rig).advance(1);
    const uint64_t before = rig.memory_bytes();
    REQUIRE(rig.init() == Result::success);
    Player(rig).release();
    CHECK(rig.memory_bytes() == before);  // and validation names whatever Shutdown leaves
}

// It leaves dead devices in the library, so it runs in a process of its own, with and without d4r's layer.
TEST_CASE("a device that was destroyed without Shutdown may give its address to a new one", "[.dead]") {
    const Variable no_validation("VK_INSTANCE_LAYERS", "");  // it would name what we are given no chance to free
    const VulkanDevice keeps_the_driver_loaded({});
    std::set<const void*> addresses;
    Image first;
    for (int round = 0; round < 40; ++round) {
        const Host host({.device = {.features = 0}, .library = library_path(), .initialise = false});
        REQUIRE(host.ngx().init(logging_info()) == Result::success);
        const Habits habits;
        Targets targets(host.device(), habits.scene.output, habits.layout());
        NgxFeature feature(host.ngx(), habits.feature());
        feature.create(nullptr);
        feature.bind(targets.draw(habits.shoot(0)));
        host.device().run([&](void* commands) { feature.evaluate(commands); });
        if (round == 0) first = targets.read_output();
        CHECK((targets.read_output() == first));
        if (!addresses.insert(host.device().native()).second) {
            feature.release();
            CHECK(host.ngx().shutdown() == Result::success);
            return;
        }
    }
    SKIP("no address came twice");
}

}  // namespace d4r::games
