// The Windows test game, in a folder of its own under Wine, against the Linux one.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>

#include "stored_scene.hpp"
#include "tools/client/exr.hpp"
#include "tools/client/score.hpp"

using namespace d4r::client;
using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr SceneDesc scene{.render = {36, 20}, .output = {72, 40}};
constexpr uint32_t frame_count = 16;

/// Lays out a game with the core beside it, and gives the command that starts it.
Arguments install_game(const Workspace& work, const std::string& overrides = "") {
    const char* build = std::getenv("D4R_WINDOWS_BUILD");
    if (!build) SKIP("needs the Windows build and Wine, which ./dev test provides");
    for (const char* file : {"tools/cli/d4r.exe", "ngx_shim/_nvngx.dll", "tests/interop/d3d12/double/d3d12.dll"}) {
        const std::filesystem::path source = std::filesystem::path(build) / file;
        std::filesystem::copy_file(source, work / source.filename());
    }
    return {"WINEDLLOVERRIDES=_nvngx,nvngx,d3d12=n" + overrides, D4R_WINE, "./d4r.exe"};
}

Arguments operator+(Arguments first, const Arguments& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Image read_output(const std::filesystem::path& folder, uint32_t index) {
    return displayed(read_exr(folder / fmt::format("output-{:03}.exr", index), scene.output, rgb_channels));
}

}  // namespace

TEST_CASE("Every API under Wine matches Linux, with and without the layer") {
    const Workspace work;
    const Arguments game = install_game(work);
    store_scene(work / "clip", scene, frame_count);
    for (const char* backend : {"fp32", "fp16", "coopmat"})
        work.succeed({"upscale", "clip", "-o", backend, "--backend", backend});
    const bool with_layer = GENERATE(false, true);

    for (const std::string api : {"vulkan", "d3d11", "d3d12"}) {
        // vkd3d-proton reports its features by itself.
        const std::string backend = with_layer ? "coopmat" : api == "d3d12" ? "fp16" : "fp32";
        CAPTURE(api, with_layer);
        const std::string folder = "résultat 出力 " + api;
        const Arguments layer{with_layer ? "D4R_LAYER=1" : "D4R_LAYER=0", "VK_ADD_IMPLICIT_LAYER_PATH=" D4R_LAYER_DIR};
        const Outcome outcome =
            work.run(layer + game + Arguments{"upscale", "clip", "-o", folder, "--api", api, "--plain-device", "-v"});
        CAPTURE(outcome.out, outcome.err);
        REQUIRE(outcome.status == 0);
        CHECK_THAT(outcome.err, ContainsSubstring("backend " + backend + " ("));
        CHECK_THAT(outcome.err, ContainsSubstring("Wrote 16 frames to " + folder));
        for (uint32_t index = 0; index < frame_count; ++index) {
            CAPTURE(index);
            CHECK(psnr(read_output(work / folder, index), read_output(work / backend, index)) >= 50);
        }
    }
}

TEST_CASE("Preset M under Wine matches Linux, and differs from E") {
    const Workspace work;
    const Arguments game = install_game(work);
    constexpr uint32_t frames = 3;
    store_scene(work / "clip", scene, frames);
    const Arguments upscale{"upscale", "clip", "--backend", "fp32", "--preset"};
    work.succeed(upscale + Arguments{"E", "-o", "e"});
    work.succeed(upscale + Arguments{"M", "-o", "linux"});

    const Outcome outcome = work.run(game + upscale + Arguments{"M", "-o", "wine", "--api", "vulkan", "-v"});
    CAPTURE(outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK_THAT(outcome.err, ContainsSubstring("preset M (asked for)"));
    const Image on_linux = read_output(work / "linux", frames - 1);
    CHECK(psnr(read_output(work / "wine", frames - 1), on_linux) >= 60);
    const double from_e = psnr(read_output(work / "e", frames - 1), on_linux);
    CHECK(from_e > 20);
    CHECK(from_e < 60);
}

TEST_CASE("The Windows game names a missing file, whatever its letters") {
    const Workspace work;
    check_refusal(work.run(install_game(work) + Arguments{"upscale", "nulle part 出", "--score"}), "nulle part 出");
}

TEST_CASE("The real vkd3d-proton matches Linux, on fp16 with and without the layer") {
    const char* vkd3d = std::getenv("D4R_VKD3D_PROTON");
    if (!vkd3d) SKIP("D4R_VKD3D_PROTON names no folder with vkd3d-proton's d3d12.dll and d3d12core.dll");
    const Workspace work;
    const Arguments game = install_game(work, ";d3d12core=n");
    for (const char* file : {"d3d12.dll", "d3d12core.dll"}) {
        std::filesystem::copy_file(std::filesystem::path(vkd3d) / file, work / file,
                                   std::filesystem::copy_options::overwrite_existing);
    }
    store_scene(work / "clip", scene, frame_count);
    work.succeed({"upscale", "clip", "-o", "linux", "--backend", "fp16"});

    for (const std::string layer : {"D4R_LAYER=0", "D4R_LAYER=1"}) {
        const Arguments settings{layer, "VK_ADD_IMPLICIT_LAYER_PATH=" D4R_LAYER_DIR};
        const Outcome outcome =
            work.run(settings + game + Arguments{"upscale", "clip", "-o", layer, "--api", "d3d12", "-v"});
        CAPTURE(layer, outcome.out, outcome.err);
        REQUIRE(outcome.status == 0);
        CHECK_THAT(outcome.err, ContainsSubstring("backend fp16 ("));
        for (uint32_t index = 0; index < frame_count; ++index) {
            CAPTURE(index);
            CHECK(psnr(read_output(work / layer, index), read_output(work / "linux", index)) >= 50);
        }
    }
}
