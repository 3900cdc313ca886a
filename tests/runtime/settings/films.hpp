#pragma once

#include "ini.hpp"
#include "tests/support/player.hpp"

namespace d4r::games {

/// Of a feature that is created under these settings.
[[nodiscard]] inline Film film_with(const Rig& rig, std::string_view settings, const Habits& habits = {}) {
    const Ini ini(settings);
    return play(rig, habits);
}

}  // namespace d4r::games
