// Text for the user to paste into a shell, or into Steam, which hands it to one.
#pragma once

#include <string>
#include <string_view>

#include "tools/install/route.hpp"

namespace d4r::install {

/// What makes a game under Proton offer DLSS on this machine, whose GPUs the kernel lists in `drm`.
[[nodiscard]] std::string_view disguise_variables(const fs::path& drm = "/sys/class/drm");
[[nodiscard]] std::string launch_options(const fs::path& root, const Executable& game, const Route& route);
/// For the settings of a route's OptiScaler.
[[nodiscard]] std::string optiscaler_lines(const fs::path& root, const Route& route);
/// As in "/home/deck/d4r/bin/d4r doctor '/games/My Game'".
[[nodiscard]] std::string command_line(std::string_view subcommand, const fs::path& root);

}  // namespace d4r::install
