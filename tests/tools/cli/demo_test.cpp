// `d4r demo`, and what all commands share.
#include <stb/stb_image.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>

#include "program.hpp"

using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("The demo beats bicubic and writes its picture", "[demo]") {
    const Workspace work;
    Arguments arguments{
        "demo", "--output", "128x72", "--frames", "16", "--backend", "fp16", "-o", "new folder/street.png"};
    if (GENERATE(false, true)) arguments.emplace_back("--ldr");
    const std::string out = work.succeed(arguments);
    CAPTURE(arguments, out);

    const auto number_after = [&](std::string_view label) {
        return std::stod(out.substr(out.find(label)).substr(label.size()));
    };
    const double bicubic = number_after("bicubic PSNR");
    const double upscaled = number_after("d4r     PSNR");
    CHECK(bicubic > 15);
    CHECK(upscaled > bicubic + 3);

    int width = 0;
    int height = 0;
    REQUIRE(stbi_info((work / "new folder/street.png").c_str(), &width, &height, nullptr) == 1);
    CHECK(width >= 3 * 128);
    CHECK(height > 2 * 72);
}

TEST_CASE("Help and version need no device", "[usage]") {
    const Workspace work;
    CHECK(work.succeed({"--version"}) == "d4r " D4R_VERSION "\n");
    for (const char* command : {"demo", "upscale", "bench"}) {
        CHECK_THAT(work.succeed({"--help"}), ContainsSubstring(command));
        CHECK_THAT(work.succeed({command, "--help"}), ContainsSubstring("--backend") && ContainsSubstring("Example"));
    }
    CHECK(work.d4r({}).status == 2);
}

TEST_CASE("A wrong argument is named", "[usage]") {
    const Workspace work;
    check_refusal(work.d4r({"dmeo"}), "dmeo", 2);
    check_refusal(work.d4r({"demo", "--backend", "fp8"}), "fp32,fp16,coopmat", 2);
    check_refusal(work.d4r({"demo", "--preset", "Z"}), "--preset", 2);
    check_refusal(work.d4r({"demo", "--frames", "0"}), "--frames", 2);
    check_refusal(work.d4r({"bench", "--output", "4K"}), "'4K' is not a size", 2);
    check_refusal(work.d4r({"bench", "--render", "-1x5"}), "'-1x5' is not a size", 2);
    check_refusal(work.d4r({"upscale", "."}), "-o DIR or --score", 2);
    check_refusal(work.d4r({"demo", "--output", "8193x100"}), "32x32 to 8192x8192");
    check_refusal(work.d4r({"bench", "--output", "31x100"}), "32x32 to 8192x8192");
    check_refusal(work.d4r({"bench", "--render", "65x64", "--output", "64x64"}), "render size 65x64");
}

TEST_CASE("A machine without the device gets one message", "[device]") {
    const Workspace work;
    check_refusal(work.run({"VK_DRIVER_FILES=none.json", D4R_PROGRAM, "demo"}), "no usable Vulkan device");
    check_refusal(work.d4r({"demo", "--device", "Voodoo"}), "matches 'Voodoo'; this machine has 0: ");
    check_refusal(work.d4r({"demo", "--device", "99"}), "matches '99'");
}

TEST_CASE("A backend that the device cannot run is an error", "[device]") {
    const Workspace work;
    // With vectors this narrow, lavapipe has no cooperative matrices.
    const Outcome outcome = work.run({"LP_NATIVE_VECTOR_WIDTH=128", D4R_PROGRAM, "demo", "--output", "32x32",
                                      "--device", "LLVMpipe", "--backend", "coopmat"});
    if (outcome.err.find("matches 'LLVMpipe'") != std::string::npos) SKIP("needs lavapipe");
    check_refusal(outcome, "the coopmat backend");
}

TEST_CASE("The library is found relative to the program, or named", "[library]") {
    const Workspace work;
    std::filesystem::create_directories(work / "moved/bin");
    std::filesystem::copy(D4R_PROGRAM, work / "moved/bin/d4r");
    std::filesystem::create_symlink(work / "moved/bin/d4r", work / "link");
    const auto demo = [&](const Arguments& more) {
        Arguments command{"./link", "demo", "--output", "32x32", "--frames", "1", "--backend", "fp16"};
        command.insert(command.end(), more.begin(), more.end());
        return work.run(command);
    };

    check_refusal(demo({}), "name it with --library");
    check_refusal(demo({"--library", "absent.so"}), "absent.so");
    CHECK(demo({"--library", D4R_LIBRARY}).status == 0);

    const std::filesystem::path libdir = (work / "moved/bin" / D4R_LIBDIR_FROM_BINDIR).lexically_normal();
    std::filesystem::create_directories(libdir);
    std::filesystem::copy(D4R_LIBRARY, libdir / "libnvidia-ngx.so.1");
    CHECK(demo({}).status == 0);
    CHECK(std::filesystem::exists(work / "d4r-demo.png"));
}
