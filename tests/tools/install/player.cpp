#include "tests/tools/install/player.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "tools/client/files.hpp"

namespace d4r::test {

Snapshot snapshot(const fs::path& folder) {
    Snapshot entries;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        std::string text = entry.is_symlink()     ? "link to " + fs::read_symlink(entry).string()
                           : entry.is_directory() ? "folder"
                                                  : contents(entry);
        if (text.size() > 100) text = std::to_string(std::hash<std::string>()(text));
        entries[entry.path().lexically_relative(folder)] =
            fmt::format("{:o} {}", static_cast<int>(entry.symlink_status().permissions()), text);
    }
    return entries;
}

void put(const fs::path& path, std::string_view contents) {
    fs::create_directories(path.parent_path());
    fs::remove(path);
    client::write_file(path, {reinterpret_cast<const uint8_t*>(contents.data()), contents.size()});
}

std::string contents(const fs::path& path) {
    const std::vector<uint8_t> bytes = client::read_file(path, 1U << 28U);
    return {bytes.begin(), bytes.end()};
}

void put_exe(const fs::path& path, size_t bytes, std::string_view machine) {
    std::string image(bytes, '\0');
    image.replace(0, 2, "MZ").replace(0x80, 2, "PE").replace(0x84, 2, machine)[0x3c] = '\x80';
    put(path, image);
}

bool holds(const std::string& text, std::string_view words) {
    UNSCOPED_INFO(text);
    return text.find(words) != std::string::npos;
}

Player::Player(bool real_libraries) {
    const fs::path bin = program().parent_path();
    const fs::path layer = D4R_LAYER_DIR;
    fs::create_directories(bin);
    fs::create_directories(home());
    fs::copy_file(D4R_PROGRAM, program());
    for (const fs::path& library : {fs::path(D4R_LIBRARY), layer / "libVkLayer_d4r.so"}) {
        put(bin / D4R_LIBDIR_FROM_BINDIR / library.filename(), real_libraries ? contents(library) : "our library");
    }
    put(bin / D4R_DATADIR_FROM_BINDIR / "vulkan/implicit_layer.d/d4r_layer.json", contents(layer / "d4r_layer.json"));
    for (const std::string name : {"libamd_fidelityfx_vk.so", "libxess.so"})
        put(bin / D4R_LIBDIR_FROM_BINDIR / name, "our " + name);
    put(default_settings(), contents(D4R_SETTINGS));
    write_dlls("our ");
}

fs::path Player::default_settings() const {
    return program().parent_path() / D4R_LIBDIR_FROM_BINDIR / "d4r.ini";
}

void Player::write_dlls(const std::string& prefix) const {
    for (const char* name : {"_nvngx.dll", "nvngx.dll", "nvngx_dlss.dll", "amd_fidelityfx_dx12.dll",
                             "amd_fidelityfx_vk.dll", "libxess.dll", "libxess_dx11.dll"}) {
        put(program().parent_path() / "../windows" / name, prefix + name);
    }
}

fs::path Player::unreal_game(const std::string& name) const {
    fs::path game = *this / "Steam/steamapps/common" / name;
    put_exe(game / "Hollow.exe", 900);
    put_exe(game / unreal_binaries / "Hollow-Win64-Shipping.exe");
    put_exe(game / "Engine/Binaries/Win64/CrashReportClient-Win64-Shipping.exe", 2000);
    put_exe(game / "Engine/Extras/Redist/en-us/UEPrereqSetup_x64.exe", 3000);
    put(game / unreal_snippet, "the game's snippet");
    put(game / "Hollow/Content/Paks/pak0.pak", "levels");
    return game;
}

fs::path Player::native_game(const std::string& name) const {
    fs::path game = *this / name;
    put(game / "bin/libnvidia-ngx-dlss.so.3.7.0", "the game's snippet");
    fs::copy_file(D4R_PROGRAM, game / "bin/game.x86_64");
    return game;
}

fs::path Player::released_game(const std::string& state) const {
    fs::copy(D4R_RELEASED "/game/" + state, *this / state, fs::copy_options::recursive);
    return *this / state;
}

Outcome Player::run(Arguments command) const {
    // The driver keeps its real shader cache, without which lavapipe compiles for a long time.
    const char* cache = std::getenv("XDG_CACHE_HOME");
    const char* real_home = std::getenv("HOME");
    command.insert(command.begin(),
                   {"HOME=" + home().string(), "XDG_DATA_HOME=", "XDG_STATE_HOME=", "XDG_CONFIG_HOME=",
                    "XDG_CACHE_HOME=" + (cache ? cache : std::string(real_home ? real_home : "") + "/.cache")});
    return workspace_.run(command);
}

Outcome Player::d4r(Arguments arguments, const Arguments& environment) const {
    arguments.insert(arguments.begin(), program());
    arguments.insert(arguments.begin(), environment.begin(), environment.end());
    return run(arguments);
}

std::string Player::succeed(const Arguments& arguments) const {
    const Outcome outcome = d4r(arguments);
    CAPTURE(arguments, outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
}

Outcome Player::launch(const std::string& printed, const Arguments& command) const {
    const size_t end = printed.rfind(" %command%\n");
    REQUIRE(end != std::string::npos);
    const size_t start = printed.rfind('\n', end) + 1;
    Arguments shell{"sh", "-c", printed.substr(start, end - start) + " \"$@\"", "sh"};
    shell.insert(shell.end(), command.begin(), command.end());
    return run(shell);
}

}  // namespace d4r::test
