// The user's one copy of the Vulkan layer, which games share. The last game to be uninstalled takes it along.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/install/disk.hpp"

namespace d4r::install {

class UserLayer {
public:
    /// The user's own, then those inside Flatpak and Snap sandboxes that may run this game. `root` may be empty.
    [[nodiscard]] static std::vector<UserLayer> all_for(const fs::path& root);

    /// Where each game that uses the layer was at its last install, by the id in its record.
    [[nodiscard]] static std::map<std::string, fs::path> games();

    [[nodiscard]] fs::path manifest() const;
    [[nodiscard]] fs::path library() const;
    [[nodiscard]] bool is_installed() const;
    [[nodiscard]] bool has_users_besides(const std::string& game_id) const;

    /// Throws unless add_user() has all that it needs.
    void check_ready() const;
    void add_user(const std::string& game_id, const fs::path& root) const;
    void remove_user(const std::string& game_id) const;

private:
    explicit UserLayer(fs::path data_home) : data_home_(std::move(data_home)) {}
    [[nodiscard]] fs::path users() const;

    fs::path data_home_;
};

}  // namespace d4r::install
