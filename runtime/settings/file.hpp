// Reads d4r.ini.
#pragma once

#include <map>

#include "runtime/settings/keys.hpp"

namespace d4r::runtime::settings {

inline constexpr const char* file_name = "d4r.ini";
inline constexpr size_t max_file_bytes = 256 << 10;

/// Up to one byte past the limit. A file that is missing reads as an empty one; for one that is unreadable there is
/// nothing.
[[nodiscard]] std::optional<std::string> read_file(const std::filesystem::path& file);

/// What a file says for one program.
struct FileValues {
    struct Line {
        std::string value;  ///< may be empty
        size_t number = 0;  ///< from 1
    };
    std::map<const Key*, Line> lines;         ///< the one that counts for each key
    std::vector<std::string> other_sections;  ///< those for other programs, as program_name() gives them
};

/// "Game.EXE", "game" and "C:\Games\game.exe" are one program.
[[nodiscard]] std::string program_name(std::string_view typed);

/// Applies the general section and then the one for `executable`, a file name. Every section's faults are warned of.
FileValues apply_file(Settings& settings, std::string_view text, const std::filesystem::path& folder,
                      std::string_view executable, Warnings& warnings);

}  // namespace d4r::runtime::settings
