// Writes a small file so that another process sees all of it or none.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>

namespace d4r::runtime {

/// If that fails, the file stays as it was.
inline void replace_file(const std::filesystem::path& path, std::string_view text) {
    namespace fs = std::filesystem;
    std::error_code failed;
    fs::create_directories(path.parent_path(), failed);
    fs::path staged = path;
    staged += "." + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
    std::ofstream file(staged, std::ios::binary);
    file << text;
    file.close();
    if (file) fs::rename(staged, path, failed);
    if (!file || failed) fs::remove(staged, failed);
}

}  // namespace d4r::runtime
