// d4r doctor: follows the way from the GPU to the game's last run, and names the fix where it breaks.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/layer_proof.hpp"
#include "tools/client/error.hpp"
#include "tools/client/files.hpp"
#include "tools/client/game.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_device.hpp"
#include "tools/install/commands.hpp"
#include "tools/install/last_run.hpp"
#include "tools/install/launch.hpp"
#include "tools/install/names.hpp"
#include "tools/install/root.hpp"
#include "tools/install/settings_file.hpp"
#include "tools/install/slot.hpp"
#include "tools/install/survey.hpp"
#include "tools/install/user_layer.hpp"

namespace d4r::install {
namespace {

class Report {
public:
    static void ok(std::string_view topic, std::string_view text) { line("ok", topic, text); }
    static void note(std::string_view topic, std::string_view text) { line("note", topic, text); }
    void problem(std::string_view topic, std::string_view text, std::string_view fix) {
        line("PROBLEM", topic, text);
        line("", "Fix", fix);
        ++problems_;
    }
    [[nodiscard]] int problems() const { return problems_; }

private:
    static void line(std::string_view mark, std::string_view topic, std::string_view text) {
        fmt::print("{:<8} {}: {}\n", mark, topic, text);
        std::fflush(stdout);  // the next check may be a driver's crash
    }

    int problems_ = 0;
};

/// Acts as a game that enables no features, started with our launch options. Gives whether the layer answered.
std::optional<bool> check_gpu(Report& report) {
    setenv("D4R_LAYER", "1", 1);
    std::optional<bool> layer_answers;
    const fs::path library = client::find_library();
    try {
        const client::Host host({.device = {.features = 0}, .library = client::to_string(library)});
        const client::VulkanDevice& device = host.vulkan();
        const uint32_t version = device.properties().apiVersion;
        const std::string gpu = fmt::format("{}, Vulkan {}.{}", device.name(), VK_API_VERSION_MAJOR(version),
                                            VK_API_VERSION_MINOR(version));
        if (device.properties().deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
            Report::note("GPU", gpu + ". This runs on the CPU, too slowly for games: install your GPU's Vulkan driver");
        } else {
            Report::ok("GPU", gpu);
        }
        layer_answers = layer_proof::ask_layer(vkGetDeviceProcAddr, device.handle()).has_value();
        const client::Game game(host, {.render = {32, 32}, .output = {64, 64}});
        Report::ok("Backend", fmt::format("games get {}{}", ngx::name(game.feature().backend()),
                                          *layer_answers ? "" : " until the layer works"));
    } catch (const client::Error& error) {
        report.problem("GPU", error.what(), "install or update your GPU's Vulkan driver (Mesa, for AMD and Intel)");
    }
    return layer_answers;
}

void check_layer(Report& report, const fs::path& root, std::optional<bool> answers, const std::string& reinstall) {
    const std::vector<UserLayer> layers = UserLayer::all_for(root);
    for (const UserLayer& layer : layers) {
        const std::string manifest = layer.manifest();
        const bool was_tried = &layer == &layers.front() && answers;
        if (!layer.is_installed()) {
            report.problem("Layer", manifest + " is not installed, so games get the slowest kernels", reinstall);
        } else if (was_tried && !*answers) {
            report.problem("Layer", manifest + " is there, but the Vulkan loader does not load it",
                           "unset D4R_NO_LAYER, VK_IMPLICIT_LAYER_PATH and VK_LOADER_LAYERS_DISABLE. "
                           "VK_LOADER_DEBUG=layer makes the loader say why");
        } else {
            Report::ok("Layer", manifest + (was_tried ? " works" : " is there"));
        }
    }
}

void check_files(Report& report, const fs::path& root, const Record& record, const std::string& reinstall) {
    if (record.release != D4R_VERSION) {
        Report::note("Files", fmt::format("they are of d4r {}; for {}, {}", record.release, D4R_VERSION, reinstall));
    }
    for (const auto& [place, placed] : record.files) {
        const Slot slot(root, place, placed);
        if (slot.holder() == Slot::Holder::us) {
            Report::ok("File", place.native());
        } else if (slot.holder() == Slot::Holder::nobody) {
            report.problem("File", place.native() + " is missing", reinstall);
        } else {
            report.problem(
                "File",
                place.native() +
                    " is the game's own again: an update put it back, or a launcher that does so at every start",
                reinstall);
        }
    }
}

void check_user_settings(Report& report) {
    const fs::path file = runtime::settings::user_file();
    for (const std::string& warning : read_settings(file, "").warnings)
        report.problem("Settings", warning, "correct " + file.native());
}

void check_settings(Report& report, const Survey& survey, const Record& record) {
    const fs::path& root = survey.root;
    for (const auto& [folder, fingerprints] : record.settings) {
        const SettingsFile file(root, folder, record);
        auto [values, warnings] = read_settings(root / file.place(), "");
        for (const std::string& section : values.other_sections) {
            const auto matches = [&](const Executable& one) {
                return runtime::settings::program_name(one.path.native()) == section;
            };
            if (std::ranges::none_of(survey.executables, matches))
                warnings.push_back("the section [" + section + "] matches no program of this game");
        }
        for (const std::string& warning : warnings) {
            report.problem("Settings", warning, "correct " + (root / file.place()).native());
        }
        if (file.state() == SettingsFile::State::missing) {
            Report::note("Settings", "there is no " + file.place().native() + ", so the defaults apply");
        } else if (warnings.empty()) {
            Report::ok("Settings", file.place().native());
        }
    }
}

void check_run(Report& report, const LastRun& run, const Route& route, const std::string& set_options) {
    Report::ok("Log", (run.folder / names::log).native());
    Report::ok("Last run", run.time);
    if (!run.program.empty()) Report::ok("Last run", "loaded by " + run.program);
    for (const std::string& note : run.notes) Report::note("Last run", note);
    constexpr size_t most_errors = 3;
    for (size_t i = 0; i < std::min(run.errors.size(), most_errors); ++i) {
        // Games ask for features that we lack, such as frame generation, and carry on.
        if (!run.feature.empty() && run.errors[i].is_unsupported) {
            Report::note("Last run", run.errors[i].line);
        } else {
            report.problem("Last run", run.errors[i].line,
                           "try another quality mode; if it stays, report it with the log");
        }
    }
    if (run.device.empty() && run.feature.empty() && route.is_only_ngx()) {
        report.problem("Last run", "the game loaded d4r but did not start it; it may not take this GPU for an RTX",
                       set_options);
    } else if (run.feature.empty()) {
        report.problem("Last run",
                       fmt::format("the game {} d4r but did not upscale", run.device.empty() ? "loaded" : "started"),
                       fmt::format("choose {} in its graphics settings", route.menu_entries()));
    } else {
        Report::ok("Last run", "upscaled " + run.feature);
    }
    if (run.lacks_features) report.problem("Last run", "the layer was off, so the slowest kernels ran", set_options);
}

void check_game(Report& report, const fs::path& root, const std::string& reinstall) {
    const std::optional<Record> record = read_record(root);
    const Survey survey = survey_game(root, record.value_or(Record()));
    if (!survey.anti_cheat.empty()) {
        report.problem("Anti-cheat", survey.anti_cheat.front().native() + " may ban an account for changed game files",
                       record ? "run " + command_line("uninstall", root) : "do not use d4r with this game");
        return;
    }
    const std::vector<Executable> programs = pick_executables(survey, record ? record->chosen_executable : "");
    const Executable& game = programs.front();
    const Route route = plan_route(survey, programs);
    Report::ok("Program", game.path.native());
    if (!survey.streamline.empty() && route.is_only_ngx()) {
        Report::note("Streamline", "this game uses it, and it is reported to accept only a library signed by NVIDIA");
    }
    if (!record) {
        const fs::path below = survey.inner_records.empty() ? "" : (root / survey.inner_records.front()).parent_path();
        report.problem("Files", "d4r is not installed in this folder",
                       below.empty() ? reinstall : "run " + command_line("doctor", below));
        return;
    }
    check_files(report, root, *record, reinstall);
    check_settings(report, survey, *record);
    if (game.platform == Platform::windows && !record->settings.contains(game.path.parent_path())) {
        report.problem("Files", "the program has moved since d4r was installed", reinstall);
    }
    for (const auto& [place, name] : route.libraries) {
        if (!record->files.contains(place) && is_present(root / place))
            report.problem("File", place.native() + " is not yet d4r's", reinstall);
    }

    std::vector<fs::path> folders;
    for (const auto& [place, placed] : record->files) folders.push_back((root / place).parent_path());
    const std::string set_options = "give it these launch options in Steam:\n\n" + launch_options(root, route) + "\n";
    if (const std::optional<LastRun> run = read_last_run(folders)) {
        check_run(report, *run, route, set_options);
        return;
    }
    report.problem("Log", "this game has never loaded d4r",
                   set_options + "\nThen start it once, and choose " + route.menu_entries() + ".");
    if (game.platform == Platform::windows && route.is_only_ngx()) {
        Report::note("Log",
                     "if you have, its loader may accept only a library signed by NVIDIA. "
                     "d4r does not get around that");
    }
}

/// Hosts that load the library from anywhere but an install write here.
void show_user_log() {
    if (const std::optional<LastRun> run = read_last_run({runtime::status::user_folder()})) {
        Report::note("Log", (run->folder / names::log).native());
        Report::note("Last run", run->time + (run->feature.empty() ? "" : ", upscaled " + run->feature));
        if (!run->errors.empty()) Report::note("Last run", run->errors.back().line);
    }
    Report::note("Game", "name a game to check its files and its own log too");
}

}  // namespace

void doctor(const Options& options) {
    const fs::path root = options.game.empty() ? "" : find_root(options.game);
    const std::string reinstall = "run " + command_line("install", root.empty() ? "GAME" : root);
    Report report;
    Report::ok("Release", "d4r " D4R_VERSION);
    check_layer(report, root, check_gpu(report), reinstall);
    check_user_settings(report);
    if (root.empty()) {
        show_user_log();
    } else {
        check_game(report, root, reinstall);
    }
    if (report.problems() != 0) {
        throw client::Error(fmt::format("{} problem{} found", report.problems(), report.problems() == 1 ? "" : "s"));
    }
    fmt::print("No problem found.\n");
}

}  // namespace d4r::install
