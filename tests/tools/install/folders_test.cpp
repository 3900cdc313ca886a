// Folders as players have them: outside Steam, copied, linked, and with other tools' files.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

TEST_CASE("a game outside Steam is found from any folder inside it, and a folder of games is refused") {
    const Player player;
    const fs::path game = player / "shelf/Hollow";
    put_exe(player / "shelf/Other/other.exe");
    fs::rename(player.unreal_game(), game);
    check_refusal(player.d4r({"install", "shelf"}), "several games");
    player.succeed({"install", game / GENERATE(as<fs::path>{}, unreal_binaries, "Hollow/Content/Paks", "Engine")});
    CHECK(fs::exists(game / "d4r-install.json"));
    CHECK(contents(game / unreal_snippet) == "our nvngx_dlss.dll");
}

TEST_CASE("a modular Unreal game gets the core beside its shipping program, however small that is") {
    const Player player;
    const fs::path game = player / "modular";
    put_exe(game / "Factory.exe", 9000);
    put_exe(game / "Engine/Binaries/Win64/Factory-Win64-Shipping.exe");
    player.succeed({"install", game});
    CHECK(fs::exists(game / "Engine/Binaries/Win64/_nvngx.dll"));
    CHECK_FALSE(fs::exists(game / "_nvngx.dll"));
}

TEST_CASE("a copy of an installed game is a game of its own") {
    const Player player;
    const fs::path game = player.unreal_game();
    const fs::path copy = game.parent_path() / "copy";
    const Snapshot before = snapshot(game);
    player.succeed({"install", game});
    fs::copy(game, copy, fs::copy_options::recursive);
    if (GENERATE(false, true)) player.succeed({"install", copy});
    player.succeed({"uninstall", copy});
    CHECK(snapshot(copy) == before);
    CHECK(fs::exists(player.manifest()));
    player.succeed({"uninstall", game});
    CHECK_FALSE(fs::exists(player.manifest()));
}

TEST_CASE("a subfolder that was moved and linked after the install is still served and restored") {
    const Player player;
    const fs::path game = player.unreal_game();
    const fs::path part = game / GENERATE("Engine", "Hollow");
    const Snapshot before = snapshot(part);
    player.succeed({"install", game});
    fs::rename(part, player / "moved");
    fs::create_directory_symlink(player / "moved", part);
    player.succeed({"install", game});
    CHECK(contents(game / unreal_snippet) == "our nvngx_dlss.dll");
    CHECK(contents(game / unreal_binaries / "_nvngx.dll") == "our _nvngx.dll");
    player.succeed({"uninstall", game});
    CHECK(snapshot(player / "moved") == before);
}

TEST_CASE("another tool is named, and stays in charge of its nvngx.dll") {
    const Player player;
    const fs::path game = player.unreal_game();
    const std::string tool = GENERATE("DLSSTweaks", "OptiScaler");
    put(game / unreal_binaries / (tool + ".ini"), "");
    put(game / unreal_binaries / "nvngx.dll", tool);
    const Snapshot before = snapshot(game);
    CHECK(holds(player.succeed({"install", game}), "This game has " + tool));
    CHECK(contents(game / unreal_binaries / "nvngx.dll") == tool);
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

TEST_CASE("an original that a swapper has displaced is not lost") {
    const Player player;
    const fs::path game = player.unreal_game();
    player.succeed({"install", game});
    fs::rename(game / unreal_snippet, (game / unreal_snippet).native() + ".dlsss");
    put(game / unreal_snippet, "swapped in");
    if (GENERATE(false, true)) CHECK(holds(player.succeed({"install", game}), "DLSS Swapper"));
    player.succeed({"uninstall", game});
    CHECK(contents(game / unreal_snippet) == "swapped in");
    CHECK(std::ranges::any_of(fs::directory_iterator(player.home() / ".local/share/d4r/replaced"),
                              [](const fs::path& file) { return contents(file) == "the game's snippet"; }));
}

}  // namespace
}  // namespace d4r::test
