// The release's captures, and the test game's on every API.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>

#include "studio.hpp"
#include "tools/client/exr.hpp"

using namespace d4r;
using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;

namespace {

std::string stored(const std::string& name) {
    return D4R_RELEASED "/captures/" + name + ".d4rc";
}

}  // namespace

TEST_CASE("The release's captures replay with its weights, but for rounding") {
    const std::string file = stored(GENERATE("linux-vulkan", "wine-vulkan", "wine-d3d11", "wine-d3d12"));
    CAPTURE(file);
    const Report report = replay(Workspace(), file, {"--backend", "fp32", "--model", D4R_RELEASED "/models/e.d4rm"});
    CHECK(report.compared == 8);
    CHECK(report.lowest_psnr >= 45);
}

TEST_CASE("A capture from each API under Wine replays bit for bit on Linux") {
    const char* windows_build = std::getenv("D4R_WINDOWS_BUILD");
    if (!windows_build) SKIP("needs the Windows build and Wine, which ./dev test provides");
    const Workspace work;
    const Outcome outcome = work.run({D4R_CAPTURES "/record", windows_build});
    CAPTURE(outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);

    for (const std::string api : {"vulkan", "d3d11", "d3d12"}) {
        CAPTURE(api);
        const std::filesystem::path file = work / ("wine-" + api + ".d4rc");
        CHECK(runtime::capture::find<std::string>(OpenCapture(file).reader.calls().front().notes, "api") == api);
        check_identical(replay(work, file), 8);
    }
}

TEST_CASE("A replay takes another preset, writes both pictures and reports their difference") {
    const Workspace work;
    const Outcome outcome =
        work.d4r({"replay", stored("linux-vulkan"), "-o", "out/put", "--preset", "f", "--backend", "fp16"});
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK_THAT(outcome.err, ContainsSubstring("preset F, backend fp16"));
    CHECK_THAT(outcome.out, ContainsSubstring("0 of 8 compared frames are bit-identical; the lowest PSNR is "));

    OpenCapture capture(stored("linux-vulkan"));
    const runtime::capture::Texels texels =
        capture.reader.texels(capture.find(runtime::capture::Kind::evaluate).back(), runtime::capture::Role::output);
    const client::Image recorded = client::unpack(texels, scene.output, client::formats::rgba16f).slice(0, 3);
    CHECK((read_exr(work / "out/put/recorded-007.exr", scene.output, client::rgb_channels) == recorded));
    CHECK((read_exr(work / "out/put/output-007.exr", scene.output, client::rgb_channels) != recorded));
}

TEST_CASE("A replay takes any setting, and writes the frames of a range side by side") {
    const Workspace work;
    const std::string model = D4R_RELEASED "/models/e.d4rm";
    const Arguments range{"--backend", "fp32", "--frames", "2-3", "--model", model};
    Arguments changed = range;
    changed.insert(changed.end(), {"--set", "DebugView=depth", "--png", "sides"});
    CHECK(replay(work, stored("linux-vulkan"), range).lowest_psnr >= 45);
    const Report report = replay(work, stored("linux-vulkan"), changed);
    CHECK(report.compared == 2);
    CHECK(report.lowest_psnr < 25);
    CHECK(work.run({"ls", "sides"}).out == "frame-002.png\nframe-003.png\n");
    check_refusal(work.d4r({"replay", stored("linux-vulkan"), "--set", "Sharpness=2"}), "Sharpness");
    check_refusal(work.d4r({"replay", stored("linux-vulkan"), "--frames", "8-9"}), "only frames 0 to 7");
}

TEST_CASE("A cut keeps the frames of its range, and replaces no file") {
    const Workspace work;
    const Arguments command{"replay", stored("wine-d3d11"), "--frames", "3-5", "--cut", "part.d4rc"};
    work.succeed(command);
    OpenCapture whole(stored("wine-d3d11"));
    OpenCapture part(work / "part.d4rc");
    const std::vector<size_t> frames = part.find(runtime::capture::Kind::evaluate);
    REQUIRE(frames.size() == 3);
    CHECK(part.reader.texels(frames.front(), runtime::capture::Role::colour) ==
          whole.reader.texels(whole.find(runtime::capture::Kind::evaluate).at(3), runtime::capture::Role::colour));
    CHECK(replay(work, work / "part.d4rc").compared == 3);
    check_refusal(work.d4r(command), "exists already");
}

TEST_CASE("A capture's calls are listed without a GPU") {
    const Outcome outcome =
        Workspace().run({"VK_DRIVER_FILES=none", D4R_PROGRAM, "replay", "--list", stored("wine-d3d11")});
    CHECK(outcome.status == 0);
    for (const char* words :
         {"api = d3d11", "output.width = 64", "in force: preset = E", "feature 1, frame 7",
          "jitter.x = ", "PerfQualityValue = 0", "colour = VkFormat 97, 32x18 at (0, 0) of 32x18"}) {
        CHECK_THAT(outcome.out, ContainsSubstring(words));
    }
}
