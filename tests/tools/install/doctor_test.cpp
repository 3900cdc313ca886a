#include <thread>

#include "runtime/status.hpp"
#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

/// Without a driver the GPU check is quick, and the others still run.
std::string diagnose(const Player& player, const fs::path& game) {
    const Outcome outcome = player.d4r({"doctor", game}, {"VK_DRIVER_FILES=/absent"});
    CHECK(outcome.status == 1);
    CHECK(holds(outcome.out, "PROBLEM  GPU"));
    return outcome.out;
}

TEST_CASE("the doctor follows a native game from before the install to its first upscaled frame") {
    const Player player(true);
    const fs::path game = player.native_game("Jeu d'été");
    const Outcome bare = player.d4r({"doctor", game});
    CHECK(bare.status == 1);
    CHECK(holds(bare.out, "games get fp32 until the layer works"));
    CHECK(holds(bare.out, "d4r is not installed in this folder"));

    const size_t fix = bare.out.rfind("Fix: run ") + std::string_view("Fix: run ").size();
    const Outcome installed = player.run({"sh", "-c", bare.out.substr(fix)});
    REQUIRE(installed.status == 0);
    CHECK(holds(diagnose(player, game), "has never loaded d4r"));

    const Outcome played = player.launch(installed.out, {"env", "D4R_LOG=off", game / "bin/game.x86_64", "demo",
                                                         "--library", game / "bin/d4r-lib/libnvidia-ngx.so.1",
                                                         "--backend", "fp32", "--output", "32x32", "--frames", "1"});
    REQUIRE(played.status == 0);
    const std::string report = player.succeed({"doctor", game});
    CHECK(holds(report, "d4r_layer.json works"));
    CHECK_FALSE(holds(report, "games get fp32"));
    CHECK(holds(report, "loaded by " + (game / "bin/game.x86_64").string()));
    CHECK(holds(report, "upscaled 16x16 -> 32x32"));
    CHECK(holds(player.d4r({"doctor"}, {"D4R_NO_LAYER=1"}).out, "the Vulkan loader does not load it"));

    put(game / "bin/d4r-lib/libnvidia-ngx.so.1.d4r-status.123", "left by a crash");
    player.succeed({"uninstall", game});
    CHECK_FALSE(fs::exists(game / "bin/d4r-lib"));
}

TEST_CASE("the doctor names what is wrong with a game's files") {
    const Player player(true);
    const fs::path game = player.unreal_game();
    put(game / "Engine/Plugins/Streamline/sl.interposer.dll", "");
    player.succeed({"install", game});
    put(game / unreal_snippet, "a newer snippet");
    fs::remove(game / unreal_binaries / "nvngx.dll");
    fs::remove(player.manifest());
    const Snapshot before = snapshot(game);
    const std::string report = diagnose(player, game);
    for (const char* words : {"Streamline: this game uses it", "nvngx_dlss.dll is the game's own again",
                              "nvngx.dll is missing", "d4r_layer.json is not installed", "WINEDLLOVERRIDES"}) {
        CHECK(holds(report, words));
    }
    CHECK(snapshot(game) == before);

    fs::rename(game / unreal_binaries / "Hollow-Win64-Shipping.exe", game / "Hollow/Hollow-Win64-Shipping.exe");
    CHECK(holds(diagnose(player, game), "the program has moved"));
    put(game / "EasyAntiCheat/Settings.json", "");
    CHECK(holds(diagnose(player, game), "may ban an account"));
}

TEST_CASE("the doctor reads how far the last run came") {
    namespace status = runtime::status;
    const Player player(true);
    const fs::path game = player.released_game("installed");
    const fs::path file = game / "bin/_nvngx.dll.d4r-status";
    status::name_library("_nvngx.dll");
    put(game / "bin/d4r.log", "");
    status::loaded(game / "bin", "Z:\\Hollow.exe");
    const std::string loaded = diagnose(player, game);
    CHECK(holds(loaded, "loaded by Z:\\Hollow.exe\n"));
    CHECK(holds(loaded, "did not start it"));
    status::device("a GPU");
    CHECK(holds(diagnose(player, game), "did not upscale"));
    status::feature("1x1 -> 32x32", true);
    status::error("no frame generation", true);
    status::error("no\nDepth");
    const std::string report = diagnose(player, game);
    for (const char* words : {"layer was off", "note     Last run: no frame", "PROBLEM  Last run: no Depth"}) {
        CHECK(holds(report, words));
    }

    const auto fail_often = [] {
        for (int frame = 0; frame < 100; ++frame) status::error("frame " + std::to_string(frame));
    };
    {
        const std::jthread one(fail_often), another(fail_often);
    }
    CHECK(status::read(file).value().errors.size() == 16);
    fs::remove(file);
    status::feature("1x1 -> 32x32", true);
    status::error("one too many");
    CHECK_FALSE(fs::exists(file));
}

TEST_CASE("the doctor reads the release's log, unless a status tells of a later run") {
    const Player player(true);
    const fs::path game = player.released_game("installed");
    put(game / "bin/d4r.log", "2026-01-01 10:00:00 [220] error: an old fault\r\n" + contents(game / "bin/d4r.log"));
    const auto with_status = [&](const std::string& text) {
        if (!text.empty()) put(game / "bin/_nvngx.dll.d4r-status", text + "\nnews=1\nprogram=Later.exe\n");
        return diagnose(player, game);
    };
    for (const char* text : {"", "format=1\ntime=2026-12-26 21:13:21", "format=2\ntime=2099-01-01 00:00:00"}) {
        const std::string report = with_status(text);
        for (const char* words : {"loaded by C:\\Hollow\\bin\\Hollow.exe\n", "PROBLEM  Last run: D4R_SHARPNESS=2",
                                  "upscaled 32x18 -> 64x36, preset E", "the layer was off"}) {
            CHECK(holds(report, words));
        }
        CHECK_FALSE(holds(report, "an old fault"));
    }
    CHECK(holds(with_status("format=1\ntime=2026-12-26 21:13:22"), "loaded by Later.exe"));
}

}  // namespace
}  // namespace d4r::test
