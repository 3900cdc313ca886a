// d4r report.
#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

#include "runtime/capture/excerpt.hpp"
#include "runtime/status.hpp"
#include "tools/client/files.hpp"
#include "tools/client/library.hpp"
#include "tools/install/commands.hpp"
#include "tools/install/folders.hpp"
#include "tools/install/root.hpp"
#include "tools/install/settings_file.hpp"

namespace d4r::install {
namespace {

/// The account's name and the home folder's become "user" wherever they are a part of a path, Windows' too.
std::string without_name(std::string text) {
    const passwd* account = getpwuid(getuid());
    const char* given = std::getenv("USER");
    const std::string home = (folders::home() / "").parent_path().filename();
    const auto is_letter = [&](size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    for (const std::string& name :
         {home, std::string(account ? account->pw_name : ""), std::string(given ? given : "")}) {
        if (name.empty() || name == "user") continue;
        for (size_t at = 0; (at = text.find(name, at + 1)) != std::string::npos;) {
            if ((text[at - 1] == '/' || text[at - 1] == '\\') && !is_letter(at + name.size()))
                text.replace(at, name.size(), "user");
        }
    }
    return text;
}

/// Returns whether it succeeded. All that it prints goes to `output`, if there is one.
bool spawn(std::vector<std::string> words, const fs::path& output = {}) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!output.empty()) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0644);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    pid_t child = 0;
    int status = 1;
    if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

/// What goes into the archive, in a folder beside it.
class Contents {
public:
    explicit Contents(const fs::path& archive) : top_(fs::absolute(archive).native() + ".XXXXXX") {
        if (!mkdtemp(top_.data())) throw client::FileError(archive, "cannot be written");
    }
    ~Contents() {
        std::error_code ignored;
        fs::remove_all(top_, ignored);
    }
    Contents(const Contents&) = delete;
    Contents& operator=(const Contents&) = delete;

    [[nodiscard]] fs::path place(const fs::path& name) const {
        const fs::path path = fs::path(top_) / folder_name / without_name("/" + name.native()).substr(1);
        client::make_folder(path.parent_path());
        return path;
    }

    void add_text(const fs::path& name, const fs::path& file) const {
        if (!fs::is_regular_file(file)) return;
        const Bytes bytes = read_bytes(file);
        replace_file(place(name), without_name({bytes.begin(), bytes.end()}));
    }

    void add_output(const fs::path& name, const std::vector<std::string>& command) const {
        std::ignore = spawn(command, place(name));  // a problem is what it is there to show
        add_text(name, place(name));
    }

    /// The log, the settings and the statuses.
    void add_folder(const fs::path& name, const fs::path& folder) const {
        std::error_code missing;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
            const std::string file = folded_name(entry);
            if (file == names::log || file == names::older_log || file == names::settings ||
                file.ends_with(runtime::status::suffix)) {
                add_text(name / file, entry);
            }
        }
    }

    void pack(const fs::path& archive) const {
        if (!spawn({"tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", fs::absolute(archive), "-C", top_,
                    folder_name})) {
            throw client::FileError(archive, "tar could not write it");
        }
    }

private:
    static constexpr const char* folder_name = "d4r-report";
    std::string top_;
};

/// Those that the settings name, and those in which a log says that a capture was written.
std::vector<fs::path> capture_folders(const std::set<fs::path>& places) {
    std::vector<fs::path> found;
    for (const fs::path& place : places) {
        runtime::Settings settings;
        runtime::settings::Warnings ignored;
        runtime::settings::apply_file(settings, runtime::settings::read_file(place / names::settings).value_or(""),
                                      place, "", ignored);
        found.push_back(settings.capture.folder);
        std::ifstream log(place / names::log);
        for (std::string line; std::getline(log, line);) {
            const size_t end = line.rfind(runtime::capture::file_extension);
            const size_t first = line.find_first_of("/\\");
            if (end == std::string::npos || first > end) continue;
            std::ranges::replace(line, '\\', '/');
            found.push_back(fs::path(line.substr(first, end - first)).parent_path());
        }
    }
    return found;
}

fs::path latest_capture(const std::set<fs::path>& places) {
    fs::path latest;
    std::error_code missing;
    for (const fs::path& folder : capture_folders(places)) {
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
            if (entry.path().extension() != runtime::capture::file_extension || !entry.is_regular_file()) continue;
            if (latest.empty() || entry.last_write_time() > fs::last_write_time(latest)) latest = entry;
        }
    }
    return latest;
}

void add_capture(const Contents& contents, const fs::path& file) {
    try {
        std::ifstream stream = client::open_file(file);
        runtime::capture::Reader capture(stream);
        std::ofstream copy(contents.place("capture.d4rc"), std::ios::binary);
        write_excerpt(capture, {}, copy, without_name);
        if (!copy.flush()) throw client::Error("there is no room for the capture");
        fmt::print("It holds the capture {}, which shows what was on the screen.\n", file.native());
    } catch (const runtime::capture::FormatError& error) {
        fmt::print(stderr, "d4r: {}: {}, and is left out\n", file.native(), error.what());
    }
}

}  // namespace

void write_report(const Options& options, const fs::path& archive) {
    const fs::path root = options.game.empty() ? "" : find_root(options.game);
    const Contents contents(archive);
    utsname system{};
    uname(&system);
    replace_file(contents.place("versions.txt"),
                 fmt::format("d4r {}\n{} {}\n", D4R_VERSION, system.sysname, system.release));
    contents.add_text("os-release.txt", "/etc/os-release");
    std::vector<std::string> doctor{client::executable_path(), "doctor"};
    std::vector<std::string> config{client::executable_path(), "config"};
    std::set<fs::path> places{runtime::status::user_folder(), runtime::settings::user_file().parent_path()};
    for (const fs::path& place : places) contents.add_folder("all-games", place);
    if (!root.empty()) {
        doctor.push_back(root);
        config.insert(config.end(), {"--game", root});
        contents.add_text(fs::path("game") / names::record, root / names::record);
        Record record;
        try {
            record = read_record(root).value_or(Record());
        } catch (const client::FileError&) {  // NOLINT(bugprone-empty-catch): the doctor's text says so
        }
        for (const auto& [place, placed] : record.files) record.settings[place.parent_path()];
        for (const auto& [folder, fingerprints] : record.settings) {
            contents.add_folder("game" / folder, root / folder);
            places.insert(root / folder);
        }
    }
    contents.add_output("doctor.txt", doctor);
    contents.add_output("settings.txt", config);
    if (const fs::path capture = latest_capture(places); !capture.empty()) add_capture(contents, capture);
    contents.pack(archive);
    fmt::print("Wrote {}\n", archive.native());
}

}  // namespace d4r::install
