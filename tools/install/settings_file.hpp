// A game's d4r.ini. Once the player has changed it, it is theirs: d4r neither replaces nor removes it.
#pragma once

#include <vector>

#include "runtime/settings/file.hpp"
#include "tools/install/names.hpp"
#include "tools/install/record.hpp"

namespace d4r::install {

/// What the library would make of a file.
struct ReadSettings {
    runtime::settings::FileValues values;
    std::vector<std::string> warnings;
};

[[nodiscard]] ReadSettings read_settings(const fs::path& file, std::string_view executable);

class SettingsFile {
public:
    enum class State : uint8_t { missing, as_placed, players };

    /// `folder` is relative to `root`.
    SettingsFile(const fs::path& root, const fs::path& folder, const Record& record);

    /// From the root. A file that is there may be spelt in any case, as Wine finds it so.
    [[nodiscard]] const fs::path& place() const { return place_; }
    [[nodiscard]] State state() const { return state_; }

private:
    fs::path place_;
    State state_ = State::missing;
};

}  // namespace d4r::install
