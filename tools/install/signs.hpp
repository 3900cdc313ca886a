// What the names of a game's files and folders give away. Names are in lower case.
#pragma once

#include "tools/install/disk.hpp"

namespace d4r::install {

[[nodiscard]] bool is_anti_cheat(std::string_view name);
/// A launcher, installer or crash reporter, by its path from the game's top.
[[nodiscard]] bool is_side_program(const fs::path& path);
/// Such as bin or Win64, which a game's top folder is never called.
[[nodiscard]] bool is_inner_folder(std::string_view name);

/// Another tool that changes a game's upscaler.
struct Tool {
    std::string_view name;
    std::string_view sign;     ///< how the name of one of its files ends
    std::string_view advice;   ///< completes "This game has NAME. "
    bool may_be_core = false;  ///< it may be the nvngx.dll beside that file
};

/// Null if the name is no sign of one.
[[nodiscard]] const Tool* tool_of(std::string_view name);

}  // namespace d4r::install
