// The subcommands that put d4r into a game. They print for a player, on stdout; a failure throws.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace d4r::install {

struct Options {
    std::filesystem::path game;        ///< a folder, a name or a Steam id; some commands need none
    std::filesystem::path executable;  ///< empty: find it
    bool dry_run = false;
};

void install(const Options& options);
void uninstall(const Options& options);
/// Throws, after its report, if it found a problem.
void doctor(const Options& options);
/// One of those three for each game that it suits. Throws at the end if it failed for any.
void for_all_games(void (*action)(const Options&), Options options);

void list_games(bool as_json);
void list_game_names();

/// Becomes the command, whose list ends in null. If that cannot start, it returns a shell's status for that.
[[nodiscard]] int run_game(char** command);

/// Each word is KEY or KEY=VALUE. Without any it shows all.
void config(const Options& options, const std::vector<std::string>& words);
void list_setting_names();

void write_report(const Options& options, const std::filesystem::path& archive);

/// Copies this release into the user's own folders, and puts it on the PATH.
void set_up();
void take_down();

}  // namespace d4r::install
