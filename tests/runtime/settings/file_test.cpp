// What the file and the variables say, and what the library makes of it.
#include <catch2/generators/catch_generators.hpp>
#include <fstream>
#include <random>

#include "films.hpp"
#include "runtime/settings/file.hpp"
#include "runtime/settings/text.hpp"

namespace d4r::games {
namespace {

using ngx::Preset;
using ngx::Quality;
namespace settings = runtime::settings;

struct Parsed : runtime::Settings {
    explicit Parsed(std::string_view text, std::string_view program = "Game.exe") {
        settings::apply_file(*this, text, "/games", program, warnings);
    }

    settings::Warnings warnings;
};

Preset chosen(const Rig& rig) {
    return Player(rig).feature().preset();
}

/// The optimal, least and greatest render sizes for 1920x1080.
std::string render_sizes(const Rig& rig, Quality mode) {
    const OwnedParameters parameters = rig.ngx().capabilities();
    set_pair(*parameters, key::size, 1920, 1080);
    parameters->set(key::quality, mode);
    REQUIRE(parameters->get_pointer<ngx::ParameterCallback>(key::optimal_settings_callback)(parameters.get()) ==
            Result::success);
    const auto size = [&](key::Pair keys) {
        return to_string({parameters->get<uint32_t>(keys.x).value(), parameters->get<uint32_t>(keys.y).value()});
    };
    return size(key::out_size) + " " + size(key::min_render_size) + " " + size(key::max_render_size);
}

TEST_CASE("The default file has every key, and leaves each to the file for all games") {
    const std::string text = settings::read_file(D4R_DEFAULT_SETTINGS).value();
    CHECK(Parsed(text).warnings.empty());
    for (const settings::Key& key : settings::all_keys()) {
        CAPTURE(key.name);
        CHECK(text.find("\n" + std::string(key.name) + "=\n") != text.npos);
        CHECK(settings::find_key(key.variable) == &key);
    }
}

TEST_CASE("A file means the same however it is typed or saved", "[wine]") {
    const std::string text = GENERATE(
        as<std::string>{}, "[d4r]\nVersion=1\nPreset=M\nSharpness=0.5\n", "Preset=M\nSharpness=.5",
        "\xEF\xBB\xBF[d4r]\r\nPreset=M\r\nSharpness=0.5\r\n", "[General]\rPreset=M\rSharpness=0.5\r",
        "  [ D4R ] ; all\n  preset = m\n\t SHARPNESS : 0,5 \n", "Preset=\"M\" ; best\nSharpness='0.5' # mild\n",
        "D4R_PRESET=M\nD4R_SHARPNESS=+5e-1\nModel=\n", "# caf\xE9\nPreset=M\xC2\xA0\n\xC2\xA0Sharpness=0.5\t;mild\n",
        ";" + std::string(999, '-') + "\nPreset=M\nSharpness=0.5 ; " + std::string(999, '-'));
    CAPTURE(text);
    const Parsed parsed(text);
    CAPTURE(parsed.warnings);
    CHECK(parsed.warnings.empty());
    CHECK(parsed.preset == runtime::Preset::m);
    CHECK(parsed.sharpness == 0.5F);
}

TEST_CASE("A program's section goes before the general one, wherever it stands") {
    const std::string heading = GENERATE("Game.exe", "GAME.EXE", "game", "C:\\Games\\Game.exe");
    const std::string text = "[" + heading + "]\nPreset=M\n[d4r]\nPreset=F\nSharpness=1\n[Other.exe]\nSharpness=0.25";
    CHECK(Parsed(text).preset == runtime::Preset::m);
    CHECK(Parsed(text).sharpness == 1);
    CHECK(Parsed(text, "Game2.exe").preset == runtime::Preset::f);
    const std::string long_name = std::string(80, 'a') + ".exe";
    CHECK(Parsed("[" + long_name + "]\nPreset=M", long_name).preset == runtime::Preset::m);
    CHECK(Parsed("[" + long_name + "]\nPreset=M", "a" + long_name).preset == runtime::Preset::automatic);
    CHECK(Parsed("[Game [DX12].exe]\nPreset=M", "Game [DX12].exe").preset == runtime::Preset::m);
}

TEST_CASE("A mistake is named, gives the default, and spares the other lines") {
    const auto [line, words] = GENERATE(table<std::string, std::string>({
        {"Sharpnes=1", "line 2: Sharpnes is no setting"},
        {"Sharpness=high", "line 2: Sharpness=high is not a number from 0 to 1; using 0"},
        {"Sharpness=50", "Sharpness=50 is not"},
        {"Sharpness=nan", "Sharpness=nan is not"},
        {"Sharpness 1", "\"Sharpness 1\" is not Key=Value"},
        {"[Game.exe\nSharpness=1\n[d4r]", "lacks its ]"},
        {"RatioQuality=0.5", "RatioQuality=0.5 is not"},
        {"CaptureFrames=1,000", "CaptureFrames=1,000 is not"},
        {"Capture=on", "Capture=on is not a folder's path"},
        {"Model=\"a #1\"", "lacks its closing quote"},
        {"Version=2", "Version=2 is not 1"},
        {"Preset=F", "Preset is set twice"},
        {"Model=" + std::string(5000, 'm'), "longer than"},
    }));
    const Parsed parsed("Indicator=on\n" + line + "\nPreset=M\n");
    CAPTURE(line, parsed.warnings);
    REQUIRE(parsed.warnings.size() == 1);
    CHECK(parsed.warnings[0].find(words) != std::string::npos);
    CHECK((parsed.indicator && parsed.preset == runtime::Preset::m));
    CHECK((parsed.sharpness == 0 && !parsed.ratios[2] && parsed.capture.folder.empty() && parsed.model.empty()));
}

TEST_CASE("A path is taken as typed, from the file's folder") {
    CHECK(Parsed("Model=my models/a#1;b.d4rm").model == "/games/my models/a#1;b.d4rm");
    CHECK(Parsed("Capture=\"/tmp/Zoë's game\" ; here").capture.folder == "/tmp/Zoë's game");
    CHECK(Parsed("Model=" + std::string(191, 'm')).model.filename() == std::string(191, 'm'));
    CHECK(Parsed("Model=my\xC2\xA0model").model == "/games/my model");
    CHECK(Parsed("PipelineCache=off").pipeline_cache.empty());
}

TEST_CASE("A file that is no settings file is refused as a whole") {
    using namespace std::string_literals;
    for (const auto& [text, words] : {std::pair{"\xFF\xFE"
                                                "P\0r\0"s,
                                                "save it as UTF-8"},
                                      {"Preset=M\n" + std::string(settings::max_file_bytes, '\n'), "larger than"}}) {
        const Parsed parsed(text);
        CHECK(parsed.preset == runtime::Preset::automatic);
        CHECK(parsed.warnings.at(0).find(words) != std::string::npos);
    }
}

TEST_CASE("Damage to the file leaves every value in range") {
    const std::string clean = settings::read_file(D4R_DEFAULT_SETTINGS).value();
    std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): the same cases on every run
    for (int round = 0; round < 200; ++round) {
        std::string text = clean;
        for (int hit = 0; hit < 100; ++hit) text[random() % text.size()] = static_cast<char>(1 + random() % 255);
        const Parsed parsed(text);
        REQUIRE((parsed.sharpness >= 0 && parsed.sharpness <= 1 && parsed.capture.frame_count > 0));
        REQUIRE(parsed.warnings.size() <= 21);
    }
}

TEST_CASE_METHOD(Row, "The variable goes before this program's section, and that before the rest", "[wine]") {
    const Ini ini("Preset=F\n[other.exe]\nPreset=M\n");
    CHECK(chosen(rig) == Preset::f);
    Ini::save("[SETTINGS_Tests.EXE]\nPreset=E\n[d4r]\nPreset=F\n");
    CHECK(chosen(rig) == Preset::e);
    const Variable variable("D4R_PRESET", "f");
    CHECK(chosen(rig) == Preset::f);
}

TEST_CASE_METHOD(Row, "Mistakes reach the log, and the game goes on", "[wine]") {
    const Ini ini("\nPreset=Z\n");
    CHECK(chosen(rig) == Preset::e);
    CHECK(complained_once("d4r.ini line 2: Preset=Z is none of auto, E, F"));

    Ini::save("Backend=coopmat");
    CHECK(Player(rig).feature().backend() == ngx::Backend::fp32);
    CHECK(complained_once("Backend=coopmat needs device features"));

    Ini::save("");
    const Variable variable("D4R_SHARPNESS", "2");
    CHECK((play(rig, {}) == plain_film(rig)));
    CHECK(complained_once("D4R_SHARPNESS=2 is not"));
}

TEST_CASE_METHOD(Row, "The settings choose the render sizes", "[wine]") {
    const Ini ini("RatioQuality=1.25\nRatioPerformance=2.5");
    CHECK(render_sizes(rig, Quality::quality) == "1536x864 960x540 1920x1080");
    CHECK(render_sizes(rig, Quality::performance) == "768x432 768x432 1920x1080");
    CHECK(render_sizes(rig, Quality::ultra_performance) == "640x360 640x360 1920x1080");
    Ini::save("ForceNative=on\nRatioQuality=2");
    CHECK(render_sizes(rig, Quality::quality) == "1920x1080 1919x1079 1920x1080");
    Ini::save("ForceNative=on\nNativeMinusOne=on");
    CHECK(render_sizes(rig, Quality::balanced) == "1919x1079 1918x1078 1919x1079");
    Ini::save("NativeMinusOne=on\nRatioQuality=1");
    CHECK(render_sizes(rig, Quality::dlaa) == "1919x1079 1919x1079 1919x1079");
    CHECK(render_sizes(rig, Quality::quality) == "1919x1079 960x540 1919x1079");
}

TEST_CASE_METHOD(Row, "Each override puts right a flag that the game has wrong") {
    const auto [name, bit] = GENERATE(table<std::string, uint32_t>({{"IsHDR", flag::hdr},
                                                                    {"MVLowRes", flag::motion_at_render_size},
                                                                    {"MVJittered", flag::motion_jittered},
                                                                    {"DepthInverted", flag::depth_inverted},
                                                                    {"AutoExposure", flag::auto_exposure},
                                                                    {"AlphaUpscaling", flag::upscale_alpha}}));
    CAPTURE(name);
    const uint32_t flags = Habits{}.flags ^ bit;
    const Film expected = play(rig, {.flags = flags});
    const std::string line = name + ((flags & bit) != 0 ? "=on" : "=off");
    CHECK((film_with(rig, line, {.flags = flags, .wrong_flags = bit}) == expected));
    CHECK((play(rig, {.flags = flags, .wrong_flags = bit}) != expected));
}

#ifndef _WIN32
TEST_CASE_METHOD(Row, "The log's level is the variable's, or else the file's") {
    const auto is_logged = [&](uint32_t width) {
        const Player player(rig, {.render = {width, 16}});
        const std::string log = settings::read_file(Ini::path().replace_filename("d4r.log")).value();
        return log.find("upscaling " + std::to_string(width) + "x16") != std::string::npos;
    };
    const Variable unset("D4R_LOG", "");
    const Ini ini("Log=warning");
    CHECK_FALSE(is_logged(21));
    const Variable variable("D4R_LOG", "info");
    CHECK(is_logged(22));
}
#endif

}  // namespace
}  // namespace d4r::games
