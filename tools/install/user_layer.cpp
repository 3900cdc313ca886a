#include "tools/install/user_layer.hpp"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "tools/client/files.hpp"
#include "tools/install/payload.hpp"

namespace d4r::install {
namespace {

/// Applications that cannot see the user's own data folder.
struct Sandboxes {
    std::string_view folder;  ///< in the home folder, with one for each application
    std::string_view steam;
    std::string_view steam_data;  ///< its XDG_DATA_HOME
};

constexpr Sandboxes flatpak{".var/app", "com.valvesoftware.Steam", ".local/share"};
constexpr Sandboxes sandboxes[]{
    flatpak,
    {"snap", "steam", "common/.local/share"},
    {".snap/data", "steam", "common/.local/share"},  // with snapd's hidden-snap-folder
};

/// The path is relative, so that it holds wherever a sandbox mounts the folder.
std::string manifest_text() {
    auto json = nlohmann::ordered_json::parse(read_payload(layer_manifest));
    json.at("layer")["library_path"] = "../../d4r/" + std::string(layer_library);
    return json.dump(2) + "\n";
}

}  // namespace

std::vector<UserLayer> UserLayer::all_for(const fs::path& root) {
    const char* home_setting = std::getenv("HOME");
    if (!home_setting || *home_setting != '/') throw client::Error("HOME is not set, so the layer has no place");
    const fs::path home = home_setting;
    const char* data = std::getenv("XDG_DATA_HOME");
    std::vector<UserLayer> layers{UserLayer(data && *data == '/' ? data : home / ".local/share")};

    // Steam's libraries may be anywhere, so its sandboxes always get a copy.
    for (const Sandboxes& kind : sandboxes) {
        const fs::path folder = fs::weakly_canonical(home / kind.folder);
        if (fs::is_directory(folder / kind.steam)) layers.push_back(UserLayer(folder / kind.steam / kind.steam_data));
    }
    // Other Snaps have no fixed place for their data.
    const fs::path flatpaks = fs::weakly_canonical(home / flatpak.folder);
    const fs::path inside = root.lexically_relative(flatpaks);
    if (!inside.empty() && *inside.begin() != ".." && *inside.begin() != flatpak.steam) {
        layers.push_back(UserLayer(flatpaks / *inside.begin() / "data"));
    }
    return layers;
}

fs::path UserLayer::manifest() const {
    return data_home_ / "vulkan/implicit_layer.d" / layer_manifest;
}

fs::path UserLayer::library() const {
    return data_home_ / "d4r" / layer_library;
}

fs::path UserLayer::users() const {
    return data_home_ / "d4r/games";
}

bool UserLayer::is_installed() const {
    return fs::exists(manifest()) && fs::exists(library());
}

bool UserLayer::has_users_besides(const std::string& game_id) const {
    std::error_code missing;
    return std::ranges::any_of(fs::directory_iterator(users(), missing),
                               [&](const fs::directory_entry& user) { return user.path().stem() != game_id; });
}

void UserLayer::check_ready() const {
    std::ignore = read_payload(layer_library);
    std::ignore = manifest_text();
    require_writable(users());
    require_writable(manifest().parent_path());
}

void UserLayer::add_user(const std::string& game_id, const fs::path& root) const {
    client::make_folder(data_home_);
    const FolderLock lock(data_home_);
    client::make_folder(users());
    replace_file(users() / game_id, root.native() + "\n");
    // The loader complains of a manifest without its library, so the manifest comes last and goes first.
    replace_file(library(), read_payload(layer_library));
    client::make_folder(manifest().parent_path());
    replace_file(manifest(), manifest_text());
}

void UserLayer::remove_user(const std::string& game_id) const {
    if (!fs::exists(data_home_)) return;
    const FolderLock lock(data_home_);
    remove_file(users() / game_id);
    if (has_users_besides(game_id)) return;
    remove_file(manifest());
    remove_file(library());
    remove_if_empty(users());
    remove_if_empty(library().parent_path());
}

}  // namespace d4r::install
