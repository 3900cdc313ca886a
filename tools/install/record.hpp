// What an install did, or set out to do. It is written before anything else changes and removed last.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "tools/install/disk.hpp"

namespace d4r::install {

struct PlacedFile {
    std::set<std::string> fingerprints;   ///< of every release that we may have left there
    std::optional<std::string> original;  ///< the fingerprint of what the game had there
};

struct Record {
    std::string id;  ///< names this game to the shared layer, even after the folder has moved
    std::string release;
    fs::path chosen_executable;            ///< by --exe; empty when we found it ourselves
    std::map<fs::path, PlacedFile> files;  ///< by path in the game's folder
    /// Each folder in which a d4r.ini counts, with the fingerprints of the default ones that we may have left there.
    std::map<fs::path, std::set<std::string>> settings;
};

[[nodiscard]] Record new_record();
/// Throws for a damaged record, or one of a later format.
[[nodiscard]] std::optional<Record> read_record(const fs::path& root);
[[nodiscard]] std::string to_json(const Record& record);

}  // namespace d4r::install
