#include "tools/install/user_layer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tools/client/files.hpp"
#include "tools/install/folders.hpp"
#include "tools/install/payload.hpp"

namespace d4r::install {
namespace {

/// The path is relative, so that it holds wherever a sandbox mounts the folder.
std::string manifest_text() {
    auto json = nlohmann::ordered_json::parse(read_payload(layer_manifest));
    json.at("layer")["library_path"] = "../../d4r/" + std::string(layer_library);
    return json.dump(2) + "\n";
}

}  // namespace

std::vector<UserLayer> UserLayer::all_for(const fs::path& root) {
    std::vector<UserLayer> layers{UserLayer(folders::data())};
    // A launcher's games may be anywhere, so its sandbox always gets a copy.
    for (const fs::path& home : folders::steam_homes()) {
        if (fs::is_directory(home)) layers.push_back(UserLayer(home / ".local/share"));
    }
    std::set<fs::path> flatpaks{folders::flatpak_heroic, folders::flatpak_lutris, folders::flatpak_bottles};
    const fs::path inside = root.lexically_relative(folders::flatpaks());
    if (!inside.empty() && *inside.begin() != ".." && *inside.begin() != folders::flatpak_steam)
        flatpaks.insert(*inside.begin());
    for (const fs::path& name : flatpaks) {
        if (fs::is_directory(folders::flatpaks() / name))
            layers.push_back(UserLayer(folders::flatpaks() / name / "data"));
    }
    return layers;
}

std::map<std::string, fs::path> UserLayer::games() {
    std::map<std::string, fs::path> roots;
    std::error_code missing;
    for (const fs::directory_entry& user : fs::directory_iterator(UserLayer(folders::data()).users(), missing)) {
        if (user.path().has_extension()) continue;
        const Bytes line = read_bytes(user);
        if (!line.empty()) roots[user.path().filename()] = std::string(line.begin(), line.end() - 1);
    }
    return roots;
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
