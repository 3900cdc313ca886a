// d4r install and d4r uninstall. Both check all that they can before the first change.
#include <fmt/format.h>

#include <algorithm>

#include "tools/client/files.hpp"
#include "tools/install/commands.hpp"
#include "tools/install/launch.hpp"
#include "tools/install/names.hpp"
#include "tools/install/payload.hpp"
#include "tools/install/root.hpp"
#include "tools/install/settings_file.hpp"
#include "tools/install/signs.hpp"
#include "tools/install/slot.hpp"
#include "tools/install/survey.hpp"
#include "tools/install/user_layer.hpp"

namespace d4r::install {
namespace {

using client::FileError;
using Holder = Slot::Holder;

void say(std::string_view verb, const fs::path& path, std::string_view remark = "") {
    fmt::print("  {:<8} {}{}{}\n", verb, path.native(), remark.empty() ? "" : ", ", remark);
}

void refuse_unfit(const Survey& survey) {
    if (!survey.anti_cheat.empty()) {
        throw FileError(survey.root / survey.anti_cheat.front(),
                        "belongs to an anti-cheat system, which may ban an account for changed game files. "
                        "Nothing was installed");
    }
    if (!survey.inner_records.empty()) {
        throw FileError((survey.root / survey.inner_records.front()).parent_path(),
                        "already has d4r; name that folder, or uninstall from it first");
    }
}

/// Adds a place to the record, or throws if we cannot use it.
void enter(Record& record, const fs::path& root, const fs::path& place, const Bytes& library) {
    const fs::path path = root / place;
    const auto [entry, is_new] = record.files.try_emplace(place);
    const Slot before(root, place, entry->second);
    if (is_new && before.keeps_original()) {
        throw FileError(before.original(), "is left from an install whose record is gone. Rename it to " +
                                               place.filename().string() + " first");
    }
    if (fs::is_directory(fs::symlink_status(path))) throw FileError(path, "is a folder, where a library must go");
    if (path.parent_path().filename() == names::native_folder && fs::is_symlink(path.parent_path()))
        throw FileError(path.parent_path(), "is a link, where a folder must go");
    require_writable(path.parent_path());
    if (before.holder() == Holder::game) entry->second.original = fingerprint(path);
    if (before.holder() == Holder::nobody && before.lost_original()) entry->second.original.reset();
    entry->second.fingerprints.insert(fingerprint(library));
}

void say_aside(const Slot& slot) {
    if (const fs::path place = slot.aside(); !place.empty())
        say("save", place, "the original from before that file changed");
}

void say_fill(const Slot& slot, const fs::path& root, const fs::path& place, const Bytes& library) {
    say_aside(slot);
    switch (slot.holder()) {
    case Holder::nobody: return say("add", place);
    case Holder::us: return say(fingerprint(root / place) == fingerprint(library) ? "keep" : "update", place);
    case Holder::game: return say("replace", place, "keeping the original as " + slot.original().filename().string());
    }
}

void say_restore(const Slot& slot, const fs::path& place) {
    say_aside(slot);
    if (slot.holder() == Holder::game) {
        say("leave", place,
            slot.keeps_original() ? "which the game has updated, or a tool has swapped" : "which is the game's");
    } else if (slot.keeps_original()) {
        say("restore", place);
    } else if (slot.holder() == Holder::us) {
        say("remove", place, slot.lost_original() ? "whose original is gone: have Steam verify the game's files" : "");
    }
}

void place_settings(const fs::path& root, const SettingsFile& file, const Bytes& defaults, bool dry_run) {
    const fs::path path = root / file.place();
    if (file.state() == SettingsFile::State::players) return say("keep", file.place(), "your settings");
    const bool is_current = fingerprint(path) == fingerprint(defaults);
    say(is_current ? "keep" : is_present(path) ? "update" : "add", file.place(), "the default settings");
    if (!dry_run) replace_file(path, defaults);
}

void withdraw_settings(const fs::path& root, const SettingsFile& file, bool dry_run) {
    const bool is_ours = file.state() == SettingsFile::State::as_placed;
    if (is_ours) say("remove", file.place());
    if (file.state() == SettingsFile::State::players) say("leave", file.place(), "which has your settings");
    if (!dry_run) remove_file(is_ours ? root / file.place() : staged_path(root / file.place()));
}

/// Gives the game back every place of the record that is not `staying`.
void withdraw(const fs::path& root, const Record& record, const Route& staying, bool dry_run) {
    for (const auto& [folder, fingerprints] : record.settings) {
        if (!staying.settings_folders.contains(folder)) withdraw_settings(root, {root, folder, record}, dry_run);
    }
    std::set<fs::path> folders;
    for (const auto& [place, placed] : record.files) {
        if (staying.libraries.contains(place)) continue;
        const Slot slot(root, place, placed);
        say_restore(slot, place);
        if (!dry_run) slot.restore();
        folders.insert((root / place).parent_path());
    }
    if (dry_run) return;
    for (const auto& [place, library] : staying.libraries) folders.erase((root / place).parent_path());
    for (const fs::path& folder : folders) Slot::clear_folder(folder);
}

void say_next_steps(const Survey& survey, const Executable& game, const Route& route) {
    fmt::print("\nIn Steam, open the game's Properties and paste this line into Launch Options:\n\n");
    if (const std::string line = short_launch_options(); !line.empty()) {
        fmt::print(
            "{}\n\nIt is the same for every game, and outlasts updates. In Heroic or Lutris, give its first two words as\n"
            "the wrapper or command prefix. A Flatpak or Snap launcher cannot see d4r, and needs this instead:\n\n",
            line);
    }
    fmt::print("{}\n\n", launch_options(survey.root, route));
    std::set<const Tool*> tools;
    for (const fs::path& sign : survey.tools) {
        const Tool* tool = tool_of(folded_name(sign));
        if (tools.insert(tool).second)
            fmt::print("This game has {} ({}). {}\n\n", tool->name, sign.native(), tool->advice);
    }
    if (route.optiscaler) {
        fmt::print(
            "OptiScaler's own launch options go before that line. To make d4r its back end, set these "
            "keys in {}.\nFrom OptiScaler 10, write ffx in place of fsr31.\n\n{}\n",
            route.optiscaler->native(), optiscaler_lines(survey.root, route));
    }
    fmt::print("Then choose {} in the game's graphics settings: that is now d4r. If it is not offered, run:\n  {}\n",
               route.optiscaler ? "any upscaler that OptiScaler takes over" : route.menu_entries(),
               command_line("doctor", survey.root));
    if (!route.upscalers.contains(names::Upscaler::dlss)) return;
    if (survey.dlss.empty())
        fmt::print(
            "\nNote: this game has no upscaler that d4r knows: no DLSS file, and none of FSR 3.1 or XeSS. So it may be out of d4r's reach.\n");
    if (!route.is_only_ngx()) fmt::print("\nIts DLSS entry leads to d4r too, where the game offers it.\n");
    if (game.platform == Platform::windows) {
        fmt::print("\nNote: {} accept only a DLSS library signed by NVIDIA. d4r does not get around that.\n",
                   survey.streamline.empty() ? "some games" : "this game uses Streamline, which is reported to");
    }
}

/// A game that was copied has the record of the first, which then still holds the layer under that id.
bool is_copy(const fs::path& root, const Record& record) {
    const fs::path first = UserLayer::games()[record.id];
    try {
        return !first.empty() && first != root && read_record(first).value_or(Record()).id == record.id;
    } catch (const FileError&) {
        return false;
    }
}

constexpr std::string_view dry_run_notice = "\nThis was a dry run: nothing was changed.\n";

}  // namespace

void install(const Options& options) {
    const fs::path root = find_root(options.game);
    const FolderLock lock(root);
    Record record = read_record(root).value_or(new_record());
    const Survey survey = survey_game(root, record);
    if (is_copy(root, record)) record.id = new_record().id;
    refuse_unfit(survey);
    if (options.executable.empty()) {
        std::vector<fs::path> paths;
        std::ranges::transform(survey.executables, std::back_inserter(paths), &Executable::path);
        refuse_several_games(root, paths);
    }
    const std::vector<Executable> programs =
        pick_executables(survey, options.executable.empty() ? record.chosen_executable : options.executable);
    if (!options.executable.empty()) record.chosen_executable = programs.front().path;
    record.release = D4R_VERSION;

    const Route route = plan_route(survey, programs);
    std::map<std::string_view, Bytes> payloads;
    for (const auto& [place, name] : route.libraries) {
        if (!payloads.contains(name)) payloads[name] = read_payload(name);
        enter(record, root, place, payloads.at(name));
    }
    const Bytes defaults = read_payload(names::settings);
    for (const fs::path& folder : route.settings_folders) {
        require_writable(root / folder);
        std::set<std::string>& placed = record.settings[folder];
        if (SettingsFile(root, folder, record).state() != SettingsFile::State::players)
            placed.insert(fingerprint(defaults));
    }
    const std::string record_text = to_json(record);
    require_writable(root);
    const std::vector<UserLayer> layers = UserLayer::all_for(root);
    for (const UserLayer& layer : layers) layer.check_ready();

    fmt::print("Game:    {}\n", root.native());
    for (const Executable& program : programs) {
        fmt::print("Program: {} ({})\n", program.path.native(),
                   program.platform == Platform::windows ? "Windows" : "Linux");
    }
    if (!options.dry_run) replace_file(root / names::record, record_text);
    for (const UserLayer& layer : layers) {
        say("share", layer.manifest(), "the Vulkan layer");
        if (!options.dry_run) layer.add_user(record.id, root);
    }
    for (const auto& [place, name] : route.libraries) {
        const Bytes& library = payloads.at(name);
        const Slot slot(root, place, record.files.at(place));
        say_fill(slot, root, place, library);
        if (!options.dry_run) slot.fill(library);
    }
    for (const fs::path& folder : route.settings_folders)
        place_settings(root, {root, folder, record}, defaults, options.dry_run);
    // An update of the game, or --exe, may have moved the program.
    withdraw(root, record, route, options.dry_run);
    std::erase_if(record.files, [&](const auto& file) { return !route.libraries.contains(file.first); });
    std::erase_if(record.settings, [&](const auto& file) { return !route.settings_folders.contains(file.first); });
    if (!options.dry_run) replace_file(root / names::record, to_json(record));

    fmt::print("{}", options.dry_run ? dry_run_notice : "\nd4r " D4R_VERSION " is installed.\n");
    say_next_steps(survey, programs.front(), route);
}

void uninstall(const Options& options) {
    const fs::path root = find_root(options.game);
    const FolderLock lock(root);
    const std::optional<Record> record = read_record(root);
    if (!record) {
        const std::vector<fs::path> inner = survey_game(root, {}).inner_records;
        if (!inner.empty()) throw FileError((root / inner.front()).parent_path(), "has d4r; name that folder");
        if (!options.dry_run) remove_file(staged_path(root / names::record));
        fmt::print("d4r is not installed in {}\n", root.native());
        return;
    }
    require_writable(root);
    for (const auto& [place, placed] : record->files) require_writable((root / place).parent_path());
    const std::vector<UserLayer> layers = UserLayer::all_for(root);

    fmt::print("Game:    {}\n", root.native());
    withdraw(root, *record, {}, options.dry_run);
    const std::string id = is_copy(root, *record) ? new_record().id : record->id;
    for (const UserLayer& layer : layers) {
        if (layer.has_users_besides(id)) {
            say("keep", layer.manifest(), "the Vulkan layer, which other games use");
        } else if (layer.is_installed()) {
            say("remove", layer.manifest(), "the Vulkan layer");
        }
        if (!options.dry_run) layer.remove_user(id);
    }
    if (!options.dry_run) remove_file(root / names::record);
    fmt::print("{}", options.dry_run ? dry_run_notice
                                     : "\nd4r is removed. Take its launch options out of your launcher too.\n");
}

}  // namespace d4r::install
