#include "tools/install/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "tools/client/library.hpp"
#include "tools/install/names.hpp"

namespace d4r::install {
namespace {

std::string shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) || std::string_view("/._-=,").find(letter) != std::string_view::npos;
    };
    if (std::ranges::all_of(text, is_plain)) return std::string(text);
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + "'";
}

bool has_gpu_of(const fs::path& drm, std::string_view vendor) {
    std::error_code missing;
    return std::ranges::any_of(fs::directory_iterator(drm, missing), [&](const fs::directory_entry& node) {
        std::string id;
        return std::ifstream(node.path() / "device/vendor") >> id && id == vendor;
    });
}

}  // namespace

// Games offer DLSS only on what looks like an RTX card. Turing is the oldest, and promises no frame generation.
std::vector<Variable> disguise_variables(const fs::path& drm) {
    // A laptop's integrated GPU must not pass for a second GeForce.
    if (has_gpu_of(drm, "0x10de")) return {{"DXVK_NVAPI_GPU_ARCH", "TU100"}};
    // Proton changes the vendor of a Radeon, but not of an Intel GPU. DXVK changes that of any.
    return {{"PROTON_FORCE_NVAPI", "1"},
            {"DXVK_CONFIG", "dxgi.customVendorId=10de", ';'},
            {"DXVK_NVAPI_GPU_ARCH", "TU100"}};
}

std::string optiscaler_lines(const fs::path& root, const Route& route) {
    const auto path_of = [&](std::string_view ours) {
        fs::path best;
        for (const auto& [place, name] : route.libraries) {
            if (name == ours && (best.empty() || place.parent_path() == route.optiscaler->parent_path())) best = place;
        }
        std::string path = "Z:" + (root / best).native();
        std::ranges::replace(path, '/', '\\');
        return path.find_first_of("\r\n") == std::string::npos ? path : "auto";
    };
    return fmt::format(
        "[Upscalers]\nDx12Upscaler=fsr31\nVulkanUpscaler=fsr31\nDx11Upscaler=fsr31_12\n"
        "[FSR]\nUpscalerIndex=0\nFfxDx12Path={0}\nFfxVkPath={1}\n"
        "[Libraries]\nFfxDx12SRPath={0}\nFfxVkPath={1}\n",
        path_of(names::ffx_d3d12), path_of(names::ffx_vulkan));
}

std::vector<Variable> launch_variables(const fs::path& root, const std::vector<fs::path>& places) {
    const auto is_ngx = [](const fs::path& place) {
        return names::find_library(folded_name(place))->upscaler == names::Upscaler::dlss;
    };
    std::vector<Variable> variables{{"D4R_LAYER", "1"}};
    const auto ngx = std::ranges::find_if(places, is_ngx);
    if (ngx == places.end()) return variables;
    if (platform_of_library(*ngx) == Platform::windows) {
        variables.insert(variables.begin(), {"WINEDLLOVERRIDES", "_nvngx,nvngx,nvngx_dlss=n", ';'});
        if (std::ranges::all_of(places, is_ngx)) std::ranges::copy(disguise_variables(), std::back_inserter(variables));
        return variables;
    }
    std::string folder = (root / *ngx).parent_path();
    // No quoting hides these from the dynamic linker, or from Steam's one-line box and its %command%.
    if (folder.find_first_of(":;$%\n") != std::string::npos) folder = fmt::format("$ORIGIN/{}", names::native_folder);
    variables.insert(variables.begin(), {"LD_LIBRARY_PATH", folder, ':'});
    return variables;
}

std::string launch_options(const fs::path& root, const Route& route) {
    std::vector<fs::path> places;
    places.reserve(route.libraries.size());
    for (const auto& [place, name] : route.libraries) places.push_back(place);
    std::string line;
    for (const auto& [name, value, separator] : launch_variables(root, places)) {
        // Steam has a library path of its own.
        const std::string rest = separator == ':' ? fmt::format(R"("${{{0}:+:${0}}}")", name) : "";
        line += fmt::format("{}={}{} ", name, shell_word(value), rest);
    }
    return line + "%command%";
}

std::string short_launch_options() {
    const std::string program = client::executable_path();
    return program.find_first_of("%\n") == std::string::npos ? shell_word(program) + " run %command%" : "";
}

std::string command_line(std::string_view subcommand, const fs::path& root) {
    return fmt::format("{} {} {}", shell_word(client::executable_path().native()), subcommand,
                       shell_word(root.native()));
}

}  // namespace d4r::install
