#include "tools/install/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <set>
#include <tuple>

#include "tools/client/files.hpp"
#include "tools/install/names.hpp"
#include "tools/install/slot.hpp"

namespace d4r::install {
namespace {

using client::FileError;

constexpr size_t max_entries = 2'000'000;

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
};

/// Parts of the names of programs that come with games, and of folders that hold only those.
constexpr std::string_view side_programs[] = {"crashreport", "crashhandler", "crashpad", "bugreport", "unins",
                                              "setup",       "install",      "redist",   "launcher",  "webhelper",
                                              "subprocess",  "prereq",       "dotnet"};

bool is_anti_cheat(std::string_view name) {
    return std::ranges::any_of(anti_cheat_names, [&](std::string_view start) { return name.starts_with(start); });
}

bool is_side_program(const fs::path& path) {
    return std::ranges::any_of(path, [](const fs::path& part) {
        const std::string name = folded_name(part);
        return std::ranges::any_of(side_programs, [&](auto word) { return name.find(word) != std::string::npos; });
    });
}

std::string read_at(std::ifstream& file, std::streamoff offset, size_t count) {
    std::string bytes(count, '\0');
    file.seekg(offset).read(bytes.data(), static_cast<std::streamsize>(count));
    return bytes;
}

bool is_windows_x64(const fs::path& path) {
    constexpr std::streamoff header_pointer = 0x3c;
    std::ifstream file(path, std::ios::binary);
    uint32_t header = 0;
    if (read_at(file, 0, 2) != "MZ") return false;
    read_at(file, header_pointer, sizeof header).copy(reinterpret_cast<char*>(&header), sizeof header);
    return read_at(file, header, 6) == std::string_view("PE\0\0\x64\x86", 6);
}

bool is_linux_x64(const fs::path& path) {
    constexpr std::streamoff machine = 18;
    std::ifstream file(path, std::ios::binary);
    return read_at(file, 0, 5) == "\177ELF\2" && read_at(file, machine, 1) == "\x3e";
}

/// Steam marks every file as executable, so a Linux program is known by its name and first bytes.
std::optional<Platform> platform_of(const fs::path& path) {
    const fs::path extension = fs::path(folded_name(path)).extension();
    if (extension == ".exe" && is_windows_x64(path)) return Platform::windows;
    const bool program_name = extension.empty() || extension == ".bin" || extension.native().ends_with("64");
    if (program_name && folded_name(path).find(".so.") == std::string::npos && is_linux_x64(path))
        return Platform::native;
    return std::nullopt;
}

void note(Survey& survey, const Record& record, const fs::directory_entry& entry) {
    fs::path place = entry.path().lexically_relative(survey.root);
    const auto placed = record.files.find(place);
    if (placed != record.files.end() && Slot(survey.root, place, placed->second).holder() == Slot::Holder::us) return;
    if (place.extension() == names::original_suffix) place.replace_extension();
    const std::string name = folded_name(place);
    const auto add_to = [&](auto& list) { list.push_back(place); };
    if (name == "steamapps") throw FileError(survey.root, "holds a Steam library; name one game's folder");
    if (is_anti_cheat(name)) add_to(survey.anti_cheat);
    if (names::find_library(name)) add_to(survey.libraries);
    if (name == "optiscaler.ini") add_to(survey.optiscaler);
    if (name == "sl.interposer.dll") add_to(survey.streamline);
    if (name == "sl.interposer.dll" || name == names::snippet || name.starts_with("libnvidia-ngx-dlss.so")) {
        add_to(survey.dlss);
    }
    if (name == names::record && entry.path().parent_path() != survey.root) add_to(survey.inner_records);
    if (std::error_code ignored; !entry.is_regular_file(ignored)) return;
    if (const std::optional<Platform> platform = platform_of(entry.path())) {
        survey.executables.push_back({place, *platform, entry.file_size()});
    }
}

bool is_steam_library(const fs::path& folder) {
    return folded_name(folder) == "common" && folded_name(folder.parent_path()) == "steamapps";
}

enum class Likelihood : uint8_t { side_program, plain, beside_upscaler, unreal_shipping };

Likelihood likelihood(const Survey& survey, const Executable& program) {
    const fs::path folder = program.path.parent_path();
    // Unreal's top-level program only starts this one, and its Engine folder holds tools.
    if (folded_name(program.path.stem()).ends_with("-shipping") && folded_name(*program.path.begin()) != "engine" &&
        !is_side_program(program.path.filename())) {
        return Likelihood::unreal_shipping;
    }
    if (is_side_program(program.path)) return Likelihood::side_program;
    const auto is_beside = [&](const fs::path& sign) {
        return sign.parent_path() == folder && platform_of_library(sign) == program.platform;
    };
    const bool beside =
        std::ranges::any_of(survey.dlss, is_beside) ||
        std::ranges::any_of(survey.libraries, [&](const fs::path& library) {
            return is_beside(library) && names::find_library(folded_name(library))->upscaler != names::Upscaler::dlss;
        });
    return beside ? Likelihood::beside_upscaler : Likelihood::plain;
}

}  // namespace

Platform platform_of_library(const fs::path& path) {
    return folded_name(path).ends_with(".dll") ? Platform::windows : Platform::native;
}

fs::path find_root(const fs::path& given) {
    std::error_code error;
    fs::path folder = fs::canonical(given, error);
    if (error) throw FileError(given, error.message());
    if (!fs::is_directory(folder)) throw FileError(given, "is a file; name the game's folder");
    const char* home = std::getenv("HOME");
    if (is_steam_library(folder) || folded_name(folder) == "steamapps" || folder == folder.root_path() ||
        (home && fs::equivalent(folder, home, error))) {
        throw FileError(given, "is not a game's folder; name one game's folder");
    }
    for (fs::path above = folder; above != above.root_path(); above = above.parent_path()) {
        if (fs::exists(above / names::record, error) || is_steam_library(above.parent_path())) return above;
    }
    return folder;
}

Survey survey_game(const fs::path& root, const Record& record) {
    Survey survey{.root = root};
    size_t entries = 0;
    for (const auto& entry : fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
        if (++entries > max_entries) {
            throw FileError(root, fmt::format("holds more than {} files; name one game's folder", max_entries));
        }
        note(survey, record, entry);
    }
    std::ranges::sort(survey.executables, {}, &Executable::path);
    for (auto* list : {&survey.libraries, &survey.dlss, &survey.streamline, &survey.optiscaler, &survey.anti_cheat,
                       &survey.inner_records}) {
        std::ranges::sort(*list);
    }
    return survey;
}

std::vector<Executable> pick_executables(const Survey& survey, const fs::path& chosen) {
    std::vector<Executable> programs = survey.executables;
    if (!chosen.empty()) {
        const fs::path full = survey.root / chosen;
        const fs::path wanted =
            (fs::weakly_canonical(full.parent_path()) / full.filename()).lexically_relative(survey.root);
        const auto found = std::ranges::find(programs, wanted, &Executable::path);
        if (found != programs.end()) return {*found};
        throw FileError(full, "is not a 64-bit program inside the game's folder; name one with --exe");
    }
    if (programs.empty()) throw FileError(survey.root, "holds no 64-bit Windows or Linux program");

    const auto rank = [&](const Executable& one) { return std::tuple(likelihood(survey, one), one.bytes); };
    std::ranges::stable_sort(programs, std::greater(), rank);
    const Executable best = programs.front();
    const Likelihood best_likelihood = likelihood(survey, best);
    if (best_likelihood <= Likelihood::plain || best.platform == Platform::native) return {best};
    // Some games have a folder for each graphics API.
    std::set<fs::path> folders;
    std::erase_if(programs, [&](const Executable& one) {
        return one.platform != best.platform || likelihood(survey, one) != best_likelihood ||
               !folders.insert(one.path.parent_path()).second;
    });
    return programs;
}

}  // namespace d4r::install
