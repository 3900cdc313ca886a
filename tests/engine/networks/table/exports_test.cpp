// Preset lite and the Model setting, as a game and its player meet them.
#include "engine/base/embedded.hpp"
#include "tests/engine/networks/table/tables.hpp"
#include "tests/ngx_shim/game.hpp"
#include "tools/gpu/half.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace d4r::ngx {
namespace {

namespace fs = std::filesystem;

constexpr int frames = 4;

/// Sets a variable for as long as it lives.
class Variable {
public:
    Variable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
    ~Variable() { unsetenv(name_); }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

private:
    const char* name_;
};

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
    Picture picture;
    std::optional<Preset> chosen;
};

Outcome play(const Host& host, Preset asked = Preset::automatic) {
    Game game(host);
    game.parameters().set(key::preset, asked);
    return {game.play(frames), game.parameters().get<Preset>(key::chosen_preset)};
}

PFN_vkGetInstanceProcAddr real_lookup = nullptr;
PFN_vkGetPhysicalDeviceProperties real_properties = nullptr;

void VKAPI_CALL integrated_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
    real_properties(gpu, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

/// The loader's, except that the GPU calls itself integrated.
PFN_vkVoidFunction VKAPI_CALL integrated_lookup(VkInstance instance, const char* name) {
    const PFN_vkVoidFunction function = real_lookup(instance, name);
    if (std::string_view(name) != "vkGetPhysicalDeviceProperties") return function;
    real_properties = reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(function);
    return reinterpret_cast<PFN_vkVoidFunction>(integrated_properties);
}

}  // namespace

TEST_CASE("preset lite shows the scene", "[exports]") {
    const auto [backend, features] =
        GENERATE(std::pair(engine::Backend::fp32, 0U), std::pair(engine::Backend::coopmat, device_feature::all));
    const Host host(backend);
    Game game(host);
    game.parameters().set("D4R.Preset", 256U);
    game.parameters().set(key::device_features, features);
    const Picture picture = game.play(8);
    CHECK(game.parameters().get<Preset>(key::chosen_preset) == Preset::lite);
    CHECK(difference(picture, game.truth()) < faithful);
}

TEST_CASE("an integrated GPU gets lite, whatever the ratio or the hint, unless the user says otherwise", "[exports]") {
    const Host host;
    const engine::BorrowedDevice& vk = host.gpu().borrowed();
    real_lookup = vk.get_instance_proc_addr;
    REQUIRE(api().Shutdown1(vk.device) == Result::success);
    REQUIRE(api().Init_Ext2(1, L".", vk.instance, vk.physical_device, vk.device, integrated_lookup,
                            vk.get_device_proc_addr, api_version, &logging_info()) == Result::success);
    const auto chosen = [&](const Habits& habits) {
        Game game(host, habits);
        game.parameters().set("PerfQualityValue", 2);
        game.parameters().set("DLSS.Hint.Render.Preset.Quality", Preset::f);
        REQUIRE(game.create() == Result::success);
        return game.parameters().get<Preset>(key::chosen_preset);
    };
    CHECK(chosen({}) == Preset::lite);
    CHECK(has_logged("preset lite (an integrated GPU)"));
    CHECK(chosen({.render = Habits{}.output}) == Preset::lite);
    const Variable preset("D4R_PRESET", "E");
    CHECK(chosen({}) == Preset::e);
}

TEST_CASE("the Model setting runs the user's weights, of any kind of network", "[exports]") {
    const auto [preset, network] =
        GENERATE(std::pair(Preset::lite, engine::Preset::lite), std::pair(Preset::e, engine::Preset::e),
                 std::pair(Preset::m, engine::Preset::m));
    const Host host;
    const Picture own = play(host, preset).picture;
    const ModelSetting setting;
    setting.write(engine::model_file(network));
    const Outcome copy = play(host);
    CHECK(copy.chosen == preset);
    CHECK(copy.picture == own);
    CHECK(has_logged("with the Model setting's weights"));

    // The next feature reads the file again.
    engine::Model retrained = shipped(network);
    std::ranges::fill(std::ranges::find(retrained.layers, "head", &engine::Layer::name)->bias, test::to_half(1));
    setting.write(test::file_of(retrained));
    CHECK(difference(play(host).picture, own) > 0);
}

TEST_CASE("a new shape of network needs only its file", "[exports]") {
    const Host host;
    const Picture own_e = play(host, Preset::e).picture;
    const ModelSetting setting;
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): repeatable
    setting.write(test::file_of(test::random_table(3, random)));
    const Outcome outcome = play(host);
    CHECK(outcome.chosen == Preset::lite);
    CHECK(has_logged("with the Model setting's weights"));
    CHECK(difference(outcome.picture, own_e) < 1);

    CHECK(play(host, Preset::e).picture == own_e);
    CHECK(has_logged("without the Model setting, which is for another preset"));
}

TEST_CASE("a bad model is rejected with the reason, and the game goes on without it", "[exports]") {
    const Host host;
    const ModelSetting setting;
    const auto rejected = [&](const std::string& reason) {
        Game game(host);
        REQUIRE(game.create() == Result::success);
        CHECK(game.parameters().get<Preset>(key::chosen_preset) == Preset::e);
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
    engine::Model unchained = shipped(engine::Preset::lite);
    unchained.layers.back().source.reset();
    setting.write(test::file_of(unchained));
    rejected("does not chain: the source of layer head");
}

}  // namespace d4r::ngx
