#include "tools/install/slot.hpp"

#include "runtime/status.hpp"
#include "tools/client/files.hpp"
#include "tools/install/folders.hpp"
#include "tools/install/names.hpp"

namespace d4r::install {
namespace {

/// Tells apart what has no fingerprint of its own: a link by where it leads, and a huge file by its size.
std::string fingerprint_of_link(const fs::path& path) {
    const std::string text =
        fs::is_symlink(path) ? fs::read_symlink(path).native() : std::to_string(fs::file_size(path));
    return fingerprint(Bytes(text.begin(), text.end()));
}

}  // namespace

Slot::Holder Slot::holder() const {
    if (!is_present(path_)) return Holder::nobody;
    const std::string found = fingerprint(path_);
    // The original may itself be a copy of our library, put there by hand.
    if (found == placed_.original && !keeps_original()) return Holder::game;
    return placed_.fingerprints.contains(found) ? Holder::us : Holder::game;
}

fs::path Slot::original() const {
    return path_.native() + std::string(names::original_suffix);
}

fs::path Slot::aside() const {
    if (holder() != Holder::game || !keeps_original()) return {};
    const std::string kept = fingerprint(original());
    if (!kept.empty() && kept == fingerprint(path_)) return {};
    return folders::data() / "d4r/replaced" /
           ((kept.empty() ? fingerprint_of_link(original()) : kept) + "-" + path_.filename().native());
}

void Slot::set_original_aside() const {
    if (const fs::path place = aside(); !place.empty()) {
        client::make_folder(place.parent_path());
        remove_file(staged_path(place));
        fs::copy(original(), staged_path(place), fs::copy_options::copy_symlinks);
        move_file(staged_path(place), place);
    }
    remove_file(original());
}

void Slot::fill(const Bytes& library) const {
    client::make_folder(path_.parent_path());
    if (holder() == Holder::game) {
        set_original_aside();
        stage(path_, library);  // first, so that a full disk leaves the game as it was
        move_file(path_, original());
        move_file(staged_path(path_), path_);
    } else {
        replace_file(path_, library);
    }
    const fs::path log = path_.parent_path() / names::log;
    if (!is_present(log)) replace_file(log, "");
}

void Slot::restore() const {
    remove_file(staged_path(path_));
    if (holder() == Holder::game) {
        set_original_aside();
    } else if (keeps_original()) {
        move_file(original(), path_);
    } else {
        remove_file(path_);
    }
}

void Slot::clear_folder(const fs::path& folder) {
    remove_file(folder / names::log);
    remove_file(folder / names::older_log);
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
        if (entry.path().filename().native().find(runtime::status::suffix) != std::string::npos) remove_file(entry);
    }
    if (folder.filename() == names::native_folder) remove_if_empty(folder);
}

}  // namespace d4r::install
