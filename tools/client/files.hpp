// Whole files. Text is UTF-8 on every platform, and every failure is an Error that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/client/error.hpp"

namespace d4r::client {

[[nodiscard]] std::filesystem::path utf8_path(std::string_view text);
[[nodiscard]] std::string to_string(const std::filesystem::path& path);

class FileError : public Error {
public:
    FileError(const std::filesystem::path& path, std::string_view problem);
};

/// Refuses all but a regular file, since opening a pipe or reading a device may never end.
[[nodiscard]] std::ifstream open_file(const std::filesystem::path& path);
/// As open_file(), and refuses a file of more than `max_bytes` without reading it.
[[nodiscard]] std::vector<uint8_t> read_file(const std::filesystem::path& path, uint64_t max_bytes);
void write_file(const std::filesystem::path& path, std::span<const uint8_t> bytes);
/// Creates the folder and its parents where they are missing. An empty path is the current folder.
void make_folder(const std::filesystem::path& path);

}  // namespace d4r::client
