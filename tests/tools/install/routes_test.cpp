// Games that d4r reaches through FidelityFX, XeSS or OptiScaler.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>

#include "tests/tools/install/player.hpp"
#include "tools/install/launch.hpp"

namespace d4r::test {
namespace {

fs::path plain_game(const Player& player) {
    fs::path game = player / "Steam/steamapps/common/Zoë's game";
    put_exe(game / "bin/game.exe");
    return game;
}

std::string variables(const Player& player, const std::string& printed) {
    return player
        .launch(printed, {"printenv", "D4R_LAYER", "WINEDLLOVERRIDES", "PROTON_FORCE_NVAPI", "DXVK_CONFIG",
                          "DXVK_NVAPI_GPU_ARCH"})
        .out;
}

std::string diagnose(const Player& player, const fs::path& game) {
    return player.d4r({"doctor", game}, {"VK_DRIVER_FILES=/absent"}).out;
}

TEST_CASE("each FidelityFX and XeSS library is replaced where it lies, whatever it holds and however it is spelt") {
    const auto [place, ours, entry] = GENERATE(table<std::string, std::string, std::string>({
        {"bin/amd_fidelityfx_dx12.dll", "amd_fidelityfx_dx12.dll", "FSR"},
        {"AMD_FidelityFX_VK.DLL", "amd_fidelityfx_vk.dll", "FSR"},
        {"Plugins/FSR/amd_fidelityfx_loader_dx12.dll", "amd_fidelityfx_dx12.dll", "FSR"},
        {"Plugins/FSR/amd_fidelityfx_upscaler_dx12.dll", "amd_fidelityfx_dx12.dll", "FSR"},
        {"bin/amd_fidelityfx_loader_vk.dll", "amd_fidelityfx_vk.dll", "FSR"},
        {"bin/amd_fidelityfx_upscaler_vk.dll", "amd_fidelityfx_vk.dll", "FSR"},
        {"Plugins/XeSS/Binaries/ThirdParty/Win64/LibXeSS.dll", "libxess.dll", "XeSS"},
        {"bin/libxess_dx11.dll", "libxess_dx11.dll", "XeSS"},
    }));
    const Player player;
    const fs::path game = plain_game(player);
    put(game / place, "the studio's own build");
    const auto others = {"bin/amd_fidelityfx_framegeneration_dx12.dll", "bin/libxess_fg.dll", "bin/libxell.dll",
                         "bin/libxess.so"};
    for (const char* other : others) put(game / other, "left alone");
    const Snapshot before = snapshot(game);

    const std::string printed = player.succeed({"install", game});
    CHECK(holds(printed, "choose " + entry + " in"));
    CHECK_FALSE(holds(printed, "NVIDIA"));
    CHECK(variables(player, printed) == "1\n");
    CHECK(contents(game / place) == "our " + ours);
    CHECK(contents(game / (place + ".d4r-original")) == "the studio's own build");
    for (const char* other : others) CHECK(contents(game / other) == "left alone");
    CHECK(fs::exists(game / "bin/d4r.ini"));
    CHECK_FALSE(fs::exists(game / "bin/nvngx.dll"));

    const Snapshot installed = snapshot(game);
    player.succeed({"install", game});
    CHECK(snapshot(game) == installed);
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

TEST_CASE("a game with every upscaler needs no disguise") {
    const Player player;
    const fs::path game = player.unreal_game();
    put(game / unreal_binaries / "amd_fidelityfx_dx12.dll", "AMD's");
    put(game / "Plugins/libxess.dll", "Intel's");
    const std::string printed = player.succeed({"install", game});
    CHECK(holds(printed, "choose FSR or XeSS in"));
    CHECK(variables(player, printed) == "1\n_nvngx,nvngx,nvngx_dlss=n\n");
    CHECK(contents(game / unreal_snippet) == "our nvngx_dlss.dll");
}

TEST_CASE("a Radeon and an Arc are shown as an RTX card, and beside a GeForce nothing is") {
    constexpr const char* amd = "0x1002";
    constexpr const char* intel = "0x8086";
    constexpr const char* nvidia = "0x10de";
    using Vendors = std::vector<std::string>;
    const auto [vendors, is_disguised] = GENERATE_COPY(table<Vendors, bool>({
        {{amd}, true},
        {{intel}, true},
        {Vendors{amd, intel}, true},
        {Vendors{}, true},
        {{nvidia}, false},
        {Vendors{intel, nvidia}, false},
    }));
    CAPTURE(vendors);
    const Player player;
    for (const std::string& vendor : vendors) put(player / "drm" / ("card" + vendor) / "device/vendor", vendor + "\n");
    if (!vendors.empty()) put(player / "drm/version", "drm 1.1.0\n");
    std::string line;
    for (const install::Variable& one : install::disguise_variables(player / "drm"))
        line += one.name + "=" + one.value + " ";
    CHECK(variables(player, line + "%command%\n") ==
          (is_disguised ? "1\ndxgi.customVendorId=10de\nTU100\n" : "TU100\n"));
}

TEST_CASE("a native game's FidelityFX library is replaced in place") {
    const Player player;
    const fs::path game = player.native_game("native");
    fs::remove(game / "bin/libnvidia-ngx-dlss.so.3.7.0");
    const fs::path library =
        game / "lib" /
        GENERATE("libamd_fidelityfx_vk.so", "libamd_fidelityfx_loader_vk.so", "libamd_fidelityfx_upscaler_vk.so");
    put(library, "the game's");
    const Snapshot before = snapshot(game);
    CHECK(holds(player.succeed({"install", game}), "\nD4R_LAYER=1 %command%\n"));
    CHECK(contents(library) == "our libamd_fidelityfx_vk.so");
    CHECK(fs::exists(game / "bin/d4r.ini"));
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

TEST_CASE("OptiScaler keeps NGX, and gets the lines that make d4r its back end") {
    const Player player;
    const fs::path game = plain_game(player);
    put(game / "bin/OptiScaler.ini", "[Upscalers]");
    put(game / "bin/nvngx.dll", "OptiScaler");
    put(game / "bin/nvngx_dlss.dll", "the game's snippet");
    put(game / "bin/amd_fidelityfx_upscaler_dx12.dll", "AMD's");
    const Snapshot before = snapshot(game);
    const std::string printed = player.succeed({"install", game});
    std::string folder = "Z:" + (game / "bin/").string();
    std::ranges::replace(folder, '/', '\\');
    CHECK(holds(printed, "\nDx12Upscaler=fsr31\n"));
    CHECK(holds(printed, "\nFfxDx12SRPath=" + folder + "amd_fidelityfx_upscaler_dx12.dll\n"));
    CHECK(holds(printed, "\nFfxVkPath=" + folder + "amd_fidelityfx_vk.dll\n"));
    CHECK(variables(player, printed) == "1\n");
    CHECK(contents(game / "bin/amd_fidelityfx_vk.dll") == "our amd_fidelityfx_vk.dll");
    CHECK(contents(game / "bin/nvngx.dll") == "OptiScaler");
    CHECK(contents(game / "bin/nvngx_dlss.dll") == "the game's snippet");
    player.succeed({"uninstall", game});
    CHECK(snapshot(game) == before);
}

TEST_CASE("the doctor says when a launcher has put its library back, or an update has brought another") {
    const Player player(true);
    const fs::path game = plain_game(player);
    put(game / "bin/amd_fidelityfx_dx12.dll", "AMD's");
    player.succeed({"install", game});
    put(game / "bin/amd_fidelityfx_dx12.dll", "AMD's");
    put(game / "bin/libxess.dll", "Intel's");
    const std::string report = diagnose(player, game);
    CHECK(holds(report, "amd_fidelityfx_dx12.dll is the game's own again: an update put it back, or a launcher"));
    CHECK(holds(report, "libxess.dll is not yet d4r's"));
    CHECK_FALSE(holds(report, "NVIDIA"));
}

TEST_CASE("of the libraries in a run, the one that upscaled speaks for it") {
    const Player player(true);
    const fs::path game = plain_game(player);
    put(game / "bin/amd_fidelityfx_dx12.dll", "AMD's");
    put(game / "xess/libxess.dll", "Intel's");
    player.succeed({"install", game});
    put(game / "bin/amd_fidelityfx_dx12.dll.d4r-status",
        "format=1\ntime=2026-01-01 10:00:00\nprocess=7\ndevice=a GPU\nfeature=by FSR\n");
    const auto after_xess = [&](const std::string& process) {
        put(game / "xess/libxess.dll.d4r-status", "format=1\ntime=2026-01-01 10:00:09\nprocess=" + process + "\n");
        return diagnose(player, game);
    };
    CHECK(holds(after_xess("7"), "upscaled by FSR"));
    CHECK(holds(after_xess("8"), "choose FSR or XeSS in its graphics settings"));
}

}  // namespace
}  // namespace d4r::test
