// One place in a game that holds a library of ours. Its state is read from the disk and not remembered, so that any
// command can carry on wherever another was killed.
#pragma once

#include "tools/install/record.hpp"

namespace d4r::install {

class Slot {
public:
    enum class Holder : uint8_t { nobody, us, game };

    Slot(const fs::path& root, const fs::path& place, PlacedFile placed)
        : path_(root / place), placed_(std::move(placed)) {}

    [[nodiscard]] Holder holder() const;
    [[nodiscard]] fs::path original() const;
    [[nodiscard]] bool keeps_original() const { return is_present(original()); }
    [[nodiscard]] bool lost_original() const { return placed_.original && !keeps_original(); }
    /// Where a kept original goes that another file has since taken the place of. An update and a swapper look alike,
    /// so it may be the only copy. Empty if there is no such original.
    [[nodiscard]] fs::path aside() const;

    /// Keeps whatever the game has there as the original, and starts the log.
    void fill(const Bytes& library) const;
    /// Puts the original back, unless the game has since put a file there itself.
    void restore() const;
    /// For a folder whose last library is gone.
    static void clear_folder(const fs::path& folder);

private:
    void set_original_aside() const;

    fs::path path_;
    PlacedFile placed_;
};

}  // namespace d4r::install
