#include "tools/install/survey.hpp"

#include <dirent.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <set>
#include <tuple>

#include "runtime/settings/text.hpp"
#include "tools/client/files.hpp"
#include "tools/install/names.hpp"
#include "tools/install/signs.hpp"
#include "tools/install/slot.hpp"

namespace d4r::install {
namespace {

using client::FileError;

constexpr size_t max_entries = 2'000'000;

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
bool may_name_native_program(std::string_view name) {
    const bool fits = name.find('.') == std::string_view::npos || name.ends_with(".bin") || name.ends_with("64");
    return fits && name.find(".so.") == std::string_view::npos;
}

/// Sees each of up to two million names, so it makes a path only of one that matters.
class Walk {
public:
    Walk(Survey& survey, const Record& record, Trust trust) : survey_(survey), record_(record), trust_(trust) {}

    /// `folder` is relative to the root, and is empty or ends in a slash.
    void enter(const std::string& folder) {  // NOLINT(misc-no-recursion)
        constexpr ptrdiff_t max_depth = 64;
        const ptrdiff_t depth = std::ranges::count(folder, '/');
        const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir((survey_.root / folder).c_str()), closedir);
        if (!listing || depth > max_depth) return;
        while (const dirent* entry = readdir(listing.get())) {
            const std::string name = entry->d_name;
            if (name == "." || name == "..") continue;
            if (++entries_ > max_entries) {
                throw FileError(survey_.root,
                                fmt::format("holds more than {} files; name one game's folder", max_entries));
            }
            const bool is_folder = entry->d_type == DT_DIR || (entry->d_type != DT_REG && leads_on(folder + name));
            note(folder, name, !is_folder && depth <= max_program_depth);
            if (is_folder) enter(folder + name + "/");
        }
    }

private:
    /// Of a Linux program, whose name says little. A game may have thousands of such files deeper down.
    static constexpr ptrdiff_t max_program_depth = 4;

    /// A link counts where it looks like a folder of this game's that was moved. Others may lead to other games.
    bool leads_on(const fs::path& place) {
        const fs::path path = survey_.root / place;
        std::error_code ignored;
        if (!fs::is_directory(path, ignored)) return false;
        if (!fs::is_symlink(path)) return true;
        const fs::path target = fs::canonical(path);
        const auto holds = [](const fs::path& outer, const fs::path& inner) {
            return std::ranges::mismatch(outer, inner).in1 == outer.end();
        };
        if (holds(target, survey_.root) || holds(survey_.root, target) || !followed_.insert(target).second)
            return false;
        return target.filename() == place.filename() || is_inner_folder(folded_name(place)) ||
               std::ranges::any_of(record_.files, [&](const auto& file) { return holds(place, file.first); });
    }

    [[nodiscard]] bool is_ours(const fs::path& place) const {
        const auto placed = record_.files.find(place);
        return placed != record_.files.end() &&
               (trust_ == Trust::record || Slot(survey_.root, place, placed->second).holder() == Slot::Holder::us);
    }

    void note(const std::string& folder, std::string_view stored, bool may_be_native) {
        const bool is_original = stored.ends_with(names::original_suffix);
        const std::string_view own =
            stored.substr(0, stored.size() - (is_original ? names::original_suffix.size() : 0));
        const std::string name = runtime::settings::lower_case(own);
        const auto place = [&] { return fs::path(folder + std::string(own)); };
        const auto add_to = [&](auto& list) { list.push_back(place()); };
        if (name == "steamapps") throw FileError(survey_.root, "holds a Steam library; name one game's folder");
        if (names::find_library(name)) {
            if (!is_original && is_ours(place())) return;
            add_to(survey_.libraries);
        }
        if (is_anti_cheat(name)) add_to(survey_.anti_cheat);
        if (tool_of(name)) add_to(survey_.tools);
        if (name == "optiscaler.ini") add_to(survey_.optiscaler);
        if (name == "sl.interposer.dll") add_to(survey_.streamline);
        if (name == "sl.interposer.dll" || name == names::snippet || name.starts_with("libnvidia-ngx-dlss.so")) {
            add_to(survey_.dlss);
        }
        if (name == names::record && !folder.empty()) add_to(survey_.inner_records);
        if (!name.ends_with(".exe") && !(may_be_native && trust_ == Trust::disk && may_name_native_program(name)))
            return;
        const fs::path path = survey_.root / place();
        if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return;
        const bool is_windows = name.ends_with(".exe");
        if (is_windows ? is_windows_x64(path) : is_linux_x64(path)) {
            survey_.executables.push_back(
                {place(), is_windows ? Platform::windows : Platform::native, fs::file_size(path)});
        }
    }

    Survey& survey_;
    const Record& record_;
    Trust trust_;
    size_t entries_ = 0;
    std::set<fs::path> followed_;
};

enum class Likelihood : uint8_t { side_program, plain, beside_upscaler, engine_shipping, unreal_shipping };

Likelihood likelihood(const Survey& survey, const Executable& program) {
    const fs::path folder = program.path.parent_path();
    // Unreal's top-level program only starts this one, and its Engine folder holds tools, or a modular game's.
    if (folded_name(program.path.stem()).ends_with("-shipping") && !is_side_program(program.path.filename())) {
        return folded_name(*program.path.begin()) == "engine" ? Likelihood::engine_shipping
                                                              : Likelihood::unreal_shipping;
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

Survey survey_game(const fs::path& root, const Record& record, Trust trust) {
    Survey survey{.root = root};
    Walk(survey, record, trust).enter("");
    std::ranges::sort(survey.executables, {}, &Executable::path);
    for (auto* list : {&survey.libraries, &survey.dlss, &survey.streamline, &survey.optiscaler, &survey.anti_cheat,
                       &survey.inner_records, &survey.tools}) {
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
    if (best_likelihood == Likelihood::side_program || best.platform == Platform::native) return {best};
    // Some games have a folder for each graphics API, or for each build.
    const auto is_twin = [&](const Executable& one) {
        return folded_name(one.path) == folded_name(best.path) &&
               one.path.parent_path().parent_path() == best.path.parent_path().parent_path();
    };
    std::set<fs::path> folders;
    std::erase_if(programs, [&](const Executable& one) {
        return one.platform != best.platform || likelihood(survey, one) != best_likelihood ||
               (best_likelihood == Likelihood::plain && !is_twin(one)) ||
               !folders.insert(one.path.parent_path()).second;
    });
    return programs;
}

}  // namespace d4r::install
