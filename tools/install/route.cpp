#include "tools/install/route.hpp"

#include "tools/install/signs.hpp"

namespace d4r::install {
namespace {

using names::Upscaler;

/// Such a tool passes the game's calls on to the other core.
bool is_tools_core(const Survey& survey, const fs::path& folder) {
    return std::ranges::any_of(survey.tools, [&](const fs::path& sign) {
        return sign.parent_path() == folder && tool_of(folded_name(sign))->may_be_core;
    });
}

void add_ngx(Route& route, const Survey& survey, const Executable& program) {
    const fs::path folder = program.path.parent_path();
    route.upscalers.insert(Upscaler::dlss);
    if (program.platform == Platform::native) {
        route.libraries[folder / names::native_folder / names::native_library] = names::native_library;
        route.settings_folders.insert(folder / names::native_folder);
        return;
    }
    route.settings_folders.insert(folder);
    // Wine may open any spelling of a name, so each one that exists gets our file.
    for (const std::string_view name : {names::cores[0], names::cores[1], names::snippet}) {
        if (name == names::cores[1] && is_tools_core(survey, folder)) continue;
        bool found = false;
        for (const fs::path& existing : survey.libraries) {
            if (folded_name(existing) != name || (name != names::snippet && existing.parent_path() != folder)) continue;
            route.libraries[existing] = name;
            found = true;
        }
        if (!found) route.libraries[folder / name] = name;
    }
}

/// It needs a FidelityFX library for each graphics API. A second one might hide the game's frame generation.
void add_optiscaler(Route& route, const fs::path& settings) {
    route.optiscaler = settings;
    route.upscalers.insert(Upscaler::fsr);
    for (const std::string_view name : {names::ffx_d3d12, names::ffx_vulkan}) {
        if (std::ranges::none_of(route.libraries, [&](const auto& one) { return one.second == name; })) {
            route.libraries[settings.parent_path() / name] = name;
        }
    }
}

}  // namespace

std::string Route::menu_entries() const {
    if (is_only_ngx()) return "DLSS";
    const bool has_fsr = upscalers.contains(Upscaler::fsr);
    return has_fsr && upscalers.contains(Upscaler::xess) ? "FSR or XeSS" : has_fsr ? "FSR" : "XeSS";
}

Route plan_route(const Survey& survey, const std::vector<Executable>& programs) {
    const Platform platform = programs.front().platform;
    Route route;
    for (const fs::path& place : survey.libraries) {
        const names::Library& library = *names::find_library(folded_name(place));
        if (library.upscaler == Upscaler::dlss || platform_of_library(place) != platform) continue;
        route.libraries[place] = library.ours;
        route.upscalers.insert(library.upscaler);
    }
    if (platform == Platform::windows && !survey.optiscaler.empty()) add_optiscaler(route, survey.optiscaler.front());
    const bool has_other_way = !route.libraries.empty();
    for (const Executable& program : programs) {
        if (has_other_way) route.settings_folders.insert(program.path.parent_path());
        // OptiScaler answers NGX's calls itself, and may have taken the core's name.
        if (!route.optiscaler && (!has_other_way || !survey.dlss.empty())) add_ngx(route, survey, program);
    }
    return route;
}

}  // namespace d4r::install
