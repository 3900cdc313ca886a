// Changes to the disk that leave a whole file or none, wherever the process or the power stops.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace d4r::install {

namespace fs = std::filesystem;

using Bytes = std::vector<uint8_t>;

/// Unlike fs::exists, true for a dangling link.
[[nodiscard]] bool is_present(const fs::path& path);
/// Windows compares names without case, and so does Wine.
[[nodiscard]] std::string folded_name(const fs::path& path);

[[nodiscard]] Bytes read_bytes(const fs::path& path);
/// Size and checksum, to tell files that we placed from ones that replaced them.
[[nodiscard]] std::string fingerprint(std::span<const uint8_t> bytes);
/// Empty for anything but a regular file of a size that one of ours could have.
[[nodiscard]] std::string fingerprint(const fs::path& path);

/// Where the next contents of `path` wait. One that is left over is rubbish.
[[nodiscard]] fs::path staged_path(const fs::path& path);
void stage(const fs::path& path, std::span<const uint8_t> bytes);
/// Renames, over any file at `to`. A link is moved or replaced itself, never followed.
void move_file(const fs::path& from, const fs::path& to);
/// Stages the bytes and moves them in, unless they are there already.
void replace_file(const fs::path& path, std::span<const uint8_t> bytes);
void replace_file(const fs::path& path, std::string_view text);
/// Along with a staged one. Neither need exist.
void remove_file(const fs::path& path);
void remove_if_empty(const fs::path& folder);
/// Throws unless files can be made in the folder or, if it is missing, in the nearest one above it.
void require_writable(fs::path folder);

class Descriptor {
public:
    Descriptor(const fs::path& path, int flags);
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

/// Makes other d4r commands wait for this folder.
class FolderLock {
public:
    explicit FolderLock(const fs::path& folder);

private:
    Descriptor folder_;
};

}  // namespace d4r::install
