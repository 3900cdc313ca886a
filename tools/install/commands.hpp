// The subcommands that put d4r into a game. They print for a player, on stdout; a failure throws.
#pragma once

#include <filesystem>

namespace d4r::install {

struct Options {
    std::filesystem::path game;        ///< may be empty for the doctor
    std::filesystem::path executable;  ///< empty: find it
    bool dry_run = false;
};

void install(const Options& options);
void uninstall(const Options& options);
/// Throws, after its report, if it found a problem.
void doctor(const Options& options);

}  // namespace d4r::install
