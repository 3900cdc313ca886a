#include "ngx_shim/user_settings.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

#include "ngx_shim/log.hpp"

namespace d4r::ngx {

Preset user_preset() {
    const char* setting = std::getenv("D4R_PRESET");
    if (!setting || !*setting) return Preset::automatic;
    const auto upper = [](unsigned char letter) { return std::toupper(letter); };
    std::string names;
    for (const Preset preset : all_presets) {
        if (std::ranges::equal(std::string_view(setting), name(preset), {}, upper, upper)) return preset;
        names += (names.empty() ? "" : ", ") + std::string(name(preset));
    }
    log::warning("D4R_PRESET=" + std::string(setting) + " is none of " + names + "; using auto");
    return Preset::automatic;
}

}  // namespace d4r::ngx
