#include "tools/install/settings_file.hpp"

#include "runtime/settings/file.hpp"

namespace d4r::install {

SettingsFile::SettingsFile(const fs::path& root, const fs::path& folder, const Record& record)
    : root_(root), place_(folder / names::settings) {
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

std::vector<std::string> SettingsFile::warnings() const {
    const std::optional<std::string> text = runtime::settings::read_file(root_ / place_);
    if (!text) return {"it cannot be read"};
    runtime::Settings unused;
    runtime::settings::Warnings warnings;
    runtime::settings::apply_file(unused, *text, root_ / place_.parent_path(), "", warnings);
    return warnings;
}

}  // namespace d4r::install
