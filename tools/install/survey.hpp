// What is in a game's folder. Nothing here writes.
#pragma once

#include <vector>

#include "tools/install/record.hpp"

namespace d4r::install {

enum class Platform : uint8_t { windows, native };

struct Executable {
    fs::path path;
    Platform platform = Platform::windows;
    uint64_t bytes = 0;
};

/// Paths are relative to the root, and sorted.
struct Survey {
    fs::path root;
    std::vector<Executable> executables;  ///< 64-bit x86 only
    std::vector<fs::path> libraries;      ///< anything with the name of one of ours, in any case
    std::vector<fs::path> dlss;           ///< signs of DLSS: its snippet on either platform, and Streamline
    std::vector<fs::path> streamline;
    std::vector<fs::path> optiscaler;  ///< its settings
    std::vector<fs::path> tools;       ///< signs of those that tool_of() knows
    std::vector<fs::path> anti_cheat;
    std::vector<fs::path> inner_records;  ///< of installs into a folder below
};

[[nodiscard]] Platform platform_of_library(const fs::path& path);

/// With `record`, a survey is quick: it takes the record's word for our files, and looks for no Linux program.
enum class Trust : uint8_t { disk, record };

/// Sees the game as it would be without our files.
[[nodiscard]] Survey survey_game(const fs::path& root, const Record& record, Trust trust = Trust::disk);

/// The game's own programs, one for each folder, and of one platform. `chosen` overrides the search.
[[nodiscard]] std::vector<Executable> pick_executables(const Survey& survey, const fs::path& chosen);

}  // namespace d4r::install
