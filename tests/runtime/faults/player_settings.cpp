#include "tests/runtime/faults/player_settings.hpp"

#include <unistd.h>

#include <fstream>

namespace d4r::ngx {
namespace {

const std::filesystem::path settings_path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("d4r.ini");

// The library looks for the file once, when it is loaded.
[[maybe_unused]] const bool is_there = std::ofstream(settings_path).good();

}  // namespace

void SettingsFile::write(std::string_view text) const noexcept {
    std::ofstream(settings_path) << text;
}

TemporaryPath::TemporaryPath()
    : path(std::filesystem::temp_directory_path() / ("d4r-fault-test-" + std::to_string(getpid()))) {}

TemporaryPath::~TemporaryPath() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

}  // namespace d4r::ngx
