// A host that, like vkd3d-proton, binds its descriptor heaps once and takes them to stay bound.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "common/heap_rebinding.hpp"
#include "tests/proxy/application.hpp"

namespace d4r::test {
namespace {

VkDevice create_heap_device(Application& application) {
    if (!application.sees(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME)) SKIP("this driver has no descriptor heaps");
    VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                         .bufferDeviceAddress = VK_TRUE};
    const VkPhysicalDeviceDescriptorHeapFeaturesEXT heaps{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT, &v12, VK_TRUE};
    VkDevice device =
        application.create_device(&heaps, {VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME});
    REQUIRE(device != VK_NULL_HANDLE);
    return device;
}

/// lavapipe keeps a heap across descriptor sets, so no shader could show what is bound. But validation lies below the
/// layer, and names the address of each of these made-up heaps as it passes. Nothing is submitted.
class HeapHost {
public:
    using Addresses = std::vector<VkDeviceAddress>;
    static constexpr VkDeviceAddress resources = 0xa0a000, other_resources = 0xb0b000, samplers = 0xc0c000;

    HeapHost() {
        const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
        REQUIRE(vkCreateCommandPool(device_, &pool, nullptr, &pool_) == VK_SUCCESS);
    }
    ~HeapHost() { vkDestroyCommandPool(device_, pool_, nullptr); }
    HeapHost(const HeapHost&) = delete;
    HeapHost& operator=(const HeapHost&) = delete;

    [[nodiscard]] VkCommandBuffer begin_new() const {
        const VkCommandBufferAllocateInfo one{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
        VkCommandBuffer commands = VK_NULL_HANDLE;
        REQUIRE(vkAllocateCommandBuffers(device_, &one, &commands) == VK_SUCCESS);
        begin(commands);
        return commands;
    }

    static void begin(VkCommandBuffer commands) {
        const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        REQUIRE(vkBeginCommandBuffer(commands, &info) == VK_SUCCESS);
    }

    void bind(VkCommandBuffer commands, VkDeviceAddress address) {
        const char* name = address == samplers ? "vkCmdBindSamplerHeapEXT" : "vkCmdBindResourceHeapEXT";
        const VkBindHeapInfoEXT heap{.sType = VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT, .heapRange = {address, 4096}};
        reinterpret_cast<PFN_vkCmdBindResourceHeapEXT>(vkGetDeviceProcAddr(device_, name))(commands, &heap);
        CHECK(take_bound() == Addresses{address});
    }

    [[nodiscard]] Addresses rebind(VkCommandBuffer commands) {
        heap_rebinding::Rebinder(vkGetDeviceProcAddr, device_).rebind(commands);
        return take_bound();
    }

private:
    Addresses take_bound() {
        Addresses bound;
        for (const VkDeviceAddress address :
             {resources, other_resources, samplers, heap_rebinding::signal.heapRange.address}) {
            if (application_.expect_messages(fmt::format("{:#x}", address)) != 0) bound.push_back(address);
        }
        application_.expect_messages("HeapEXT(): pBindInfo->");
        return bound;
    }

    Application application_{{.engine = "vkd3d"}};
    VkDevice device_ = create_heap_device(application_);
    VkCommandPool pool_ = VK_NULL_HANDLE;
};

TEST_CASE_METHOD(HeapHost, "the layer binds each command buffer's last heaps again", "[heaps]") {
    VkCommandBuffer first = begin_new();
    VkCommandBuffer second = begin_new();
    bind(first, other_resources);
    bind(first, samplers);
    bind(first, resources);
    bind(second, other_resources);
    CHECK(rebind(first) == Addresses{resources, samplers});
    CHECK(rebind(second) == Addresses{other_resources});
    CHECK(rebind(first) == Addresses{resources, samplers});
    CHECK(vkEndCommandBuffer(first) == VK_SUCCESS);
}

TEST_CASE_METHOD(HeapHost, "the heaps of a dropped recording are not bound in the next", "[heaps]") {
    VkCommandBuffer commands = begin_new();
    bind(commands, resources);
    REQUIRE(vkResetCommandBuffer(commands, 0) == VK_SUCCESS);
    begin(commands);
    CHECK(rebind(commands).empty());
}

TEST_CASE("the layer notes no heaps but vkd3d-proton's", "[heaps]") {
    const auto [engine, layer, works] = GENERATE(table<const char*, const char*, bool>(
        {{"vkd3d", "1", true}, {"vkd3d", "0", false}, {"DXVK", "1", false}, {"a game", "1", false}}));
    Application application({.engine = engine, .layer_switch = layer});
    CHECK(heap_rebinding::Rebinder(vkGetDeviceProcAddr, create_heap_device(application)).works() == works);
    CHECK_FALSE(heap_rebinding::Rebinder(vkGetDeviceProcAddr, application.create_device()).works());
}

}  // namespace
}  // namespace d4r::test
