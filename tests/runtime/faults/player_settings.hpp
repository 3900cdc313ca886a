// The player's settings, for the length of a test.
#pragma once

#include <filesystem>
#include <string>

namespace d4r::ngx {

/// The d4r.ini beside this program, which no other test program's library reads.
class SettingsFile {
public:
    SettingsFile() = default;
    ~SettingsFile() { write(""); }
    SettingsFile(const SettingsFile&) = delete;
    SettingsFile& operator=(const SettingsFile&) = delete;

    void write(std::string_view text) const noexcept;
};

/// A path that is not there yet, and is removed with all that is under it.
class TemporaryPath {
public:
    TemporaryPath();
    ~TemporaryPath();
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;

    const std::filesystem::path path;
};

}  // namespace d4r::ngx
