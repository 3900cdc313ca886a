// Vulkan devices that a game has set up in its own way. Validation reports any use of a feature that is not enabled.
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/player.hpp"

namespace d4r::games {
namespace {

TEST_CASE_METHOD(Row, "A robust or an old device gives the same picture", "[row18][vulkan][ffx][xess][d4r]") {
    const auto options = GENERATE(values<DeviceOptions>({
        {.features = 0, .robust = true},
        {.features = ngx::device_feature::shader_float16, .robust = true},
        {.features = 0, .vulkan_version = VK_API_VERSION_1_1},
    }));
    CAPTURE(options.features, options.vulkan_version, options.robust);
    const Film& expected = plain_film(rig);
    const Rig other(options, Rig::Start::initialised, rig.front());
    if (rig.front() == Front::ngx) other.ngx().has_vague_ranges = true;
    Player player(other, {.output = {formats::rgba16f}});
    CHECK(player.feature<Feature>().backend() == (options.features != 0 ? ngx::Backend::fp16 : ngx::Backend::fp32));
    CHECK(likeness(player.play(), expected) >= same_picture);
}

}  // namespace
}  // namespace d4r::games
