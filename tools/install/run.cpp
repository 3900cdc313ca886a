// d4r run. Whatever goes wrong here, the game must start.
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tools/install/commands.hpp"
#include "tools/install/launch.hpp"
#include "tools/install/root.hpp"
#include "tools/install/user_layer.hpp"

namespace d4r::install {
namespace {

constexpr unsigned max_seconds = 30;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

/// Also where a launcher has emptied the folder for an update, and the record with it.
fs::path our_root(const fs::path& path) {
    if (path.empty()) return {};
    if (fs::path root = installed_root_of(path); !root.empty()) return root;
    std::error_code ignored;
    const fs::path full = fs::canonical(path, ignored);
    for (const auto& [id, root] : UserLayer::games()) {
        if (std::ranges::mismatch(root, full).in1 == root.end()) return root;
    }
    return {};
}

fs::path find_game(char** command) {
    std::vector<fs::path> clues{variable("STEAM_COMPAT_INSTALL_PATH")};
    for (char** word = command; *word; ++word) {
        std::string path = *word;
        if (path.starts_with("Z:\\") || path.starts_with("z:\\")) std::ranges::replace(path.erase(0, 2), '\\', '/');
        if (std::error_code ignored; path.find('/') != std::string::npos && fs::exists(path, ignored))
            clues.emplace_back(path);
    }
    clues.emplace_back(variable("GAME_DIRECTORY"));
    for (const fs::path& clue : clues) {
        if (fs::path root = our_root(clue); !root.empty()) return root;
    }
    for (const char* name : {"SteamAppId", "STEAM_COMPAT_APP_ID", "HEROIC_APP_NAME"}) {
        if (variable(name).empty()) continue;
        for (const Game& game : known_games()) {
            if (game.id == variable(name)) return our_root(game.folder);
        }
    }
    return our_root(fs::current_path());
}

void repair(const fs::path& root) {
    // An update may also bring an anti-cheat system, which must not find our files.
    const bool has_anti_cheat = !survey_game(root, {}, Trust::record).anti_cheat.empty();
    (has_anti_cheat ? uninstall : install)({.game = root});
    if (has_anti_cheat) fmt::print(stderr, "d4r: this game now has an anti-cheat system, so d4r has left it\n");
}

/// Returns the game's folder. A process of its own does this, so that neither a crash nor a wait can hold up the game.
fs::path find_and_repair(char** command) {
    std::array<int, 2> ends{};
    const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
    if (child == 0) {
        alarm(max_seconds);
        try {
            std::ignore = std::freopen("/dev/null", "w", stdout);
            const fs::path root = find_game(command);
            std::ignore = write(ends[1], root.c_str(), root.native().size());
            if (root.empty()) throw std::runtime_error("this game has no d4r, so it starts as it is; see d4r games");
            repair(root);
        } catch (const std::exception& error) {
            std::fprintf(stderr, "d4r: %s\n", error.what());
        }
        _exit(0);
    }
    if (child < 0) return {};
    close(ends[1]);
    waitpid(child, nullptr, 0);
    std::string root(PATH_MAX, '\0');
    root.resize(std::max<ssize_t>(read(ends[0], root.data(), root.size()), 0));
    close(ends[0]);
    return root;
}

void add_variables(const fs::path& root) {
    const std::optional<Record> record = read_record(root);
    if (!record) return;
    std::vector<fs::path> places;
    places.reserve(record->files.size());
    for (const auto& [place, placed] : record->files) places.push_back(place);
    for (const auto& [name, ours, separator] : launch_variables(root, places)) {
        const std::string players = variable(name.c_str());
        if (players.empty()) {
            setenv(name.c_str(), ours.c_str(), 1);
        } else if (separator != 0) {
            setenv(name.c_str(), fmt::format("{}{}{}", ours, separator, players).c_str(), 1);
        }
    }
}

}  // namespace

int run_game(char** command) {
    constexpr int not_found = 127, not_executable = 126;
    if (!*command) throw std::runtime_error("run needs a command");
    try {
        if (const fs::path root = find_and_repair(command); !root.empty()) add_variables(root);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "d4r: %s\n", error.what());
    }
    // Steam's %command% may follow variables, as in a shell's line.
    for (; command[1] && std::strchr(*command, '=') && std::strcspn(*command, "=") < std::strcspn(*command, "/");
         ++command) {
        putenv(*command);
    }
    execvp(*command, command);
    const int cause = errno;
    std::fprintf(stderr, "d4r: cannot start %s: %s\n", *command, std::strerror(cause));
    return cause == ENOENT ? not_found : not_executable;
}

}  // namespace d4r::install
