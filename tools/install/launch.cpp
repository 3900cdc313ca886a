#include "tools/install/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "tools/client/library.hpp"
#include "tools/install/names.hpp"

namespace d4r::install {
namespace {

std::string shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) || std::string_view("/._-").find(letter) != std::string_view::npos;
    };
    if (std::ranges::all_of(text, is_plain)) return std::string(text);
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + "'";
}

}  // namespace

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

std::string launch_options(const fs::path& root, const Executable& game, const Route& route) {
    if (!route.upscalers.contains(names::Upscaler::dlss)) return "D4R_LAYER=1 %command%";
    if (game.platform == Platform::windows) {
        // Games offer DLSS only on what looks like an RTX card. Turing is the oldest, and promises no frame generation.
        return fmt::format(
            R"(WINEDLLOVERRIDES="_nvngx,nvngx,nvngx_dlss=n" D4R_LAYER=1 {}%command%)",
            route.is_only_ngx() ? "PROTON_ENABLE_NVAPI=1 PROTON_FORCE_NVAPI=1 DXVK_NVAPI_GPU_ARCH=TU100 " : "");
    }
    std::string folder = root / game.path.parent_path() / names::native_folder;
    // No quoting hides these from the dynamic linker, or from Steam's one-line box and its %command%.
    if (folder.find_first_of(":;$%\n") != std::string::npos) folder = fmt::format("$ORIGIN/{}", names::native_folder);
    return fmt::format(R"(LD_LIBRARY_PATH={}"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}" D4R_LAYER=1 %command%)",
                       shell_word(folder));
}

std::string command_line(std::string_view subcommand, const fs::path& root) {
    return fmt::format("{} {} {}", shell_word(client::executable_path().native()), subcommand,
                       shell_word(root.native()));
}

}  // namespace d4r::install
