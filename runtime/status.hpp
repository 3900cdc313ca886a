// How far the game's run has come, kept in a small file for `d4r doctor`. docs/formats.md has the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace d4r::runtime::status {

/// Each library has a file, of its own name and this. One with more after it is left from a write that a crash cut
/// short.
inline constexpr std::string_view suffix = ".d4r-status";

struct Run {
    struct Error {
        std::string line;
        bool is_unsupported = false;
        bool operator==(const Error&) const = default;
    };

    std::string time;     ///< of the last change, local, as "2026-01-31 20:15:00"
    std::string process;  ///< the same for all of our libraries in one run
    std::string program, device, feature;
    bool lacks_features = false;
    std::vector<Error> errors;       ///< the first few
    std::vector<std::string> notes;  ///< likewise, of settings that have no effect

    bool operator==(const Run&) const = default;
};

/// Where a library that is not installed keeps its status and its log. Empty if the user has no such folder.
[[nodiscard]] std::filesystem::path user_folder();

/// Nothing if the file is missing, damaged, or of a later format.
[[nodiscard]] std::optional<Run> read(const std::filesystem::path& file);

// Any thread may call these, under any lock. Each writes the file only if it changes what that says.

void name_library(const std::filesystem::path& file_name) noexcept;
/// For an installed library, before the rest: puts the file beside it, and not into user_folder().
void loaded(const std::filesystem::path& library_folder, std::string_view program) noexcept;
void device(std::string_view name) noexcept;
/// `lacks_features`: it runs the slowest backend only because no device feature is known to be enabled.
void feature(std::string_view summary, bool lacks_features) noexcept;
void note(std::string_view line) noexcept;
/// For warnings too. `is_unsupported`: the game asked for something that d4r lacks, and may well carry on. A line
/// counts as it was first given.
void error(std::string_view line, bool is_unsupported = false) noexcept;

}  // namespace d4r::runtime::status
