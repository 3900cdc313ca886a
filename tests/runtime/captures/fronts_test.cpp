// Captures and logs of the libraries that are not NGX's.
#include <catch2/generators/catch_generators.hpp>

#include "studio.hpp"
#include "tests/support/player.hpp"
#include "tools/client/files.hpp"

namespace d4r::games {
namespace {

namespace fs = std::filesystem;
using namespace test;

TEST_CASE("Whatever a front can say is captured, and replays bit for bit") {
    const Front front = GENERATE(Front::ffx, Front::xess, Front::d4r);
    CAPTURE(name(front));
    const Workspace work;
    constexpr uint32_t frames = 4;
    {
        const auto capturing = capture_into(work);
        const Rig rig({.features = 0}, Rig::Start::initialised, front);
        Habits habits{.flags = Habits{}.flags ^ flag::motion_at_render_size, .exposure = {}, .mask = {formats::r8}};
        if (front != Front::ffx) habits.depth = {};
        habits.output.usage = {.state = front == Front::xess ? Usage::State::storage : Usage::State::render_target,
                               .is_target = true};
        Player player(rig, habits);
        for (uint32_t frame = 0; frame < frames; ++frame) {
            player.draw(static_cast<int>(frame));
            player.rebind([&](FrameDesc& desc) {
                desc.output_size = {48 - 3 * frame, 32 - frame};
                desc.values.fixed_exposure = 3;
                desc.values.sharpness = 0.25F * static_cast<float>(frame);
            });
            REQUIRE(player.evaluate() == Result::success);
        }
    }
    check_identical(replay(work, only_capture(work)), frames);
}

TEST_CASE("Two libraries in one process each keep their capture, and share the log") {
    const Workspace work;
    constexpr int frames = 3;
    {
        const auto capturing = capture_into(work, {{"XDG_STATE_HOME", work / "state"}, {"D4R_LOG", "info"}});
        const Rig one({.features = 0}, Rig::Start::initialised, Front::ffx);
        const Rig other({.features = 0}, Rig::Start::initialised, Front::xess);
        Player first(one, {.scene = {.output = {50, 34}}, .render = {25, 17}});
        Player second(other, {.scene = {.output = {52, 36}}, .render = {26, 18}});
        for (int frame = 0; frame < frames; ++frame) {
            for (Player* player : {&first, &second}) std::ignore = player->show(frame);
        }
    }
    CHECK(take_complaints().empty());
    const std::vector<fs::path> captures = captures_in(work / capture_folder);
    REQUIRE(captures.size() == 2);
    for (const fs::path& capture : captures) check_identical(replay(work, capture), frames);

    const std::vector<uint8_t> bytes = read_file(work / "state/d4r/d4r.log", 1 << 20);
    const std::string log(bytes.begin(), bytes.end());
    CAPTURE(log);
    for (const char* size : {"-> 50x34", "-> 52x36"}) CHECK(log.find(size) != std::string::npos);
    for (const char* status : {"libamd_fidelityfx_vk.so.d4r-status", "libxess.so.d4r-status"})
        CHECK(fs::exists(work / "state/d4r" / status));
}

}  // namespace
}  // namespace d4r::games
