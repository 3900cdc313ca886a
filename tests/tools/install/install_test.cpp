#include <unistd.h>

#include <catch2/generators/catch_generators.hpp>

#include "tests/tools/install/player.hpp"
#include "tools/install/launch.hpp"

namespace d4r::test {
namespace {

void check_round_trip(const Player& player, const fs::path& game, const Snapshot& before) {
    const Snapshot installed = snapshot(game);
    player.succeed({"install", game});
    CHECK(snapshot(game) == installed);
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

/// The command must fail with these words, and change nothing.
void check_refused(const Player& player, const Arguments& command, const fs::path& game, std::string_view words) {
    const Snapshot before = snapshot(game);
    const Snapshot home = snapshot(player.home());
    check_refusal(player.d4r(command), words);
    CHECK(snapshot(game) == before);
    CHECK(snapshot(player.home()) == home);
}

TEST_CASE("an Unreal game gets the core beside its shipping program, and is restored byte for byte") {
    const Player player;
    const fs::path game = player.unreal_game();
    const Snapshot before = snapshot(game);
    const std::string printed = player.succeed({"install", game / GENERATE(as<fs::path>{}, "", unreal_binaries)});
    CHECK(contents(game / unreal_binaries / "_nvngx.dll") == "our _nvngx.dll");
    CHECK(contents(game / unreal_binaries / "nvngx.dll") == "our nvngx.dll");
    CHECK(contents(game / unreal_snippet) == "our nvngx_dlss.dll");
    CHECK_FALSE(fs::exists(game / "_nvngx.dll"));
    CHECK_FALSE(fs::exists(game / "Engine/Binaries/Win64/_nvngx.dll"));
    CHECK(fs::exists(player.manifest()));
    CHECK(player.launch(printed, {"printenv", "WINEDLLOVERRIDES", "D4R_LAYER", "DXVK_NVAPI_GPU_ARCH"}).out ==
          "_nvngx,nvngx,nvngx_dlss=n\n1\nTU100\n");
    for (const install::Variable& variable : install::disguise_variables()) CHECK(holds(printed, variable.name + "="));
    check_round_trip(player, game, before);
    CHECK_FALSE(fs::exists(player.manifest()));
    CHECK_FALSE(fs::exists(player.home() / ".local/share/d4r"));
    CHECK(holds(player.succeed({"uninstall", game}), "is not installed"));
}

TEST_CASE("a dry run says what would happen and changes nothing") {
    const Player player;
    const fs::path game = player.unreal_game();
    for (const auto& [command, verb] : {std::pair{"install", "replace  "}, {"uninstall", "restore  "}}) {
        const Snapshot before = snapshot(game);
        const Snapshot home = snapshot(player.home());
        CHECK(holds(player.succeed({command, game, "--dry-run"}), verb + unreal_snippet.string()));
        CHECK(snapshot(game) == before);
        CHECK(snapshot(player.home()) == home);
        player.succeed({command, game});
    }
}

TEST_CASE("the game's program is told from the others") {
    const Player player;
    const fs::path game = player / "game";
    put_exe(game / "Launcher/Start.exe", 5000);
    put_exe(game / "unins000.exe", 5000);
    put_exe(game / "old/game32.exe", 9000, "\x4c\x01");
    put(game / "notes.exe", "no program");
    put_exe(game / "bin/dx11/GAME.EXE", 1000);
    put_exe(game / "bin/dx12/game.exe", 900);
    put_exe(game / "bin/vulkan/game.exe", 800);
    std::vector<fs::path> expected;
    SECTION("by its size, with the builds of the same name beside it") {
        expected = {"bin/dx11", "bin/dx12", "bin/vulkan"};
        CHECK(holds(player.succeed({"install", game}), "no DLSS file"));
    }
    SECTION("by DLSS files beside it") {
        expected = {"bin/dx12", "bin/vulkan"};
        put(game / "bin/dx12/sl.interposer.dll", "Streamline");
        put(game / "bin/vulkan/nvngx_dlss.dll", "the game's snippet");
        CHECK(holds(player.succeed({"install", game}), "uses Streamline"));
    }
    SECTION("by --exe, which replaces an earlier choice and is remembered") {
        expected = {"bin/vulkan"};
        const Snapshot wrong = snapshot(game / "bin/dx11");
        player.succeed({"install", game});
        player.succeed({"install", game, "--exe", (GENERATE(false, true) ? game : "") / "bin/vulkan/game.exe"});
        player.succeed({"install", game});
        CHECK(snapshot(game / "bin/dx11") == wrong);
    }
    std::vector<fs::path> found;
    for (const auto& [name, state] : snapshot(game)) {
        if (name.ends_with("/_nvngx.dll") || name == "_nvngx.dll") found.push_back(fs::path(name).parent_path());
    }
    CHECK(found == expected);
}

TEST_CASE("originals of every kind come back as they were") {
    const Player player;
    const fs::path game = player.unreal_game();
    const fs::path binaries = game / unreal_binaries;
    put(player / "shared/nvngx_dlss.dll", "shared by many games");
    std::vector<fs::path> replaced{game / unreal_snippet};
    SECTION("names that differ only in case") {
        replaced = {binaries / "NVNGX.DLL", binaries / "NvNgx.dll", binaries / "NVNGX_DLSS.dll"};
        for (const fs::path& path : replaced) put(path, path.filename().string());
    }
    SECTION("read-only") {
        fs::permissions(game / unreal_snippet, fs::perms::owner_read);
    }
    SECTION("a link") {
        fs::remove(game / unreal_snippet);
        fs::create_symlink(player / GENERATE("shared/nvngx_dlss.dll", "nowhere"), game / unreal_snippet);
    }
    SECTION("a hard link") {
        fs::remove(game / unreal_snippet);
        fs::create_hard_link(player / "shared/nvngx_dlss.dll", game / unreal_snippet);
    }
    SECTION("behind links to folders") {
        fs::create_directory_symlink(player / "shared", game / "mods");
        fs::create_directory_symlink(".", game / "loop");
    }
    SECTION("a copy of ours, put there by hand") {
        put(binaries / "nvngx.dll", "our nvngx.dll");
    }
    const Snapshot before = snapshot(game);
    const Snapshot shared = snapshot(player / "shared");
    fs::create_directory_symlink(game, player / "shortcut");
    player.succeed({"install", "shortcut"});
    for (const fs::path& path : replaced) CHECK(contents(path).starts_with("our "));
    CHECK(fs::exists(binaries / "nvngx.dll") != fs::exists(binaries / "NVNGX.DLL"));
    CHECK(snapshot(player / "shared") == shared);
    check_round_trip(player, game, before);
}

TEST_CASE("what the game has updated is kept") {
    const Player player;
    const fs::path game = player.unreal_game();
    const fs::path twin = player.unreal_game("twin");
    player.succeed({"install", game});
    for (const fs::path& folder : {game, twin}) {
        put(folder / unreal_snippet, "a newer snippet");
        put(folder / unreal_binaries / "nvngx.dll", "now part of the game");
    }
    if (GENERATE(false, true)) {
        player.succeed({"install", game});
        CHECK(contents(game / unreal_snippet) == "our nvngx_dlss.dll");
        player.succeed({"uninstall", game});
    } else {
        CHECK(holds(player.succeed({"uninstall", game}), "which the game has updated"));
    }
    CHECK(snapshot(game) == snapshot(twin));
}

TEST_CASE("a deleted original is reported") {
    const Player player;
    const fs::path game = player.unreal_game();
    player.succeed({"install", game});
    fs::remove((game / unreal_snippet).string() + ".d4r-original");
    CHECK(holds(player.succeed({"uninstall", game}), "verify the game's files"));
    CHECK_FALSE(fs::exists(game / unreal_snippet));
}

TEST_CASE("games share the layer, even after moving, and the last one takes it along") {
    const Player player;
    const auto [folder, data] = GENERATE(table<const char*, const char*>({
        {".var/app/com.valvesoftware.Steam", ".local/share"},
        {"snap/steam/common", ".local/share"},
        {".snap/data/steam/common", ".local/share"},
        {".var/app/com.heroicgameslauncher.hgl", "data"},
        {".var/app/net.lutris.Lutris", "data"},
    }));
    const fs::path sandbox = player.home() / folder;
    const fs::path sandboxed = sandbox / data / "vulkan/implicit_layer.d/d4r_layer.json";
    fs::create_directories(sandbox);
    const fs::path first = player.unreal_game("first");
    const fs::path second = player.unreal_game("second");
    player.succeed({"install", first});
    player.succeed({"install", second});
    fs::rename(second, player / "SD card");
    CHECK(holds(player.succeed({"uninstall", first}), "other games use"));
    CHECK(fs::exists(player.manifest()));
    CHECK(fs::exists(sandboxed));
    player.succeed({"uninstall", player / "SD card"});
    CHECK_FALSE(fs::exists(player.manifest()));
    CHECK_FALSE(fs::exists(sandboxed));
}

TEST_CASE("a native game's launch options find the library, whatever its folder is called") {
    const Player player(true);
    const fs::path game =
        player.native_game(GENERATE("plain", "it's \"Ünï\" `id` & 游戏 \\*", "Act 2: $HOME; 100%command%"));
    const Snapshot before = snapshot(game);
    const std::string printed = player.succeed({"install", game});
    const Outcome outcome =
        player.launch(printed, {"env", "LD_PRELOAD=libnvidia-ngx.so.1", game / "bin/game.x86_64", "--version"});
    CHECK(outcome.err.empty());
    CHECK(holds(contents(game / "bin/d4r-lib/d4r.log"), "loaded by " + (game / "bin/game.x86_64").string()));
    check_round_trip(player, game, before);
}

TEST_CASE("anti-cheat stops the install") {
    const Player player;
    const fs::path game = player.unreal_game();
    put(game / GENERATE("EasyAntiCheat/Settings.json", "Hollow/Binaries/Win64/BattlEye/x", "START_PROTECTED_GAME.exe",
                        "Hollow/xcorona_x64.xem", "Hollow/BlackCat64.sys", "Engine/NEP2.dll", "AnybrainSDK.dll"),
        "");
    check_refused(player, {"install", game / unreal_binaries}, game, "anti-cheat");
}

TEST_CASE("a folder that cannot be used is refused before any change") {
    const Player player;
    const fs::path game = player.unreal_game();
    check_refused(player, {"install", "absent"}, game, "No such file");
    check_refused(player, {"install", game / "Hollow.exe"}, game, "is a file");
    check_refused(player, {"install", game.parent_path()}, game, "one game's folder");
    check_refused(player, {"install", player / "Steam"}, game, "one game's folder");
    check_refused(player, {"install", player.home()}, game, "one game's folder");
    check_refused(player, {"install", game, "--exe", player.program()}, game, "inside the game's folder");
    put(player / "empty/readme", "");
    check_refused(player, {"install", "empty"}, game, "no 64-bit");
    put_exe(player / "latin-1/\xe9/game.exe");
    check_refused(player, {"install", "latin-1"}, player / "latin-1", "UTF-8");

    put_exe(player / "outer/bin/game.exe");
    put_exe(player / "outer/mod/game.exe");
    player.succeed({"install", "outer/mod"});
    check_refused(player, {"install", "outer"}, player / "outer", "already has d4r");
    fs::remove(player.program().parent_path() / "../windows/nvngx_dlss.dll");
    check_refused(player, {"install", game}, game, "nvngx_dlss.dll: is missing");
}

TEST_CASE("a read-only folder is refused before any change") {
    const Player player;
    const fs::path game = player.unreal_game();
    const fs::path folder = (game / unreal_snippet).parent_path();
    fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
    const Snapshot before = snapshot(game);
    // Root writes anywhere, unless it gives that up.
    const Arguments as_user = geteuid() == 0 ? Arguments{"setpriv", "--bounding-set=-dac_override"} : Arguments{};
    check_refusal(player.d4r({"install", game}, as_user), "cannot write to this folder");
    CHECK(snapshot(game) == before);
    fs::permissions(folder, fs::perms::owner_write, fs::perm_options::add);
}

TEST_CASE("the release's install is undone byte for byte, also after an update") {
    const Player player;
    const fs::path game = player.released_game("installed");
    if (GENERATE(false, true)) player.succeed({"install", game});
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == snapshot(player.released_game("original")));
}

TEST_CASE("a record that is lost, damaged or newer costs no original") {
    const Player player;
    const fs::path game = player.unreal_game();
    player.succeed({"install", game});
    const auto naming = [](const std::string& place) {
        return R"({"format": 1, "id": "0a", "release": "", "files": [{"fingerprints": [], "path": ")" + place + "\"}]}";
    };
    for (const auto& [text, words] : std::map<std::string, const char*>{{"{\"format\": 1, \"id", "is damaged"},
                                                                        {"{\"format\": 3}", "newer d4r"},
                                                                        {naming("../nvngx.dll"), "no place"},
                                                                        {naming("/nvngx.dll"), "no place"},
                                                                        {naming("Hollow.exe"), "no place"}}) {
        put(game / "d4r-install.json", text);
        for (const char* command : {"install", "uninstall"}) check_refused(player, {command, game}, game, words);
    }
    fs::remove(game / "d4r-install.json");
    check_refused(player, {"install", game}, game, "record is gone");
}

}  // namespace
}  // namespace d4r::test
