// Preset lite and the Model setting, as a game and its player meet them.
#include "engine/base/embedded.hpp"
#include "engine/user_model.hpp"
#include "tests/engine/networks/table/tables.hpp"
#include "tests/support/player.hpp"
#include "tools/gpu/disguise.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace d4r::ngx {

using namespace games;

namespace {

namespace fs = std::filesystem;

constexpr int frames = 4;

/// A file that the Model setting names.
class ModelSetting {
public:
    ModelSetting() = default;
    ~ModelSetting() { fs::remove(path); }
    ModelSetting(const ModelSetting&) = delete;
    ModelSetting& operator=(const ModelSetting&) = delete;

    void write(std::span<const std::byte> bytes) const {
        std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }

    fs::path path = fs::temp_directory_path() / ("my modèle " + std::to_string(getpid()) + ".d4rm");

private:
    Variable variable_{"D4R_MODEL", path.c_str()};
};

engine::Model shipped(engine::Preset preset) {
    return engine::read_model(engine::model_file(preset));
}

bool has_logged(std::string_view text) {
    const std::vector<std::string> lines = take_log();
    for (const std::string& line : lines) UNSCOPED_INFO("logged: " << line);
    return std::ranges::any_of(lines, [&](const std::string& line) { return line.find(text) != std::string::npos; });
}

struct Outcome {
    Image picture;
    std::optional<Preset> chosen;
};

Outcome play_with(const Rig& rig, Preset asked = Preset::automatic) {
    Player player(rig, {.preset = asked});
    return {player.advance(frames), player.feature().preset()};
}

}  // namespace

TEST_CASE("preset lite shows the scene", "[exports]") {
    const Rig rig({.features = GENERATE(0U, device_feature::all)});
    Player player(rig, {.scene = smooth_scene, .preset = Preset{256}});
    const Image picture = player.advance(8);
    CHECK(player.feature().preset() == Preset::lite);
    CHECK(difference(picture, player.truth()) < faithful);
}

TEST_CASE("an integrated GPU gets lite, whatever the ratio or the hint, unless the user says otherwise", "[exports]") {
    const Rig rig;
    rig.restart({.instance = test::disguised_loader(
                     {[](auto& gpu) { gpu.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU; }})});
    const auto chosen = [&](Habits habits) {
        habits.by_hand = true;
        Player player(rig, habits);
        player.parameters().set("PerfQualityValue", 2);
        player.parameters().set("DLSS.Hint.Render.Preset.Quality", Preset::f);
        REQUIRE(player.create() == Result::success);
        return player.feature().preset();
    };
    CHECK(chosen({}) == Preset::lite);
    CHECK(has_logged("preset lite (an integrated GPU)"));
    CHECK(chosen({.render = BallScene{}.output}) == Preset::lite);
    const Variable preset("D4R_PRESET", "E");
    CHECK(chosen({}) == Preset::e);
}

TEST_CASE("the Model setting runs the user's weights, of any kind of network", "[exports]") {
    const auto [preset, network] =
        GENERATE(std::pair(Preset::lite, engine::Preset::lite), std::pair(Preset::e, engine::Preset::e),
                 std::pair(Preset::m, engine::Preset::m));
    const Rig rig;
    const Image own = play_with(rig, preset).picture;
    const ModelSetting setting;
    setting.write(engine::model_file(network));
    const Outcome copy = play_with(rig);
    CHECK(copy.chosen == preset);
    CHECK(copy.picture == own);
    CHECK(has_logged("with the Model setting's weights"));

    // The next feature reads the file again.
    engine::Model retrained = shipped(network);
    std::ranges::fill(std::ranges::find(retrained.layers, "head", &engine::Layer::name)->bias, test::to_half(1));
    setting.write(test::file_of(retrained));
    CHECK(difference(play_with(rig).picture, own) > 0);
}

TEST_CASE("the example of a layer table runs as preset lite", "[exports]") {
    const Rig rig;
    const Variable model("D4R_MODEL", D4R_TABLE_MODEL);
    Player player(rig, {.scene = smooth_scene});
    const Image picture = player.advance(8);
    CHECK(player.feature().preset() == Preset::lite);
    CHECK(has_logged("with the Model setting's weights"));
    CHECK(difference(picture, player.truth()) < faithful);
}

TEST_CASE("a new shape of network needs only its file", "[exports]") {
    const Rig rig;
    const Image own_e = play_with(rig, Preset::e).picture;
    const ModelSetting setting;
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable
    setting.write(test::file_of(test::random_table(3, random)));
    const Outcome outcome = play_with(rig);
    CHECK(outcome.chosen == Preset::lite);
    CHECK(has_logged("with the Model setting's weights"));
    CHECK(difference(outcome.picture, own_e) < 1);

    CHECK(play_with(rig, Preset::e).picture == own_e);
    CHECK(has_logged("without the Model setting, which is for another preset"));
}

TEST_CASE("a bad model is rejected with the reason, and the game goes on without it", "[exports]") {
    const Rig rig;
    const ModelSetting setting;
    const auto rejected = [&](const std::string& reason) {
        Player player(rig, {.by_hand = true});
        REQUIRE(player.create() == Result::success);
        CHECK(player.feature().preset() == Preset::e);
        CHECK(has_logged("Model=" + setting.path.string() + ": the model " + reason));
    };
    rejected("cannot be read: No such file");
    fs::create_directory(setting.path);
    rejected("cannot be read: Is a directory");
    fs::remove(setting.path);
    setting.write(engine::model_file(engine::Preset::lite).first(1000));
    rejected("is cut short");
    fs::resize_file(setting.path, uintmax_t{1} << 32U);
    rejected("is past the limit");
    engine::Model unchained = *engine::load_model(D4R_TABLE_MODEL);
    unchained.layers.back().source.reset();
    setting.write(test::file_of(unchained));
    rejected("does not chain: the source of layer head");
}

}  // namespace d4r::ngx
