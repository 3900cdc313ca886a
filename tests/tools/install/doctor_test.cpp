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

    const Outcome played = player.launch(
        installed.out, {game / "bin/game.x86_64", "demo", "--library", game / "bin/d4r-lib/libnvidia-ngx.so.1",
                        "--backend", "fp32", "--output", "32x32", "--frames", "1"});
    REQUIRE(played.status == 0);
    const std::string report = player.succeed({"doctor", game});
    CHECK(holds(report, "d4r_layer.json works"));
    CHECK_FALSE(holds(report, "games get fp32"));
    CHECK(holds(report, "loaded by " + (game / "bin/game.x86_64").string()));
    CHECK(holds(report, "upscaled 16x16 -> 32x32"));
    CHECK(holds(player.d4r({"doctor"}, {"D4R_NO_LAYER=1"}).out, "the Vulkan loader does not load it"));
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
    const Player player(true);
    const fs::path game = player.unreal_game();
    player.succeed({"install", game});
    std::string log = "2026-01-01 10:00:00 [32] error: an old fault\r\n";
    const auto after = [&](const std::string& line) {
        put(game / unreal_binaries / "d4r.log", log += "2026-01-02 10:00:00 [32] " + line + "\r\n");
        return diagnose(player, game);
    };
    const std::string loaded = after("info: loaded by Z:\\Hollow.exe");
    CHECK(holds(loaded, "loaded by Z:\\Hollow.exe\n"));
    CHECK(holds(loaded, "did not start it"));
    CHECK_FALSE(holds(loaded, "an old fault"));
    CHECK(holds(after("info: d4r 0.1.0 on a GPU"), "did not upscale"));
    CHECK(holds(after("info: upscaling 1x1 -> 32x32, backend fp32 (no device feature is known to be enabled)"),
                "the layer was off"));
    CHECK(holds(after("error: EvaluateFeature: no Depth (MissingInput)"), "PROBLEM  Last run: EvaluateFeature"));
}

}  // namespace
}  // namespace d4r::test
