// From what a player names to a game's top folder.
#pragma once

#include "tools/install/launchers/launchers.hpp"

namespace d4r::install {

/// The launchers' games and those that have d4r, each with its top folder, in the order of their names.
[[nodiscard]] std::vector<Game> known_games();

/// `given` is any folder inside a game, the game's id, or its name or a unique part of that, in any case.
[[nodiscard]] fs::path find_root(const fs::path& given);

/// The nearest folder that has an install's record, from this path up; or empty.
[[nodiscard]] fs::path installed_root_of(const fs::path& path);

/// Throws if the programs in it belong to several games. They are relative to it.
void refuse_several_games(const fs::path& root, const std::vector<fs::path>& programs);

}  // namespace d4r::install
