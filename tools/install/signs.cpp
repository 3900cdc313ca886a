#include "tools/install/signs.hpp"

#include <algorithm>

namespace d4r::install {
namespace {

/// The beginnings of the names of anti-cheat files and folders.
constexpr std::string_view anti_cheat_names[] = {
    "easyanticheat",
    "start_protected_game",
    "libeasyanticheat",
    "battleye",
    "beservice",
    "beclient",
    "eaanticheat",
    "anticheatexpert",
    "ace-base",
    "gameguard",
    "xigncode",
    "x3.xem",
    "mhyprot",
    "mhypbase",
    "hoyokprotect",
    "pnkbstr",
    "pbsvc",
    "equ8",
    "denuvo-anti",
    "randgrid.sys",
    "neacsafe",
    "neacclient",
    "blackcipher",
    "blackcat64",
    "blackcall",
    "aceantibot",
    "anybrain",
    "nep2.dll",
    "nepkernel",
    "tp3helper",
    "tersafe",
    "tenprotect",
    "pbsv.",
    "pbcl.",
    "hshield",
    "hsinst",
    "hackshield",
    "npggnt",
    "gamemon.des",
    "gamemon64",
    "vgk.sys",
    "sguard64",
    "uncheater",
};

/// Parts of the names of programs that come with games, and of folders that hold only those.
constexpr std::string_view side_programs[] = {"crashreport", "crashhandler", "crashpad", "bugreport", "unins",
                                              "setup",       "install",      "redist",   "launcher",  "webhelper",
                                              "subprocess",  "prereq",       "dotnet"};

constexpr std::string_view inner_folders[] = {"bin",      "bin64",    "bin32", "binaries", "binaries64", "x64",
                                              "x64_dx12", "x86_64",   "win64", "wingdk",   "linux64",    "engine",
                                              "plugins",  "lib",      "lib64", "dx11",     "dx12",       "vulkan",
                                              "retail",   "shipping", "tools", "support"};

constexpr std::string_view swapper_advice =
    "d4r takes what it swapped in for the game's own, and leaves its backups alone. Swap again only after d4r uninstall.";
constexpr Tool tools[]{
    {"OptiScaler", "optiscaler.ini", "Its files stay as they are.", true},
    {"DLSSTweaks", "dlsstweaks.ini",
     "Its files stay as they are. It was made for NVIDIA's library: remove it if DLSS misbehaves.", true},
    {"DLSS Enabler", "dlss-enabler.dll",
     "Its files stay as they are. It answers DLSS itself, so choose FSR or XeSS, or remove it.", true},
    {"dlssg-to-fsr3", "dlssg_to_fsr3_amd_is_better.dll",
     "Its files stay as they are, and so does its frame generation.", true},
    {"DLSS Swapper", ".dll.dlsss", swapper_advice},
};

}  // namespace

bool is_anti_cheat(std::string_view name) {
    return name.ends_with(".xem") || (name.starts_with("ace-") && (name.ends_with(".dll") || name.ends_with(".sys"))) ||
           std::ranges::any_of(anti_cheat_names, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_side_program(const fs::path& path) {
    return std::ranges::any_of(path, [](const fs::path& part) {
        const std::string name = folded_name(part);
        return std::ranges::any_of(side_programs, [&](auto word) { return name.find(word) != std::string::npos; });
    });
}

bool is_inner_folder(std::string_view name) {
    return std::ranges::count(inner_folders, name) != 0;
}

const Tool* tool_of(std::string_view name) {
    const Tool* found = std::ranges::find_if(tools, [&](const Tool& tool) { return name.ends_with(tool.sign); });
    return found == std::end(tools) ? nullptr : found;
}

}  // namespace d4r::install
