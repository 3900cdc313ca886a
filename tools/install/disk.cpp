#include "tools/install/disk.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>

#include "tools/client/files.hpp"

namespace d4r::install {
namespace {

constexpr uint64_t max_file_bytes = 256 << 20;

[[noreturn]] void fail(const fs::path& path, std::string_view attempt) {
    throw client::FileError(path, fmt::format("cannot {}: {}", attempt, std::generic_category().message(errno)));
}

}  // namespace

bool is_present(const fs::path& path) {
    return fs::exists(fs::symlink_status(path));
}

std::string folded_name(const fs::path& path) {
    std::string name = path.filename();
    std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return name;
}

Bytes read_bytes(const fs::path& path) {
    return client::read_file(path, max_file_bytes);
}

std::string fingerprint(std::span<const uint8_t> bytes) {
    return fmt::format("{}-{:08x}", bytes.size(), crc32_z(0, bytes.data(), bytes.size()));
}

std::string fingerprint(const fs::path& path) {
    if (!fs::is_regular_file(fs::symlink_status(path)) || fs::file_size(path) > max_file_bytes) return "";
    return fingerprint(read_bytes(path));
}

fs::path staged_path(const fs::path& path) {
    return path.native() + ".d4r-new";
}

void stage(const fs::path& path, std::span<const uint8_t> bytes) {
    const fs::path staged = staged_path(path);
    remove_file(staged);
    const Descriptor file(staged, O_WRONLY | O_CREAT | O_EXCL);
    while (!bytes.empty()) {
        const ssize_t written = write(file.get(), bytes.data(), bytes.size());
        if (written < 0) fail(staged, "write");
        bytes = bytes.subspan(written);
    }
    if (fsync(file.get()) != 0) fail(staged, "write");
}

void move_file(const fs::path& from, const fs::path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) fail(from, "rename it to " + to.filename().string());
    // Keeps the steps in order on the disk. Some file systems cannot, which is no reason to stop.
    fsync(Descriptor(to.parent_path(), O_RDONLY).get());
}

void replace_file(const fs::path& path, std::span<const uint8_t> bytes) {
    if (fingerprint(path) == fingerprint(bytes)) {
        remove_file(staged_path(path));
        return;
    }
    stage(path, bytes);
    move_file(staged_path(path), path);
}

void replace_file(const fs::path& path, std::string_view text) {
    replace_file(path, std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
}

void remove_file(const fs::path& path) {
    for (const fs::path& one : {staged_path(path), path}) {
        if (is_present(one) && unlink(one.c_str()) != 0) fail(one, "remove it");
    }
}

void remove_if_empty(const fs::path& folder) {
    rmdir(folder.c_str());
}

void require_writable(fs::path folder) {
    while (!fs::exists(folder)) folder = folder.parent_path();
    if (access(folder.c_str(), W_OK) != 0) fail(folder, "write to this folder");
}

Descriptor::Descriptor(const fs::path& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (number_ < 0) fail(path, flags & O_CREAT ? "create it" : "open it");
}

Descriptor::~Descriptor() {
    close(number_);
}

// Some network file systems have no locks, which is no reason to stop.
FolderLock::FolderLock(const fs::path& folder) : folder_(folder, O_RDONLY) {
    flock(folder_.get(), LOCK_EX);
}

}  // namespace d4r::install
