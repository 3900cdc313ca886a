// Keys with which a player changes the picture in a Windows game. A Linux library sees no keyboard.
#pragma once

#include <string_view>

#include "runtime/settings/settings.hpp"

namespace d4r::runtime::settings {

/// As in "F9" or "Ctrl+Shift+P", in any case.
[[nodiscard]] std::optional<Hotkey> read_hotkey(std::string_view text);

/// What the keys have changed, which goes before the files and the variables.
class Presses {
public:
    /// Whether one has gone down since the last call. `now` has the keys, and what they step on from.
    bool poll(const Settings& now);
    void apply(Settings& settings) const;
    void forget();

private:
    std::array<bool, 3> was_down_{};
    std::optional<Preset> preset_;
    std::optional<bool> compare_, indicator_;
};

}  // namespace d4r::runtime::settings
