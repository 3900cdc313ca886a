// The user's own folders, and those of the sandboxes that launchers run in.
#pragma once

#include <cstdlib>

#include "tools/client/error.hpp"
#include "tools/install/disk.hpp"

namespace d4r::install::folders {

[[nodiscard]] inline fs::path home() {
    const char* home = std::getenv("HOME");
    if (!home || *home != '/') throw client::Error("HOME is not set");
    return home;
}

[[nodiscard]] inline fs::path xdg(const char* variable, const char* usual) {
    const char* chosen = std::getenv(variable);
    return chosen && *chosen == '/' ? chosen : home() / usual;
}

[[nodiscard]] inline fs::path data() {
    return xdg("XDG_DATA_HOME", ".local/share");
}
[[nodiscard]] inline fs::path config() {
    return xdg("XDG_CONFIG_HOME", ".config");
}
[[nodiscard]] inline fs::path flatpaks() {
    return fs::weakly_canonical(home() / ".var/app");
}

inline constexpr const char* flatpak_steam = "com.valvesoftware.Steam";
inline constexpr const char* flatpak_heroic = "com.heroicgameslauncher.hgl";
inline constexpr const char* flatpak_lutris = "net.lutris.Lutris";
inline constexpr const char* flatpak_bottles = "com.usebottles.bottles";

/// Where Steam's Flatpak and Snap have their homes, which need not exist. The last is with snapd's hidden-snap-folder.
[[nodiscard]] inline std::vector<fs::path> steam_homes() {
    return {flatpaks() / flatpak_steam, home() / "snap/steam/common", home() / ".snap/data/steam/common"};
}

}  // namespace d4r::install::folders
