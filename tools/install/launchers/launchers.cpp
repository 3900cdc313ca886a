#include "tools/install/launchers/launchers.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/client/files.hpp"

namespace d4r::install {

void Catalogue::add(Game game) {
    std::error_code missing;
    if (!game.folder.is_absolute() || !fs::is_directory(game.folder, missing)) return;
    if (game.name.empty()) game.name = game.folder.filename();
    game.folder = fs::canonical(game.folder);
    // A name is one line of UTF-8 that cannot steer a terminal.
    using Json = nlohmann::json;
    game.name = Json::parse(Json(game.name).dump(-1, ' ', false, Json::error_handler_t::replace));
    std::ranges::replace_if(game.name, [](unsigned char letter) { return letter < ' '; }, ' ');
    games.try_emplace(game.folder, game);
}

void Catalogue::attempt(const fs::path& file, const std::function<void()>& take) {
    try {
        if (fs::exists(file)) take();
    } catch (const client::FileError& error) {
        warnings.emplace_back(error.what());
    } catch (const std::exception& error) {
        warnings.push_back(file.native() + " is damaged, so games may be missing: " + error.what());
    }
}

void Catalogue::read(const fs::path& file, const std::function<void(std::string_view)>& take) {
    attempt(file, [&] {
        constexpr uint64_t max_bytes = 64 << 20;
        const Bytes bytes = client::read_file(file, max_bytes);
        take({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    });
}

const Catalogue& launchers() {
    static const Catalogue all = [] {
        Catalogue catalogue;
        add_steam_games(catalogue);
        add_heroic_games(catalogue);
        add_lutris_games(catalogue);
        return catalogue;
    }();
    return all;
}

}  // namespace d4r::install
