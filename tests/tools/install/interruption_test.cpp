#include <catch2/generators/catch_generators.hpp>

#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

enum class Job : uint8_t { install, upgrade, uninstall };

/// False when the command has fewer steps, and so finished.
bool kill_at(int step, const Player& player, const Arguments& command) {
    const Outcome outcome = player.d4r(command, {"LD_PRELOAD=" D4R_KILLER, "KILL_AT_STEP=" + std::to_string(step)});
    CAPTURE(outcome.err);
    REQUIRE(outcome.status <= 0);
    return outcome.status != 0;
}

TEST_CASE("after a kill at any step, both install and uninstall finish the job") {
    const Job job = GENERATE(Job::install, Job::upgrade, Job::uninstall);
    const bool install_next = GENERATE(false, true);
    const Player player;
    const fs::path game = player.unreal_game();
    put(game / unreal_binaries / "nvngx.dll", "our nvngx.dll");  // an original that looks like ours
    const Snapshot before = snapshot(game);
    const auto finish = [&](const char* command) { REQUIRE_FALSE(kill_at(0, player, {command, game})); };

    int step = 1;
    for (bool killed = true; killed; ++step) {
        CAPTURE(job, install_next, step);
        player.write_dlls(job == Job::upgrade ? "older " : "our ");
        if (job != Job::install) finish("install");
        player.write_dlls("our ");
        killed = kill_at(step, player, {job == Job::uninstall ? "uninstall" : "install", game});
        if (install_next) {
            finish("install");
            REQUIRE(contents(game / unreal_binaries / "_nvngx.dll") == "our _nvngx.dll");
            REQUIRE(contents(game / unreal_snippet) == "our nvngx_dlss.dll");
            REQUIRE(fs::exists(player.manifest()));
        }
        finish("uninstall");
        REQUIRE(snapshot(game) == before);
        REQUIRE_FALSE(fs::exists(player.manifest()));
        REQUIRE_FALSE(fs::exists(player.home() / ".local/share/d4r"));
    }
    CAPTURE(job);
    CHECK(step > 9);  // an upgrade has the fewest: four files to write and to rename
}

TEST_CASE("a full disk leaves the game working") {
    const Player player;
    const fs::path game = player.unreal_game();
    const Snapshot before = snapshot(game);
    player.write_dlls(std::string(100'000, 'x'));
    const Outcome outcome =
        player.d4r({"install", game}, {"sh", "-c", "trap '' XFSZ; ulimit -f 50; exec \"$@\"", "sh"});
    CHECK(outcome.status == 1);
    CHECK(holds(outcome.err, "cannot write"));
    CHECK(contents(game / unreal_snippet) == "the game's snippet");
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

}  // namespace
}  // namespace d4r::test
