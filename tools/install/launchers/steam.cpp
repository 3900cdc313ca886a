// Steam lists its libraries in libraryfolders.vdf, and each library has a manifest for each game.
#include <set>

#include "tools/install/folders.hpp"
#include "tools/install/launchers/launchers.hpp"
#include "tools/install/launchers/vdf.hpp"

namespace d4r::install {
namespace {

/// Steam once gave each library's path as the value of its number.
bool names_library(std::string_view key) {
    constexpr std::string_view prefix = "libraryfolders/";
    if (!key.starts_with(prefix)) return false;
    key.remove_prefix(prefix.size());
    const size_t end = key.find_first_not_of("0123456789");
    return end == std::string_view::npos || key.substr(end) == "/path";
}

void add_library(Catalogue& catalogue, const fs::path& steamapps) {
    constexpr std::string_view redistributables = "228980";
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(steamapps, missing)) {
        if (entry.path().extension() != ".acf" || !folded_name(entry).starts_with("appmanifest_")) continue;
        catalogue.read(entry, [&](std::string_view text) {
            std::map<std::string, std::string> values = read_vdf(text);
            const fs::path name = values["appstate/installdir"];
            if (name.empty()) throw std::runtime_error("it names no installdir");
            const fs::path folder = steamapps / "common" / name;
            if (values["appstate/appid"] == redistributables || fs::exists(folder / "toolmanifest.vdf")) return;
            catalogue.add({values["appstate/name"], folder, values["appstate/appid"]});
        });
    }
}

}  // namespace

void add_steam_games(Catalogue& catalogue) {
    std::vector<fs::path> homes = folders::steam_homes();
    homes.push_back(folders::home());
    std::vector<fs::path> candidates{folders::data() / "Steam"};
    for (const fs::path& home : homes) {
        for (const char* root : {".local/share/Steam", ".steam/steam", ".steam/debian-installation", "data/Steam"}) {
            candidates.push_back(home / root);
        }
    }
    std::set<fs::path> roots;
    std::error_code missing;
    for (const fs::path& candidate : candidates) roots.insert(fs::canonical(candidate, missing));
    roots.erase("");
    std::set<fs::path> libraries = roots;
    for (const fs::path& root : roots) {
        for (const char* list : {"steamapps/libraryfolders.vdf", "config/libraryfolders.vdf"}) {
            catalogue.read(root / list, [&](std::string_view text) {
                for (const auto& [key, value] : read_vdf(text)) {
                    if (names_library(key)) libraries.insert(fs::canonical(value, missing));
                }
            });
        }
    }
    libraries.erase("");
    for (const fs::path& library : libraries) add_library(catalogue, library / "steamapps");
}

}  // namespace d4r::install
