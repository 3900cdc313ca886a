// Changes to the file while a game runs.
#ifdef _WIN32
#include <windows.h>
#endif

#include "films.hpp"

namespace d4r::games {
namespace {

/// The first frame of a new history, which is the same whatever came before.
Image fresh_picture(Player& player) {
    return player.show(0, [](Frame& shot, int) { shot.values.reset = true; });
}

Image picture_with(const Rig& rig, std::string_view settings) {
    const Ini ini(settings);
    Player player(rig);
    return fresh_picture(player);
}

TEST_CASE_METHOD(Row, "A running feature follows the preset and the look", "[live][wine]") {
    const std::vector<std::string> steps{"Preset=F",        "Preset=F\nSharpness=1",   "Preset=F\nSharpness=0.3",
                                         "DebugView=depth", "Preset=F\nSharpness=0.6", ""};
    std::vector<Image> pictures;
    pictures.reserve(steps.size());
    for (const std::string& step : steps) pictures.push_back(picture_with(rig, step));

    const Ini ini;
    Player player(rig);
    Image last = fresh_picture(player);
    for (size_t step = 0; step < steps.size(); ++step) {
        CAPTURE(steps[step]);
        REQUIRE((last != pictures[step]));
        Ini::save(steps[step]);
        REQUIRE(eventually([&] { return (last = fresh_picture(player)) == pictures[step]; }));
    }
}

TEST_CASE_METHOD(Row, "A mistake made while playing is named, and gives the default", "[live][wine]") {
    const Image plain = picture_with(rig, "");
    const Ini ini("Sharpness=1");
    Player player(rig);
    Ini::save("Sharpness=lots");
    std::vector<std::string> complaints;
    REQUIRE(eventually([&] { return fresh_picture(player) == plain && !(complaints = take_complaints()).empty(); }));
    CHECK(complaints.at(0).find("Sharpness=lots") != std::string::npos);
}

#ifdef _WIN32
TEST_CASE_METHOD(Row, "Keys step through the presets and switch the comparison", "[live][wine]") {
    const Image lite = picture_with(rig, "Preset=lite");
    const Image compared = picture_with(rig, "Preset=lite\nCompare=split");
    const Ini ini("PresetKey=F9\nCompareKey=Ctrl+F9");
    Player player(rig);
    const auto press = [&](std::initializer_list<BYTE> keys) {
        for (const BYTE key : keys) keybd_event(key, 0, 0, 0);
        std::ignore = player.advance(2);  // a held key counts once
        for (const BYTE key : keys) keybd_event(key, 0, KEYEVENTF_KEYUP, 0);
        std::ignore = player.advance(1);
    };
    press({VK_F9});
    REQUIRE(eventually([&] { return fresh_picture(player) == lite; }));
    for (const Image* expected : {&compared, &lite}) {
        press({VK_CONTROL, VK_F9});
        REQUIRE(eventually([&] { return fresh_picture(player) == *expected; }));
    }
}
#endif

TEST_CASE_METHOD(Row, "A variable holds while the file changes", "[live]") {
    const Image expected = picture_with(rig, "Preset=F\nSharpness=1");
    const Ini ini;
    const Variable variable("D4R_PRESET", "F");
    Player player(rig);
    Ini::save("Preset=E\nSharpness=1");
    CHECK(eventually([&] { return fresh_picture(player) == expected; }));
}

TEST_CASE_METHOD(Row, "Switching presets leaves no memory behind", "[live]") {
    const std::array pictures{picture_with(rig, "Preset=E"), picture_with(rig, "Preset=F")};
    const Ini ini;
    Player player(rig);
    std::ignore = player.play();  // frees what those two left
    const uint64_t before = rig.memory_bytes();
    for (const size_t turn : {1, 0, 1, 0}) {
        Ini::save(turn == 0 ? "Preset=E" : "Preset=F");
        REQUIRE(eventually([&] { return fresh_picture(player) == pictures.at(turn); }));
    }
    std::ignore = player.play();
    CHECK(rig.memory_bytes() == before);
}

}  // namespace
}  // namespace d4r::games
