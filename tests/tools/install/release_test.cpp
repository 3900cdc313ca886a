// d4r setup and d4r report.
#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

TEST_CASE("setup outlives the archive, completes names as text, and takes itself off again") {
    const Player player;
    const fs::path game = player.unreal_game("Act $(touch run)");
    const fs::path linked = player.home() / ".local/bin/d4r";
    player.succeed({"setup"});
    fs::remove_all(player.program().parent_path().parent_path());
    REQUIRE(player.run({linked, "install", game}).status == 0);
    constexpr const char* complete = R"(PATH=~/.local/bin:$PATH; . ~/.local/share/bash-completion/completions/d4r
        COMP_WORDS=(d4r doctor ac) COMP_CWORD=2; _d4r d4r ac; eval "echo $COMPREPLY")";
    CHECK(player.run({"bash", "-c", complete}).out == "Act $(touch run)\n");
    CHECK_FALSE(fs::exists(player / "run"));
    REQUIRE(player.run({linked, "uninstall", "--all"}).status == 0);
    REQUIRE(player.run({linked, "setup", "--remove"}).status == 0);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(player.home()))
        CHECK(entry.is_directory());
}

TEST_CASE("setup leaves another program of its name") {
    const Player player;
    put(player.home() / ".local/bin/d4r", "another");
    check_refusal(player.d4r({"setup"}), "another program");
    player.succeed({"setup", "--remove"});
    CHECK(contents(player.home() / ".local/bin/d4r") == "another");
}

TEST_CASE("a report has the log, the settings and a capture that replays, and no path with the user's name") {
    const Player player(true);
    const fs::path game = player.native_game("zoe-k/game");
    player.succeed({"install", game});
    player.succeed({"config", "Preset=lite", "Capture=" + (player / "zoe-k/captures").native()});
    REQUIRE(player
                .run({game / "bin/game.x86_64", "demo", "--backend", "fp32", "--output", "32x32", "--frames", "2",
                      "--library", game / "bin/d4r-lib/libnvidia-ngx.so.1"})
                .status == 0);
    REQUIRE(player.d4r({"report", game}, {"USER=zoe-k", "VK_DRIVER_FILES=/absent"}).status == 0);
    REQUIRE(player.run({"tar", "-xf", "d4r-report.tar.gz"}).status == 0);
    const fs::path report = player / "d4r-report";
    CHECK(holds(contents(report / "versions.txt"), "d4r "));
    CHECK(holds(contents(report / "settings.txt"), "Preset=lite"));
    CHECK(holds(contents(report / "game/bin/d4r-lib/d4r.log"), "/user/game/bin/game.x86_64"));
    CHECK(player.run({"grep", "-rl", "zoe-k", report}).out.empty());
    CHECK(holds(player.succeed({"replay", report / "capture.d4rc"}), "2 of 2 compared frames are bit-identical"));
}

}  // namespace
}  // namespace d4r::test
