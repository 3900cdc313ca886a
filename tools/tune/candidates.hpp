// Draws tilings that are worth the time to compile.
#pragma once

#include "engine/networks/unet/tiling.hpp"

#include <random>

namespace d4r::tune {

/// One or two layers that can be a dispatch.
struct Slot {
    uint32_t layer = 0;
    bool fused = false;

    auto operator<=>(const Slot&) const = default;
};

[[nodiscard]] inline Slot slot_of(const engine::Tiling& tiling) {
    return {tiling.layer, tiling.second.has_value()};
}

[[nodiscard]] std::vector<Slot> all_slots();

/// Any tiling of the slot, or one a few changes from `near`. Empty if many tries find none.
[[nodiscard]] std::optional<engine::Tiling> draw_tiling(Slot slot, const engine::TeamShape& shape,
                                                        const engine::Tiling* near, std::mt19937& random);

/// As a row of engine/networks/unet/tables.cpp.
[[nodiscard]] std::string table_row(const engine::Tiling& tiling);
[[nodiscard]] engine::Tiling parse_row(const std::string& row);

}  // namespace d4r::tune
