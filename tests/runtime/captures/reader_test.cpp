// The format, without a GPU.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

#include "runtime/capture/compression.hpp"
#include "runtime/capture/description.hpp"
#include "runtime/capture/texel_layout.hpp"
#include "studio.hpp"

using namespace d4r::runtime::capture;
using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;

namespace {

const Texels grey(size_t{2} * 2 * 4, std::byte{0x80});

Call frame() {
    Call call{.kind = Kind::evaluate, .feature = 1, .parameters = {{"Reset", 1U}, {"Jitter.Offset.X", 0.25F}}};
    for (const Role role : {Role::colour, Role::depth, Role::motion, Role::output}) {
        call.images.push_back({role, VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_UNORM, {3, 3}, {1, 1}, {2, 2}});
    }
    return call;
}

std::string bytes_of(Call call) {
    const std::string stored = compress(grey, 4);
    for (Image& image : call.images) image.stored_bytes = static_cast<uint32_t>(stored.size());
    std::string bytes = describe(call);
    for (size_t count = 0; count < call.images.size(); ++count) bytes += stored;
    return bytes;
}

void read_all(const std::string& bytes) {
    std::istringstream stream(bytes);
    Reader reader(stream);
    for (size_t index = 0; index < reader.calls().size(); ++index) {
        for (const Image& image : reader.calls()[index].images) {
            const Texels texels = reader.texels(index, image.role);
            CHECK((texels == grey));
        }
    }
}

std::string repeated(const Call& call, size_t count) {
    const std::string one = bytes_of(call);
    std::string bytes = file_header();
    for (; count > 0; --count) bytes += one;
    return bytes;
}

}  // namespace

TEST_CASE("A capture cut at any byte keeps its whole frames") {
    const std::string whole = repeated(frame(), 2) + describe({.kind = Kind::end});
    const size_t frame_bytes = bytes_of(frame()).size();
    for (size_t length = file_header().size(); length <= whole.size(); ++length) {
        CAPTURE(length);
        std::istringstream stream(whole.substr(0, length));
        const Reader reader(stream);
        REQUIRE(reader.frame_count() == (length - file_header().size()) / frame_bytes);
        REQUIRE(reader.is_cut_short() == (length < whole.size()));
        if (reader.frame_count() > 0) REQUIRE((reader.calls().front().parameters == frame().parameters));
    }
    read_all(whole);
    read_all(repeated(frame(), 2) + std::string(4096, '\0'));
}

TEST_CASE("A damaged capture is refused with the cause") {
    const auto check_changed = [](const char* words, void (*change)(Call&)) {
        Call call = frame();
        change(call);
        CHECK_THROWS_WITH(read_all(repeated(call, 1)), ContainsSubstring(words));
    };
    check_changed("unknown kind", [](Call& call) { call.kind = Kind{99}; });
    check_changed("lacks its output", [](Call& call) { call.images.pop_back(); });
    check_changed("two images", [](Call& call) { call.images[1].role = Role::colour; });
    check_changed("unknown role", [](Call& call) { call.images[1].role = Role{6}; });
    check_changed("unknown format", [](Call& call) { call.images[0].format = VK_FORMAT_D16_UNORM; });
    check_changed("outside its texture", [](Call& call) { call.images[0].origin.x = INT32_MAX; });
    check_changed("image's size", [](Call& call) { call.images[0].size.width = 1; });

    std::string bytes = repeated(frame(), 1);
    bytes.back() ^= 1;
    CHECK_THROWS_WITH(read_all(bytes), ContainsSubstring("checksum"));
    bytes[magic.size()] = 3;
    CHECK_THROWS_WITH(read_all(bytes), ContainsSubstring("has capture format 3, and this d4r reads formats 1 to 2"));
}

TEST_CASE("A capture past a limit is refused") {
    Call huge = frame();
    huge.images[0].texture.width = max_image_side + 1;
    CHECK_THROWS_WITH(read_all(repeated(huge, 1)), ContainsSubstring("the limit is 16384 a side"));
    huge.images[0].texture = {max_image_side, max_image_side};
    huge.images[0].format = VK_FORMAT_R16G16B16A16_SFLOAT;
    CHECK_THROWS_WITH(read_all(repeated(huge, 1)), ContainsSubstring("1024 MiB"));
    CHECK_THROWS_WITH(read_all(repeated(frame(), max_frames + 1)), ContainsSubstring("limit of 10000 frames"));
    CHECK_THROWS_WITH(read_all(repeated({}, max_calls + 1)), ContainsSubstring("limit of 50000 calls"));
    const Call wordy{.notes = {{"note", std::string(max_text_bytes, 'x')}}};
    CHECK_THROWS_WITH(read_all(repeated(wordy, 32 << 10)), ContainsSubstring("bytes of descriptions"));
    CHECK_THROWS_WITH(read_all(file_header() + "\xFF\xFF\xFF\x7F"), ContainsSubstring("in a call's description"));
}

TEST_CASE("Texels decode to their values") {
    const auto rgb = [](VkFormat format, uint64_t bits) {
        const TexelLayout& layout = *texel_layout(format);
        const auto texel = std::as_bytes(std::span(&bits, 1));
        return std::array{layout.decode(texel, 0), layout.decode(texel, 1), layout.decode(texel, 2)};
    };
    using Rgb = std::array<float, 3>;
    CHECK(rgb(VK_FORMAT_B8G8R8A8_UNORM, 0x00FF3300) == Rgb{1, 0.2F, 0});
    CHECK(rgb(VK_FORMAT_R8G8B8A8_SNORM, 0x0080817F) == Rgb{1, -1, -1});
    CHECK(rgb(VK_FORMAT_A2B10G10R10_UNORM_PACK32, 0x3FF00000) == Rgb{0, 0, 1});
    CHECK(rgb(VK_FORMAT_R5G6B5_UNORM_PACK16, 0xF800) == Rgb{1, 0, 0});
    CHECK(rgb(VK_FORMAT_R16G16B16A16_SFLOAT, 0xC00038003C00) == Rgb{1, 0.5F, -2});
    CHECK(rgb(VK_FORMAT_B10G11R11_UFLOAT_PACK32, 0x3C0 | 0x400 << 11 | 0x1F0 << 22) == Rgb{1, 2, 1.5F});
}

TEST_CASE("d4r replay names what is wrong with its file") {
    const Workspace work;
    const auto check_file = [&](const std::string& bytes, const char* words) {
        std::ofstream(work / "bad.d4rc", std::ios::binary) << bytes;
        check_refusal(work.d4r({"replay", "bad.d4rc"}), words);
    };
    check_refusal(work.d4r({"replay", "missing.d4rc"}), "missing.d4rc: No such file");
    check_refusal(work.d4r({"replay", "."}), "holds no .d4rc file");
    check_refusal(work.d4r({"replay", D4R_RELEASED "/captures"}), "captures; name one");
    check_file("", "bad.d4rc: is not a d4r capture");
    check_file("PK\3\4 an archive of one", "bad.d4rc: is not a d4r capture");
    check_file(file_header(), "holds no whole frame");
    check_file(repeated(frame(), 1), "a feature that does not exist");

    std::filesystem::resize_file(work / "bad.d4rc", max_file_bytes + 1);  // sparse
    check_refusal(work.d4r({"replay", "bad.d4rc"}), "is past the limit of 68719476736 bytes");
}

TEST_CASE("A capture's text cannot command the terminal") {
    const Workspace work;
    std::ofstream(work / "odd.d4rc", std::ios::binary) << repeated({.notes = {{"call", "a\x1B[2Jb"}}}, 1);
    CHECK_THAT(work.succeed({"replay", "--list", "odd.d4rc"}), ContainsSubstring("a?[2Jb"));
}
