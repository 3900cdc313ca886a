#include "tools/install/root.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <set>

#include "tools/client/files.hpp"
#include "tools/install/folders.hpp"
#include "tools/install/names.hpp"
#include "tools/install/signs.hpp"
#include "tools/install/user_layer.hpp"

namespace d4r::install {
namespace {

using client::FileError;

bool is_steam_library(const fs::path& folder) {
    return folded_name(folder) == "common" && folded_name(folder.parent_path()) == "steamapps";
}

/// A folder that is never a game's, nor inside one.
bool is_above_games(const fs::path& folder) {
    constexpr std::string_view names[]{"steamapps", "games",         "downloads",           "desktop",
                                       "drive_c",   "program files", "program files (x86)", "gog games",
                                       "epic games"};
    std::error_code ignored;
    return folder == folder.root_path() || is_steam_library(folder) ||
           fs::equivalent(folder, folders::home(), ignored) || std::ranges::count(names, folded_name(folder)) != 0 ||
           (fs::status(folder, ignored).permissions() & fs::perms::sticky_bit) != fs::perms::none;
}

bool has_entry(const fs::path& folder,
               const std::function<bool(const fs::directory_entry&, const std::string&)>& matches) {
    std::error_code unreadable;
    return std::ranges::any_of(fs::directory_iterator(folder, unreadable),
                               [&](const auto& entry) { return matches(entry, folded_name(entry)); });
}

/// What stores and engines leave at a game's top.
bool is_marked_as_top(const fs::path& folder) {
    return has_entry(folder, [](const fs::directory_entry& entry, const std::string& name) {
        return name == ".egstore" || name == "unityplayer.dll" || name == "unityplayer.so" ||
               (name.starts_with("goggame-") && name.ends_with(".info")) ||
               (name == "engine" && has_entry(entry, [](const auto& /*entry*/, const std::string& inner) {
                    return inner == "binaries" || inner == "plugins";
                }));
    });
}

/// In itself, or in folders such as bin/x64.
bool has_program(const fs::path& folder, int depth = 3) {  // NOLINT(misc-no-recursion)
    return has_entry(folder,
                     [&](const fs::directory_entry& entry, const std::string& name) {  // NOLINT(misc-no-recursion)
                         return name.ends_with(".exe") || name.ends_with(".x86_64") ||
                                (depth > 0 && is_inner_folder(name) && has_program(entry, depth - 1));
                     });
}

/// By the folders themselves, for a game that no launcher places.
fs::path guess_top(const fs::path& folder) {
    fs::path top;
    for (fs::path above = folder; !is_above_games(above); above = above.parent_path()) {
        if (is_marked_as_top(above)) return above;
        if (top.empty() && !is_inner_folder(folded_name(above)) && has_program(above)) top = above;
    }
    if (!top.empty()) return top;
    for (top = folder; is_inner_folder(folded_name(top)) && !is_above_games(top.parent_path());)
        top = top.parent_path();
    return top;
}

/// Empty unless a record or a launcher says so.
fs::path known_top(const fs::path& folder) {
    std::error_code ignored;
    for (fs::path above = folder; above != above.root_path(); above = above.parent_path()) {
        const auto listed = launchers().games.find(above);
        if (fs::exists(above / names::record, ignored) || is_steam_library(above.parent_path()) ||
            (listed != launchers().games.end() && listed->second.is_top)) {
            return fs::canonical(above);
        }
    }
    return {};
}

fs::path top_of(const fs::path& given) {
    const fs::path folder = fs::canonical(given);
    // First as it was typed, since a game's folder may have been moved and linked.
    for (const fs::path& path : {fs::absolute(given).lexically_normal(), folder}) {
        if (fs::path top = known_top(path); !top.empty()) return top;
    }
    return guess_top(folder);
}

std::wstring folded(const std::string& name) try {
    static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    std::u32string letters = fs::path(name).u32string();
    std::wstring lower;
    for (const char32_t letter : letters)
        lower += static_cast<wchar_t>(unicode ? towlower_l(letter, unicode) : std::towlower(letter));
    return lower;
} catch (const fs::filesystem_error&) {
    return L"\uFFFD";
}

fs::path find_by_name(const std::string& given) {
    const std::vector<Game> games = known_games();
    const std::wstring wanted = folded(given);
    for (const bool exactly : {true, false}) {
        std::vector<const Game*> found;
        for (const Game& game : games) {
            const std::wstring name = folded(game.name);
            if (exactly ? name == wanted || game.id == given : name.find(wanted) != std::wstring::npos)
                found.push_back(&game);
        }
        if (found.size() == 1) return found.front()->folder;
        if (found.empty()) continue;
        std::vector<std::string> names;
        names.reserve(found.size());
        for (const Game* game : found) names.push_back(exactly ? game->folder.native() : game->name);
        throw FileError(given, fmt::format("fits {} games; name one of: {}", names.size(), fmt::join(names, "; ")));
    }
    for (const std::string& warning : launchers().warnings) fmt::print(stderr, "d4r: {}\n", warning);
    throw FileError(given, "No such file or directory, nor a game of that name or id; d4r games lists them");
}

}  // namespace

std::vector<Game> known_games() {
    std::map<fs::path, Game> by_top;
    for (auto [folder, game] : launchers().games) {
        if (is_above_games(folder)) continue;
        if (!game.is_top) game.folder = top_of(folder);
        by_top.try_emplace(game.folder, game);
    }
    for (const auto& [id, root] : UserLayer::games()) {
        if (std::error_code ignored; fs::exists(root / names::record, ignored))
            by_top.try_emplace(root, Game{root.filename(), root});
    }
    std::vector<Game> games;
    games.reserve(by_top.size());
    for (const auto& [top, game] : by_top) games.push_back(game);
    std::ranges::stable_sort(games, {}, [](const Game& game) { return folded(game.name); });
    return games;
}

fs::path find_root(const fs::path& given) {
    std::error_code error;
    if (!fs::exists(given, error)) return find_by_name(given);
    if (!fs::is_directory(given)) throw FileError(given, "is a file; name the game's folder");
    const fs::path folder = fs::canonical(given);
    if (is_above_games(folder) && known_top(folder).empty())
        throw FileError(given, "is not a game's folder; name one game's folder");
    return top_of(given);
}

fs::path installed_root_of(const fs::path& path) {
    std::error_code ignored;
    for (fs::path above = fs::absolute(path, ignored).lexically_normal(); above.has_relative_path();
         above = above.parent_path()) {
        if (fs::exists(above / names::record, ignored)) return fs::canonical(above, ignored);
    }
    return {};
}

void refuse_several_games(const fs::path& root, const std::vector<fs::path>& programs) {
    if (known_top(root) == root || is_marked_as_top(root)) return;
    std::set<std::string> owners;
    for (const fs::path& program : programs) {
        if (is_side_program(program)) continue;
        if (!program.has_parent_path()) return;
        if (!is_inner_folder(folded_name(*program.begin()))) owners.insert(*program.begin());
    }
    if (owners.size() < 2) return;
    throw FileError(
        root,
        fmt::format("seems to hold several games, such as {} and {}; name one game's folder, or its program with --exe",
                    *owners.begin(), *owners.rbegin()));
}

}  // namespace d4r::install
