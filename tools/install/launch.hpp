// Text for the user to paste into a shell, or into Steam, which hands it to one.
#pragma once

#include <string>
#include <string_view>

#include "tools/install/route.hpp"

namespace d4r::install {

struct Variable {
    std::string name, value;
    char separator = 0;  ///< between our part and the player's; 0 if the player's goes before ours
};

/// For a game that has our libraries in these places.
[[nodiscard]] std::vector<Variable> launch_variables(const fs::path& root, const std::vector<fs::path>& places);

/// What makes a game under Proton offer DLSS on this machine, whose GPUs the kernel lists in `drm`.
[[nodiscard]] std::vector<Variable> disguise_variables(const fs::path& drm = "/sys/class/drm");
/// With `d4r run`; empty if this program's path cannot stand there.
[[nodiscard]] std::string short_launch_options();
[[nodiscard]] std::string launch_options(const fs::path& root, const Route& route);
/// For the settings of a route's OptiScaler.
[[nodiscard]] std::string optiscaler_lines(const fs::path& root, const Route& route);
/// As in "/home/deck/d4r/bin/d4r doctor '/games/My Game'".
[[nodiscard]] std::string command_line(std::string_view subcommand, const fs::path& root);

}  // namespace d4r::install
