// A home with several launchers: d4r games, games by name, --all and d4r run.
#include <fmt/format.h>
#include <sqlite3.h>

#include <catch2/generators/catch_generators.hpp>
#include <nlohmann/json.hpp>

#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

using Json = nlohmann::json;
using Verdicts = std::map<std::string, std::string>;

constexpr const char* odd_name = "Zoë's \"$(touch run)\" 100%s 游戏";
constexpr const char* fsr = "bin/amd_fidelityfx_dx12.dll";
constexpr const char* xess = "bin/libxess.dll";

fs::path put_game(const fs::path& folder, std::initializer_list<const char*> files) {
    put_exe(folder / "bin/game.exe");
    for (const char* file : files) put(folder / file, "the game's own");
    return folder;
}

fs::path steam_game(const fs::path& library, int id, const std::string& name,
                    std::initializer_list<const char*> files) {
    // Valve escapes these names as JSON does.
    put(library / fmt::format("steamapps/appmanifest_{}.acf", id),
        fmt::format("\"AppState\"\n{{\n\t\"appid\"\t\"{0}\"\n\t\"name\"\t{1}\n\t\"installdir\"\t{1}\n}}\n", id,
                    Json(name).dump()));
    return put_game(library / "steamapps/common" / name, files);
}

struct Home {
    Home() {
        put(steam / "steamapps/libraryfolders.vdf",
            fmt::format(
                R"("libraryfolders" {{ "0" {{ "path" "{}" }} "1" {{ "path" "{}" }} "2" {{ "path" "/unplugged" }} }})",
                steam.native(), card.native()));
        steam_game(steam, 20, "Signed Only", {"bin/nvngx_dlss.dll"});
        steam_game(card, 30, "Online Arena", {fsr, "EasyAntiCheat/Settings.json"});
        steam_game(card, 40, "Old Arena", {});
        steam_game(card, 50, "Proton 9.0", {"toolmanifest.vdf"});
        put(heroic_list, Json{{"a1", {{"app_name", "a1"}, {"title", "Épique"}, {"install_path", heroic}}}}.dump());
        put(player.home() / ".config/lutris/games/tower-1.yml", "game:\n  exe: drive_c/Tower/bin/game.exe\n");
        fs::create_directories(lutris_list.parent_path());
        sqlite3* database = nullptr;
        sqlite3_open(lutris_list.c_str(), &database);
        const std::string rows = fmt::format(
            "CREATE TABLE games (name, slug, directory, configpath, installed, runner);"
            "INSERT INTO games VALUES ('Tower', 'tower', '{}', 'tower-1', 1, 'wine')",
            (player.home() / "Games/tower").native());
        REQUIRE(sqlite3_exec(database, rows.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
        sqlite3_close(database);
    }

    [[nodiscard]] Verdicts verdicts() const {
        Verdicts found;
        for (const Json& game : Json::parse(player.succeed({"games", "--json"})))
            found[game.at("name")] = game.at("verdict");
        return found;
    }

    [[nodiscard]] std::vector<Snapshot> games() const {
        return {snapshot(steam), snapshot(card), snapshot(player.home() / "Games")};
    }

    Player player;
    fs::path steam = player.home() / ".local/share/Steam";
    fs::path card = player / "SD card";
    fs::path heroic_list = player.home() / ".config/heroic/legendaryConfig/legendary/installed.json";
    fs::path lutris_list = player.home() / ".local/share/lutris/pga.db";
    fs::path odd = steam_game(steam, 10, odd_name, {fsr});
    fs::path hollow = steam_game(card, 60, "Hollow", {xess, "bin/nvngx_dlss.dll"});
    fs::path heroic = put_game(player.home() / "Games/Heroic/Epique", {xess});
    fs::path lutris = put_game(player.home() / "Games/tower/drive_c/Tower", {fsr});
    Verdicts at_first{{odd_name, "ready"},
                      {"Signed Only", "needs-host"},
                      {"Online Arena", "anti-cheat"},
                      {"Old Arena", "no-upscaler"},
                      {"Hollow", "ready"},
                      {"Épique", "ready"},
                      {"Tower", "ready"}};
};

TEST_CASE_METHOD(Home, "all games are listed, installed, updated, run and left as they last wrote themselves") {
    CHECK(verdicts() == at_first);
    CHECK(holds(player.succeed({"games"}), odd_name));
    put(odd / fsr, "after the update");
    const std::vector<Snapshot> updated = games();
    put(odd / fsr, "the game's own");

    const std::string printed = player.succeed({"install", "--all"});
    Verdicts installed = at_first;
    for (const char* name : {odd_name, "Hollow", "Épique", "Tower"}) installed[name] = "installed";
    CHECK(verdicts() == installed);
    CHECK(fs::exists(lutris / "d4r-install.json"));

    put(odd / fsr, "after the update");
    const std::string short_form = printed.substr(0, printed.find(" run %command%\n")) + " run %command%\n";
    const Outcome outcome =
        player.launch(short_form, {"sh", "-c", R"(echo "$D4R_LAYER $0"; exit 7)", odd / "bin/game.exe"});
    CHECK(outcome.status == 7);
    CHECK(outcome.out == fmt::format("1 {}\n", (odd / "bin/game.exe").native()));
    CHECK(contents(odd / fsr) == "our amd_fidelityfx_dx12.dll");

    player.succeed({"uninstall", "--all"});
    CHECK(games() == updated);
    CHECK_FALSE(fs::exists(player.manifest()));
    CHECK_FALSE(fs::exists(player / "run"));
}

TEST_CASE_METHOD(Home, "a game is named in any case, by a part of its name, or by its id") {
    for (const char* name : {"ZOË", "100%s 游", "10", odd_name}) {
        CHECK(holds(player.succeed({"install", name, "--dry-run"}), "Game:    " + odd.native() + "\n"));
    }
    check_refusal(player.d4r({"install", "arena"}), "Old Arena; Online Arena");
    check_refusal(player.d4r({"install", "nothing"}), "d4r games");
}

TEST_CASE_METHOD(Home, "a damaged launcher file is named, and costs only its own games") {
    const std::map<fs::path, std::vector<const char*>> losses{
        {steam / "steamapps/appmanifest_10.acf", {odd_name}},
        {steam / "steamapps/libraryfolders.vdf", {"Online Arena", "Old Arena", "Hollow"}},
        {heroic_list, {"Épique"}},
        {lutris_list, {"Tower"}}};
    for (const auto& [file, lost] : losses) {
        const std::string whole = contents(file);
        put(file, whole.substr(0, std::min<size_t>(whole.size() - 3, 600)));
        Verdicts rest = at_first;
        for (const char* name : lost) rest.erase(name);
        CHECK(verdicts() == rest);
        CHECK(holds(player.d4r({"games"}).err, file.native()));
        put(file, whole);
    }
    put(player.home() / ".config/lutris/games/tower-1.yml", GENERATE("", "game: ["));
    CHECK(holds(player.d4r({"games"}).err, "tower-1.yml is damaged"));
}

TEST_CASE_METHOD(Home, "run finds the game by the launcher's variables, and adds to the player's own") {
    player.succeed({"install", "hollow"});
    const std::string clue = GENERATE(false, true) ? "SteamAppId=60" : "STEAM_COMPAT_INSTALL_PATH=" + hollow.native();
    CHECK(player
              .d4r({"run", "printenv", "WINEDLLOVERRIDES", "D4R_LAYER"},
                   {clue, "WINEDLLOVERRIDES=dxgi=n,b", "D4R_LAYER=0"})
              .out == "_nvngx,nvngx,nvngx_dlss=n;dxgi=n,b\n0\n");
}

TEST_CASE_METHOD(Home, "run starts the game whatever goes wrong") {
    const std::vector<Snapshot> before = games();
    player.succeed({"install", "hollow"});
    SECTION("with a damaged record") {
        put(hollow / "d4r-install.json", "{");
    }
    SECTION("without d4r's own files") {
        fs::remove_all(player.program().parent_path() / "../windows");
    }
    SECTION("without d4r in the game, which it does not put there") {
        player.succeed({"uninstall", "hollow"});
        std::ignore = player.d4r({"run", "true"}, {"SteamAppId=60"});
        CHECK(games() == before);
    }
    const Outcome outcome = player.d4r({"run", "echo", "--help", "$HOME"}, {"SteamAppId=60"});
    CHECK(outcome.out == "--help $HOME\n");
    CHECK(outcome.err.starts_with("d4r: "));
}

TEST_CASE_METHOD(Home, "run takes d4r out of a game whose update brings anti-cheat") {
    player.succeed({"install", "hollow"});
    put(hollow / "BattlEye/BEClient_x64.dll", "");
    CHECK(player.d4r({"run", "sh", "-c", "echo layer $D4R_LAYER"}, {"SteamAppId=60"}).out == "layer\n");
    CHECK(contents(hollow / xess) == "the game's own");
}

}  // namespace
}  // namespace d4r::test
