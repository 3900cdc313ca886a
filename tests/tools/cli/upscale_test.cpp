#include <fmt/format.h>
#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "stored_scene.hpp"
#include "tools/client/exr.hpp"
#include "tools/client/game.hpp"
#include "tools/client/scene.hpp"
#include "tools/client/score.hpp"
#include "tools/client/sequence.hpp"

using namespace d4r::client;
using namespace d4r::test;
using Catch::Matchers::WithinAbs;

namespace {

constexpr Size render{33, 19};
constexpr Size output{65, 37};
constexpr uint32_t frame_count = 5;
constexpr uint32_t first_scored = 3;

void write_sequence(const Workspace& work, const SceneDesc& scene, bool with_references = true) {
    store_scene(work / "clip", scene, frame_count, with_references ? first_scored : frame_count);
}

Image read_result(const Workspace& work, uint32_t index) {
    return read_exr(work / fmt::format("out/output-{:03}.exr", index), output, rgb_channels);
}

}  // namespace

TEST_CASE("upscale gives what a game gets from the same frames", "[upscale]") {
    const auto [hdr, depth_inverted, auto_exposure] =
        GENERATE(table<bool, bool, bool>({{true, true, false}, {false, false, false}, {true, false, true}}));
    CAPTURE(hdr, depth_inverted, auto_exposure);
    const SceneDesc scene{.render = render, .output = output, .hdr = hdr, .depth_inverted = depth_inverted};
    const Workspace work;
    write_sequence(work, scene);
    Arguments arguments{"upscale", "clip", "-o", "out", "--preset", "E", "--backend", "fp16"};
    if (auto_exposure) arguments.emplace_back("--auto-exposure");
    CHECK(work.succeed(arguments).empty());

    const Host host({.library = D4R_LIBRARY});
    Game game(host, {render, output, hdr, depth_inverted, auto_exposure, d4r::ngx::Preset::e, d4r::ngx::Backend::fp16});
    for (uint32_t index = 0; index < frame_count; ++index) {
        game.evaluate(render_scene(scene, index));
        CHECK(psnr(read_result(work, index), game.read_output()) > 90);
    }
}

TEST_CASE("upscale scores its output, with or without writing it", "[upscale]") {
    const SceneDesc scene{.render = render, .output = output};
    const Workspace work;
    write_sequence(work, scene);
    const std::string line = work.succeed({"upscale", "clip/sequence.json", "--score", "--backend", "fp16"});
    CHECK(work.succeed({"upscale", "clip", "--score", "-o", "out", "--backend", "fp16"}) == line);

    Scorer scorer;
    for (uint32_t index = first_scored; index < frame_count; ++index) {
        scorer.add(index, read_result(work, index), render_scene_reference(scene, index));
    }
    const auto printed = nlohmann::json::parse(line);
    CHECK_THAT(printed.at("psnr").get<double>(), WithinAbs(scorer.scores().psnr.value(), 1e-4));
    CHECK_THAT(printed.at("psnr_early").get<double>(), WithinAbs(scorer.scores().psnr_early.value(), 1e-4));
    CHECK_THAT(printed.at("tpsnr").get<double>(), WithinAbs(scorer.scores().tpsnr.value(), 1e-4));
}

TEST_CASE("upscale refuses a bad file before it starts", "[upscale][refusal]") {
    const Workspace work;
    write_sequence(work, {.render = render, .output = output});
    const std::filesystem::path last = work / "clip/entrée 4.exr";
    const auto refuses = [&](std::string_view words) {
        check_refusal(work.d4r({"upscale", "clip", "-o", "out", "--score"}), words);
        CHECK(!std::filesystem::exists(work / "out"));
    };

    SECTION("no manifest") {
        std::filesystem::remove(work / "clip/sequence.json");
        refuses("sequence.json: No such file");
    }
    SECTION("truncated manifest") {
        std::filesystem::resize_file(work / "clip/sequence.json", 60);
        refuses("sequence.json: is not valid UTF-8 JSON");
    }
    SECTION("huge manifest") {
        std::filesystem::resize_file(work / "clip/sequence.json", max_manifest_bytes + 1);
        refuses("the limit is");
    }
    SECTION("missing input") {
        std::filesystem::remove(last);
        refuses("entrée 4.exr: No such file");
    }
    SECTION("truncated input") {
        std::filesystem::resize_file(last, std::filesystem::file_size(last) - 1);
        refuses("entrée 4.exr: is truncated");
    }
    SECTION("input of another type") {
        std::ofstream(last) << "not an image at all";
        refuses("entrée 4.exr: is not an OpenEXR file");
    }
    SECTION("wrongly sized input") {
        write_exr(last, Image({34, 19}, input_channels.size()), input_channels);
        refuses("entrée 4.exr: is 34x19, not 33x19");
    }
    SECTION("input without depth") {
        write_exr(last, Image(render, 3), rgb_channels);
        refuses("entrée 4.exr: has no channel 'Z'");
    }
    SECTION("wrongly sized reference") {
        write_exr(work / "clip/reference-4.exr", Image(render, 3), rgb_channels);
        refuses("reference-4.exr: is 33x19, not 65x37");
    }
    SECTION("nothing to score") {
        write_sequence(work, {.render = render, .output = output}, /*with_references=*/false);
        refuses("no frame has a \"reference\"");
    }
}

TEST_CASE("A pipe in place of any file that is read is refused at once", "[upscale][refusal]") {
    const std::string file = GENERATE("clip/sequence.json", "clip/entrée 4.exr", "clip/reference-4.exr", "pipe");
    CAPTURE(file);
    const Workspace work;
    write_sequence(work, {.render = render, .output = output});
    std::filesystem::remove(work / file);
    REQUIRE(mkfifo((work / file).c_str(), 0600) == 0);
    const auto refuses = [&](const Arguments& arguments, const std::string& words) {
        Arguments command{"timeout", "60", D4R_PROGRAM};
        command.insert(command.end(), arguments.begin(), arguments.end());
        check_refusal(work.run(command), words);
    };
    const std::string reason = file + ": is not a regular file";
    if (file != "pipe") return refuses({"upscale", "clip", "--score"}, reason);
    refuses({"upscale", file, "--score"}, reason);
    refuses({"upscale", "clip", "--score", "--library", file}, reason);
    refuses({"upscale", "clip", "--score", "--model", file}, "the model cannot be read");
    refuses({"replay", file}, file + ": is not a file");
}

TEST_CASE("upscale says when it cannot write", "[upscale]") {
    const Workspace work;
    write_sequence(work, {.render = render, .output = output});
    std::ofstream(work / "taken") << "a file";
    check_refusal(work.d4r({"upscale", "clip", "-o", "taken", "--backend", "fp16"}),
                  "taken: cannot create this folder");
}

TEST_CASE("upscale scores the same through every ABI, and nearly so without depth", "[upscale]") {
    const Workspace work;
    write_sequence(work, {.render = render, .output = output});
    const auto score = [&](Arguments arguments) {
        arguments.insert(arguments.begin(), {"upscale", "clip", "--score", "--backend", "fp16"});
        return nlohmann::json::parse(work.succeed(arguments)).at("psnr").get<double>();
    };
    const double usual = score({});
    for (const char* abi : {"ffx", "XeSS", "d4r"}) CHECK_THAT(score({"--abi", abi}), WithinAbs(usual, 0.05));
    CHECK(score({"--abi", "xess", "--no-depth"}) > usual - 0.3);
}
