// Captures that cannot be completed. The game goes on as if there were none.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "studio.hpp"
#include "tools/client/files.hpp"
#include "tools/client/vulkan_device.hpp"

using namespace d4r::test;
using Catch::Matchers::ContainsSubstring;

namespace {

/// `start` is what comes before the program on its command line.
Outcome play(const Workspace& work, Arguments start, const char* frames) {
    start.insert(start.end(), {D4R_PROGRAM, "demo", "--output", "64x36", "--backend", "fp32", "--frames", frames});
    Outcome outcome = work.run(start);
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
}

void fill_disk_under(const std::filesystem::path& file) {
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        if (std::error_code closed; std::filesystem::equivalent(entry, file, closed)) {
            const int descriptor = std::stoi(entry.path().filename());
            const int full = open("/dev/full", O_WRONLY);
            REQUIRE(dup2(full, descriptor) == descriptor);
            close(full);
        }
    }
}

}  // namespace

TEST_CASE("A capture on a full disk replays up to its last whole frame") {
    const Workspace work;
    uint32_t played = 0;
    {
        const auto settings = capture_into(work, {{"D4R_CAPTURE_FRAMES", "1000"}});
        const d4r::games::Rig rig;
        d4r::client::Game game(rig, game_desc);
        constexpr uintmax_t a_few_frames = 60'000;
        while (captures_in(work / capture_folder).empty() || file_size(only_capture(work)) < a_few_frames) {
            REQUIRE(played < 900);
            game.evaluate(render_scene(scene, played++));
        }
        fill_disk_under(only_capture(work));
        for (int frame = 0; frame < 3; ++frame) game.evaluate(render_scene(scene, played++));
    }
    const uint32_t frames = OpenCapture(only_capture(work)).reader.frame_count();
    CHECK(frames > 1);
    CHECK(frames < played);
    CHECK_THAT(d4r::games::take_complaints().at(0),
               ContainsSubstring("captured " + std::to_string(frames) + " frames in ") &&
                   ContainsSubstring("ended early: it cannot be written: No space left on device"));
    const Report report = replay(work, capture_folder);
    CHECK(report.is_cut_short);
    check_identical(report, frames);
}

/// While it is set, every disk has 64 GiB, of which 1 GiB and these bytes are free.
static std::atomic<std::optional<int32_t>> free_past_spare;

// By the name that the C++ library calls, which the header would turn into another.
__attribute__((visibility("default"))) int measure_disk(const char* file, struct statvfs* buf) asm("statvfs");
int measure_disk(const char* file, struct statvfs* buf) {
    const int result = reinterpret_cast<decltype(&statvfs)>(dlsym(RTLD_NEXT, "statvfs"))(file, buf);
    if (const std::optional<int32_t> bytes = free_past_spare) {
        *buf = {.f_bsize = 1, .f_frsize = 1, .f_blocks = 64ULL << 30, .f_bavail = (1ULL << 30) + *bytes};
    }
    return result;
}

TEST_CASE("A capture stops while the disk still has room") {
    const Workspace work;
    {
        const auto variables = capture_into(work);
        const d4r::games::Rig rig;
        free_past_spare = 4096;  // less than a frame
        d4r::client::Game game(rig, game_desc);
        for (uint32_t frame = 0; frame < 3; ++frame) game.evaluate(render_scene(scene, frame));
    }
    free_past_spare = std::nullopt;
    CHECK(d4r::games::complained_once("ended early: the disk's last 1024 MiB are left for the game"));
    const OpenCapture capture(only_capture(work));
    CHECK(capture.reader.frame_count() == 0);
    CHECK_FALSE(capture.reader.is_cut_short());
}

TEST_CASE("The log's limit never hides a capture") {
    const Workspace work;
    {
        const auto variables = capture_into(work);
        const d4r::games::Rig rig;
        d4r::client::FeatureDesc desc = game_desc;
        for (desc.output.width = 40; desc.output.width < 250; ++desc.output.width) {
            std::ignore = rig.abi().create(nullptr, desc);  // each has its line
        }
        std::ignore = d4r::games::take_log();
    }
    CHECK(d4r::games::logged_once("captured 0 frames in "));
}

TEST_CASE("A capture stops at its size limit") {
    const Workspace work;
    const Outcome outcome = play(work, {"D4R_CAPTURE=captures", "D4R_CAPTURE_FRAMES=100", "D4R_CAPTURE_LIMIT=1"}, "90");
    CHECK_THAT(outcome.err, ContainsSubstring("ended early: it reached its limit of 1 MiB"));
    const std::filesystem::path file = only_capture(work);
    CHECK(std::filesystem::file_size(file) <= 1 << 20);
    CHECK(std::filesystem::file_size(file) > 900 << 10);
    CHECK_FALSE(OpenCapture(file).reader.is_cut_short());
}

TEST_CASE("Neither a capture nor the failure to make one changes the game's picture") {
    const Workspace work;
    const auto picture = [&] { return d4r::client::read_file(work / "d4r-demo.png", 1 << 20); };
    play(work, {}, "3");
    const std::vector<uint8_t> plain = picture();

    const Outcome outcome = play(work, {"D4R_CAPTURE=d4r-demo.png/captures"}, "3");
    CHECK_THAT(outcome.err,
               ContainsSubstring("no capture was made in d4r-demo.png/captures: its folder cannot be made"));
    CHECK((picture() == plain));
    play(work, {"D4R_CAPTURE=captures"}, "3");
    CHECK((picture() == plain));
    CHECK(OpenCapture(only_capture(work)).reader.frame_count() == 3);
}

TEST_CASE("A game that never submits ends its capture, and is not held up") {
    const Workspace work;
    {
        const auto settings = capture_into(work, {{"D4R_CAPTURE_FRAMES", "1000"}});
        const d4r::games::Rig rig;
        d4r::client::Game game(rig, game_desc);
        game.evaluate(render_scene(scene, 0));
        d4r::client::VulkanCommands lost(rig.vulkan());
        for (int frame = 0; frame < 300; ++frame) {
            lost.record([&](VkCommandBuffer commands) { game.feature().evaluate(commands); });
        }
    }
    const OpenCapture capture(only_capture(work));
    CHECK(capture.reader.frame_count() == 1 + 256);
    CHECK(d4r::runtime::capture::find<std::string>(capture.reader.calls().back().notes, "reason") ==
          "too many of its frames are waiting for the GPU");
}
