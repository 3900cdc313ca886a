#include "tests/tools/install/player.hpp"

namespace d4r::test {
namespace {

TEST_CASE("config shows each value with where it came from") {
    const Player player;
    const fs::path game = player.unreal_game();
    player.succeed({"install", game});
    const auto shown = [&](const Arguments& variables) {
        return player.d4r({"config", "--game", game, "preset"}, variables).out;
    };
    CHECK(holds(shown({}), "; the default"));
    player.succeed({"config", "Preset=M"});
    CHECK(shown({}).starts_with("Preset=M "));
    CHECK(holds(shown({}), ".config/d4r/d4r.ini, line 3"));
    player.succeed({"config", "--game", game, "Preset=lite"});
    CHECK(shown({}).starts_with("Preset=lite "));
    CHECK(holds(shown({}), "Win64/d4r.ini"));
    CHECK(holds(shown({"D4R_PRESET=F"}), "the variable D4R_PRESET, which hides "));
    player.succeed({"config", "--game", game, "Preset="});
    CHECK(contents(game / unreal_binaries / "d4r.ini") == contents(player.default_settings()));
}

TEST_CASE("config changes a value and nothing around it, or refuses") {
    const Player player;
    const fs::path file = player.home() / ".config/d4r/d4r.ini";
    put(file, "\xEF\xBB\xBF; mine\r\npreset =E ; for now\r\n[Other.exe]\r\nSharpness=1\r\n");
    player.succeed({"config", "Preset=M", "Sharpness=0.5"});
    const std::string edited =
        "\xEF\xBB\xBF"
        "Sharpness=0.5\r\n; mine\r\npreset =M ; for now\r\n[Other.exe]\r\nSharpness=1\r\n";
    CHECK(contents(file) == edited);
    for (const char* mistake : {"Preset=Z", "Presett=M", "Capture=/a ;b", "Capture=/a\nPreset=E"}) {
        CAPTURE(mistake);
        CHECK(player.d4r({"config", "Indicator=on", mistake}).status == 1);
        CHECK(contents(file) == edited);
    }
}

TEST_CASE("a game takes the settings for all games, and the doctor says what hid or missed an edit") {
    const Player player(true);
    const fs::path game = player.native_game("native");
    player.succeed({"install", game});
    player.succeed({"config", "Preset=lite", "Backend=fp16"});
    put(game / "bin/d4r-lib/d4r.ini", "[Gmae]\nPreset=M\n");
    const Outcome played = player.run({"D4R_BACKEND=fp32", game / "bin/game.x86_64", "demo", "--output", "32x32",
                                       "--frames", "1", "--library", game / "bin/d4r-lib/libnvidia-ngx.so.1"});
    REQUIRE(played.status == 0);
    const std::string report = player.d4r({"doctor", game}, {"VK_DRIVER_FILES=/absent"}).out;
    for (const char* words :
         {"preset lite", "backend fp32", "D4R_BACKEND hides Backend=fp16", "] is not for this program"}) {
        CHECK(holds(report, words));
        CHECK(holds(contents(game / "bin/d4r-lib/d4r.log"), words));
    }
}

}  // namespace
}  // namespace d4r::test
