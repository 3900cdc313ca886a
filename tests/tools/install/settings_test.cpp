#include <catch2/generators/catch_generators.hpp>

#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

TEST_CASE("settings that the player has not changed follow the release, and go with it") {
    const Player player;
    const fs::path game = player.unreal_game();
    const Snapshot before = snapshot(game);
    player.succeed({"install", game});
    CHECK(contents(game / unreal_binaries / "d4r.ini") == contents(player.default_settings()));
    put(player.default_settings(), "; of a later release\n");
    player.succeed({"install", game});
    CHECK(contents(game / unreal_binaries / "d4r.ini") == "; of a later release\n");
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

TEST_CASE("a player's edits outlive every install and uninstall") {
    const Player player;
    const bool native = GENERATE(false, true);
    const fs::path game = native ? player.native_game("native") : player.unreal_game();
    const fs::path file = game / (native ? "bin/d4r-lib" : unreal_binaries) / "d4r.ini";
    player.succeed({"install", game});
    const std::string edited = contents(file) + "[game]\nPreset=M\n";
    put(file, edited);
    put(player.default_settings(), "; of a later release\n");
    for (const char* command : {"install", "uninstall", "install", "uninstall"}) {
        CHECK(holds(player.succeed({command, game}), "your settings"));
        CHECK(contents(file) == edited);
    }
}

TEST_CASE("settings that were there before the install are the player's") {
    const Player player;
    const fs::path game = player.unreal_game();
    const fs::path folder = game / unreal_binaries;
    SECTION("even if they equal the defaults") {
        put(folder / "d4r.ini", contents(player.default_settings()));
    }
    SECTION("in another case") {
        put(folder / "D4R.INI", "Preset=M\n");
    }
    SECTION("as a link") {
        fs::create_symlink(player / "all games.ini", folder / "d4r.ini");
    }
    const Snapshot before = snapshot(game);
    CHECK(holds(player.succeed({"install", game}), "your settings"));
    CHECK(fs::exists(fs::symlink_status(folder / "d4r.ini")) != fs::exists(folder / "D4R.INI"));
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

TEST_CASE("the doctor names the mistakes in the settings") {
    const Player player(true);
    const fs::path game = player.unreal_game();
    player.succeed({"install", game});
    const auto report = [&] { return player.d4r({"doctor", game}, {"VK_DRIVER_FILES=/absent"}).out; };
    CHECK(holds(report(), "ok       Settings"));
    put(game / unreal_binaries / "d4r.ini", "[Other.exe]\nSharpnes=1\n");
    CHECK(holds(report(), "PROBLEM  Settings: d4r.ini line 2: Sharpnes is no setting"));
}

}  // namespace
}  // namespace d4r::test
