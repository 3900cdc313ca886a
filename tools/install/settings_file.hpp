// A game's d4r.ini. Once the player has changed it, it is theirs: d4r neither replaces nor removes it.
#pragma once

#include <vector>

#include "tools/install/names.hpp"
#include "tools/install/record.hpp"

namespace d4r::install {

class SettingsFile {
public:
    enum class State : uint8_t { missing, as_placed, players };

    /// `folder` is relative to `root`.
    SettingsFile(const fs::path& root, const fs::path& folder, const Record& record);

    /// From the root. A file that is there may be spelt in any case, as Wine finds it so.
    [[nodiscard]] const fs::path& place() const { return place_; }
    [[nodiscard]] State state() const { return state_; }

    /// What the library would say of it.
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    fs::path root_, place_;
    State state_ = State::missing;
};

/// The folders, from the root, whose libraries a game starts with.
template <typename T>
[[nodiscard]] std::set<fs::path> settings_folders(const std::map<fs::path, T>& libraries) {
    std::set<fs::path> folders;
    for (const auto& [place, library] : libraries) {
        // A snippet in a folder of its own reads the file beside the program.
        if (folded_name(place) != names::snippet) folders.insert(place.parent_path());
    }
    return folders;
}

}  // namespace d4r::install
