#include "tools/install/settings_file.hpp"

namespace d4r::install {

SettingsFile::SettingsFile(const fs::path& root, const fs::path& folder, const Record& record)
    : place_(folder / names::settings) {
    if (is_present(root / place_)) {
        const auto placed = record.settings.find(folder);
        const bool is_ours = placed != record.settings.end() && placed->second.contains(fingerprint(root / place_));
        state_ = is_ours ? State::as_placed : State::players;
    } else if (fs::is_directory(root / folder) && folder.filename() != names::native_folder) {
        for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
            if (folded_name(entry) != names::settings) continue;
            place_ = folder / entry.path().filename();
            state_ = State::players;
        }
    }
}

ReadSettings read_settings(const fs::path& file, std::string_view executable) {
    const std::optional<std::string> text = runtime::settings::read_file(file);
    if (!text) return {{}, {"it cannot be read"}};
    runtime::Settings unused;
    ReadSettings read;
    read.values = runtime::settings::apply_file(unused, *text, file.parent_path(), executable, read.warnings);
    return read;
}

}  // namespace d4r::install
