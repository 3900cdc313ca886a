// The readers of sequence.json and of EXR files.
#include "tools/client/sequence.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <limits>
#include <numeric>
#include <string>

#include "program.hpp"
#include "tools/client/exr.hpp"
#include "tools/client/files.hpp"

using namespace d4r::client;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Parses a good manifest in which `from` has become `to`.
Sequence parse_with(std::string_view from, std::string_view to) {
    std::string text = R"({"render": [32, 18], "output": [64, 36], "hdr": true, "depth_inverted": false,
        "frames": [{"input": "a.exr", "jitter": [0, 0]},
                   {"input": "b.exr", "jitter": [0.25, -0.5], "reset": false, "reference": "r.exr"}]})";
    text.replace(text.find(from), from.size(), to);
    return parse_sequence(std::vector<uint8_t>(text.begin(), text.end()), "clip");
}

}  // namespace

TEST_CASE("A manifest means the same however it was saved", "[sequence]") {
    const auto [from, to] = GENERATE(table<std::string, std::string>({
        {"", ""},
        {"{", "\xEF\xBB\xBF{"},
        {"\n", "\r\n"},
        {"\n", " // a note\n"},
        {"[32, 18]", "[32.0, 1.8e1]"},
        {"{", R"({"version": 1, "fov_y": 0.9, )"},
        {R"("reset": false)", R"("reset": null)"},
    }));
    CAPTURE(to);
    const Sequence sequence = parse_with(from, to);
    CHECK(sequence.render == Size{32, 18});
    CHECK(sequence.output == Size{64, 36});
    CHECK(sequence.hdr);
    CHECK(!sequence.depth_inverted);
    REQUIRE(sequence.frames.size() == 2);
    CHECK(sequence.frames[0].reset);
    CHECK(!sequence.frames[0].reference);
    CHECK(!sequence.frames[1].reset);
    CHECK(sequence.frames[1].input == "clip/b.exr");
    CHECK(sequence.frames[1].reference == "clip/r.exr");
    CHECK(sequence.frames[1].jitter == Jitter{0.25F, -0.5F});
}

TEST_CASE("A fault in a manifest is named", "[sequence]") {
    const auto [from, to, words] = GENERATE(table<std::string, std::string, std::string>({
        {"{", R"({"version": 2, )", R"("version" must be 1)"},
        {R"("hdr")", R"("HDR")", R"("hdr" is missing)"},
        {"true", R"("yes")", R"("hdr" must be true or false, not "yes")"},
        {"[32, 18]", "[32.5, 18]", R"("render" must be [width, height])"},
        {"[32, 18]", "[-32, 18]", R"("render" must be)"},
        {"[32, 18]", "[65, 18]", "render size 65x18"},
        {"[32, 18]", std::string(200'000, '[') + std::string(200'000, ']'), "not a nested array"},
        {"[64, 36]", "[64, 8193]", "8192x8192"},
        {"0.25", "0.75", R"(frame 1: "jitter" must be)"},
        {R"("b.exr")", "7", R"(frame 1: "input" must be a file name)"},
        {R"("frames": [)", R"("frames": [], "other": [)", "at least one frame"},
        {R"("frames": [)", R"("frames": [3, )", "frame 0: must be a JSON object"},
        {"}]}", "},]}", "line 3"},
    }));
    CHECK_THROWS_WITH(parse_with(from, to), ContainsSubstring(words));
}

TEST_CASE("A manifest with too many frames is refused", "[sequence]") {
    std::string frames = R"("frames": [)";
    for (size_t count = 2; count < max_sequence_frames; ++count) frames += R"({"input": "a", "jitter": [0, 0]},)";
    CHECK(parse_with(R"("frames": [)", frames).frames.size() == max_sequence_frames);
    CHECK_THROWS_WITH(parse_with(R"("frames": [)", frames + "{},"), ContainsSubstring("the limit is 20000"));
}

TEST_CASE("An EXR file keeps its channels, and is refused wherever it is cut", "[exr]") {
    const d4r::test::Workspace work;
    const std::filesystem::path path = work / "image.exr";
    Image image({3, 35}, input_channels.size());
    std::iota(image.values().begin(), image.values().end(), -100.0F);
    write_exr(path, image, input_channels);
    CHECK(read_exr(path, image.size(), input_channels) == image);
    CHECK(read_exr(path, image.size(), rgb_channels) == image.slice(0, 3));

    for (uintmax_t length = std::filesystem::file_size(path); length-- > 0;) {
        CAPTURE(length);
        std::filesystem::resize_file(path, length);
        REQUIRE_THROWS_AS(check_exr(path, image.size(), input_channels), FileError);
    }
}

TEST_CASE("An EXR file's line order does not turn it over", "[exr]") {
    const d4r::test::Workspace work;
    Image image({2, 3}, 3);
    std::iota(image.values().begin(), image.values().end(), 0.0F);
    write_exr(work / "image.exr", image, rgb_channels);

    std::vector<uint8_t> bytes = read_file(work / "image.exr", 4096);
    constexpr char attribute[] = "lineOrder\0lineOrder\0\1\0\0";  // name, type and size; the value follows
    const auto found = std::ranges::search(bytes, attribute);
    REQUIRE(!found.empty());
    *found.end() = 1;  // decreasing y
    write_file(work / "image.exr", bytes);
    CHECK(read_exr(work / "image.exr", image.size(), rgb_channels) == image);
}

TEST_CASE("A reference must be finite", "[exr]") {
    const d4r::test::Workspace work;
    const Image image({64, 36}, 3, std::numeric_limits<float>::infinity());
    write_exr(work / "r.exr", image, rgb_channels);
    CHECK_THROWS_WITH(read_reference(parse_with("", ""), work / "r.exr"), ContainsSubstring("not finite"));
}
