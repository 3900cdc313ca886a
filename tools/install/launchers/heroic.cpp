// Heroic has a JSON file of installed games for each store, and one for games that were added by hand.
#include <nlohmann/json.hpp>

#include "tools/install/folders.hpp"
#include "tools/install/launchers/launchers.hpp"

namespace d4r::install {
namespace {

using Json = nlohmann::json;

std::string text_at(const Json& object, const char* key) {
    return object.contains(key) && object.at(key).is_string() ? object.at(key).get<std::string>() : "";
}

/// `list` is the key of the entries, or empty if they are the file's top.
void for_each_entry(Catalogue& catalogue, const fs::path& file, const std::string& list,
                    const std::function<void(const Json&)>& take) {
    catalogue.read(file, [&](std::string_view text) {
        const Json all = Json::parse(text);
        if (!all.is_structured()) throw std::runtime_error("it holds no list");
        for (const Json& entry : list.empty() ? all : all.value(list, Json::array())) {
            if (!entry.contains("is_dlc") || entry.at("is_dlc") != true) take(entry);
        }
    });
}

}  // namespace

void add_heroic_games(Catalogue& catalogue) {
    for (const fs::path& config : {folders::config(), folders::flatpaks() / folders::flatpak_heroic / "config"}) {
        const fs::path heroic = config / "heroic";
        std::map<std::string, std::string> titles;
        const auto note_title = [&](const Json& game) { titles[text_at(game, "app_name")] = text_at(game, "title"); };
        for_each_entry(catalogue, heroic / "store_cache/gog_library.json", "games", note_title);
        for_each_entry(catalogue, heroic / "store_cache/nile_library.json", "library", note_title);

        for_each_entry(catalogue, heroic / "legendaryConfig/legendary/installed.json", "", [&](const Json& game) {
            catalogue.add({text_at(game, "title"), text_at(game, "install_path"), text_at(game, "app_name")});
        });
        for_each_entry(catalogue, heroic / "gog_store/installed.json", "installed", [&](const Json& game) {
            catalogue.add({titles[text_at(game, "appName")], text_at(game, "install_path"), text_at(game, "appName")});
        });
        for_each_entry(catalogue, heroic / "nile_config/nile/installed.json", "", [&](const Json& game) {
            catalogue.add({titles[text_at(game, "id")], text_at(game, "path"), text_at(game, "id")});
        });
        for_each_entry(catalogue, heroic / "sideload_apps/library.json", "games", [&](const Json& game) {
            const fs::path program = text_at(game.value("install", Json::object()), "executable");
            catalogue.add({text_at(game, "title"), program.parent_path(), text_at(game, "app_name"), false});
        });
    }
}

}  // namespace d4r::install
