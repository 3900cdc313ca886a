#include "tools/client/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace d4r::client {
namespace {

std::string last_system_error() {
    return std::generic_category().message(errno);
}

}  // namespace

std::filesystem::path utf8_path(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

std::string to_string(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

FileError::FileError(const std::filesystem::path& path, std::string_view problem)
    : Error(fmt::format("{}: {}", to_string(path), problem)) {}

std::ifstream open_file(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (std::filesystem::is_directory(status)) error = std::make_error_code(std::errc::is_a_directory);
    if (error) {
        throw FileError(path, error.message());
    }
    if (!std::filesystem::is_regular_file(status)) {
        throw FileError(path, "is not a regular file, but a pipe, a socket or a device");
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw FileError(path, "cannot be read: " + last_system_error());
    }
    return file;
}

std::vector<uint8_t> read_file(const std::filesystem::path& path, uint64_t max_bytes) {
    std::ifstream file = open_file(path);
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(path, error);
    if (error) {
        throw FileError(path, error.message());
    }
    if (size > max_bytes) {
        throw FileError(path, fmt::format("has {} bytes; the limit is {}", size, max_bytes));
    }
    std::vector<uint8_t> bytes(size);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
        throw FileError(path, "cannot be read: " + last_system_error());
    }
    return bytes;
}

void write_file(const std::filesystem::path& path, std::span<const uint8_t> bytes) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    file.close();
    if (!file) {
        throw FileError(path, "cannot be written: " + last_system_error());
    }
}

void make_folder(const std::filesystem::path& path) {
    std::error_code error;
    if (!path.empty()) {
        std::filesystem::create_directories(path, error);
    }
    if (error) {
        throw FileError(path, "cannot create this folder: " + error.message());
    }
}

}  // namespace d4r::client
