// A clean run means something only if the layer is listening, so these tests provoke it.
#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_contains.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

namespace d4r::test {

namespace vk = engine::vk;
using Catch::Matchers::Contains;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("the validation layer reports a copy past the end of a buffer") {
    const Gpu gpu(engine::Backend::fp32);
    const vk::Buffer large(gpu.context(), 64);
    const vk::Buffer small(gpu.context(), 32);
    vk::Commands(gpu.context(), client::VulkanCommands(gpu.vulkan()).begin()).copy(large, small);
    CHECK_THAT(take_validation_messages(), Contains(ContainsSubstring("VUID-vkCmdCopyBuffer")));
}

TEST_CASE("synchronisation validation reports a missing barrier") {
    const Gpu gpu(engine::Backend::fp32);
    const vk::Buffer first(gpu.context(), 64);
    const vk::Buffer second(gpu.context(), 64);
    const vk::Buffer third(gpu.context(), 64);
    client::VulkanCommands(gpu.vulkan()).record([&](VkCommandBuffer buffer) {
        vk::Commands(gpu.context(), buffer).copy(first, second);
        vk::Commands(gpu.context(), buffer).copy(second, third);
    });
    CHECK_THAT(take_validation_messages(), Contains(ContainsSubstring("SYNC-HAZARD-READ-AFTER-WRITE")));
}

}  // namespace d4r::test
