// Files past each reader's limits, read by a process that may have 1 GiB. `reader_tests [limits] -d yes` times them.
#include <sys/resource.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <fstream>

#include "engine/user_model.hpp"
#include "runtime/capture/description.hpp"
#include "runtime/capture/reader.hpp"
#include "tests/fuzz/model_file.hpp"
#include "tools/client/exr.hpp"
#include "tools/client/sequence.hpp"

namespace d4r::fuzz {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

constexpr uint64_t gibibyte = 1U << 30U;

class Capped {
public:
    Capped() {
#ifdef __SANITIZE_ADDRESS__
        SKIP("AddressSanitizer needs terabytes of addresses");
#endif
        REQUIRE(getrlimit(RLIMIT_AS, &usual_) == 0);
        const rlimit cap{gibibyte, usual_.rlim_max};
        REQUIRE(setrlimit(RLIMIT_AS, &cap) == 0);
    }
    ~Capped() {
        setrlimit(RLIMIT_AS, &usual_);
        unlink(path.c_str());
    }
    Capped(const Capped&) = delete;
    Capped& operator=(const Capped&) = delete;

    /// The rest of `size` is a hole, which takes no room on the disk.
    void write(const auto& bytes, uint64_t size = 0) const {
        std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
        if (size != 0) fs::resize_file(path, size);
    }

    fs::path path = fs::temp_directory_path() / ("d4r-limits-test-" + std::to_string(getpid()));

private:
    rlimit usual_{};
};

std::string repeat(std::string_view text, size_t count) {
    std::string result;
    for (size_t i = 0; i < count; ++i) result += text;
    return result;
}

}  // namespace

TEST_CASE_METHOD(Capped, "a model past a limit is refused", "[limits]") {
    const auto refuses = [&](const std::vector<ModelRow>& rows, const char* reason, uint64_t size = 0) {
        write(model_file(2, engine::NetworkKind::transformer, rows), size);
        CHECK_THROWS_WITH(engine::load_model(path), ContainsSubstring(reason));
    };
    SECTION("file") {
        refuses({}, "64 MiB", 2 * gibibyte);
    }
    SECTION("rows") {
        refuses(std::vector<ModelRow>(257), "limit of 256 layers");
    }
    SECTION("channels") {
        refuses({{.name = "wide", .inputs = 4097}}, "1 to 4096 channels");
    }
    SECTION("weights, which would take 450 MB once expanded") {
        refuses({{.name = "dense", .inputs = 1000, .outputs = 1000, .kernel = 15, .encoding = 2, .block = 4096}},
                "limit of 8388608 weights");
    }
}

TEST_CASE_METHOD(Capped, "a capture past a limit is refused", "[limits]") {
    using namespace runtime::capture;
    const auto refuses = [&](const std::string& calls, const char* reason, uint64_t size = 0) {
        write(file_header() + calls, size);
        std::ifstream stream(path, std::ios::binary);
        CHECK_THROWS_WITH(Reader(stream), ContainsSubstring("limit") && ContainsSubstring(reason));
    };
    const auto with_values = [](int count) {
        Call call;
        for (int i = 0; i < count; ++i) call.parameters[std::to_string(i)] = 0U;
        return describe(call);
    };
    SECTION("file") {
        refuses("", " bytes", max_file_bytes + 1);
    }
    SECTION("calls") {
        refuses(repeat(describe({}), max_calls + 1), " calls");
    }
    SECTION("frames") {
        refuses(repeat(describe({.kind = Kind::evaluate, .refused = true}), max_frames + 1), " frames");
    }
    SECTION("one description") {
        refuses(with_values(2000), "a call's description");
    }
    SECTION("all descriptions, of the values that take most memory") {
        const std::string call = with_values(1000);
        refuses(repeat(call, max_total_description_bytes / call.size() + 1), "bytes of descriptions");
    }
    SECTION("texture") {
        const Image image{
            .format = VK_FORMAT_R32G32B32A32_SFLOAT, .texture = {max_image_side, max_image_side}, .size = {1, 1}};
        refuses(describe({.images = {image}}), "16384x16384");
    }
}

TEST_CASE_METHOD(Capped, "a sequence past a limit is refused", "[limits]") {
    const auto refuses = [&](const std::string& output, const std::string& frames, const char* reason,
                             uint64_t size = 0) {
        write(R"({"hdr": true, "depth_inverted": true, "render": [32, 32], "output": )" + output + R"(, "frames": )" +
                  frames + "}",
              size);
        CHECK_THROWS_WITH(client::open_sequence(path), ContainsSubstring(reason));
    };
    constexpr size_t room = client::max_manifest_bytes - 200;
    SECTION("file") {
        refuses("[64, 64]", "[]", "the limit is 4194304", 2 * gibibyte);
    }
    SECTION("frames") {
        refuses("[64, 64]", "[" + repeat("{},", room / 3) + "{}]", "the limit is 20000");
    }
    SECTION("nesting") {
        refuses("[64, 64]", repeat("[", room / 2) + repeat("]", room / 2), "frame 0: must be a JSON object");
    }
    SECTION("output") {
        refuses("[4294967295, 4294967295]", "[]", "8192x8192");
    }
}

TEST_CASE_METHOD(Capped, "an image past a limit is refused", "[limits]") {
    const auto refuses = [&](uint32_t channels, client::Size expected, const char* reason) {
        const std::vector<std::string_view> names{"R", "G", "B", "a", "b", "c", "d", "e", "f",
                                                  "g", "h", "i", "j", "k", "l", "m", "n"};
        client::write_exr(path, client::Image({4, 4}, channels), std::span(names).first(channels));
        fs::resize_file(path, 2 * gibibyte);
        CHECK_THROWS_WITH(client::read_exr(path, expected, client::rgb_channels), ContainsSubstring(reason));
    };
    SECTION("file") {
        refuses(3, {4, 4}, "bytes; the limit is");
    }
    // Where the largest image is expected, a file of this length is allowed.
    SECTION("channels") {
        refuses(17, {8192, 8192}, "has 17 channels; the limit is 16");
    }
    SECTION("size") {
        refuses(3, {8192, 8192}, "is 4x4, not 8192x8192");
    }
}

}  // namespace d4r::fuzz
