// The ways by which a game can reach d4r, and the files that they need. Nothing here writes.
#pragma once

#include "tools/install/names.hpp"
#include "tools/install/survey.hpp"

namespace d4r::install {

/// Paths are relative to the game's top folder.
struct Route {
    std::map<fs::path, std::string_view> libraries;  ///< the file of ours for each place
    std::set<fs::path> settings_folders;
    std::set<names::Upscaler> upscalers;  ///< the entries of the game's menu that become d4r
    std::optional<fs::path> optiscaler;   ///< its settings

    /// Then the game must take the GPU for NVIDIA's, and may want a signature.
    [[nodiscard]] bool is_only_ngx() const { return upscalers == std::set{names::Upscaler::dlss}; }
    /// As in "FSR or XeSS".
    [[nodiscard]] std::string menu_entries() const;
};

[[nodiscard]] Route plan_route(const Survey& survey, const std::vector<Executable>& programs);

}  // namespace d4r::install
