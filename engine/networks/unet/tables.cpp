// The trunk's dispatches for each family of GPUs and form of product. Rows are as tools/tune prints them.
#include "engine/networks/unet/tiling.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

// layer, width, height, teams, chunk, slices, then for each layer {token teams, output teams, output lanes, prefetch},
// then staged, load ahead, rolled, Winograd, paired
constexpr auto nvidia_floats_table = std::to_array<Tiling>({
    {0, 32, 6, 4, 8, 1, {2, 2, 2, 1}, {}, true},
    {1, 8, 6, 2, 32, 1, {1, 2, 4, 1}},
    {2, 16, 8, 4, 8, 2, {2, 2, 4, 1}, {}, true},
    {3, 8, 12, 4, 16, 4, {1, 2, 2, 1}, {}, true},
    {4, 32, 12, 12, 16, 16, {3, 2, 1, 1}, {}, true},
    {5, 16, 4, 8, 128, 16, {1, 2, 1, 1}},
    {6, 8, 8, 8, 128, 16, {2, 1, 2, 1}},
    {7, 16, 2, 4, 64, 4, {1, 1, 8, 1}},
    {8, 16, 4, 16, 128, 4, {1, 4, 1, 1}},
    {9, 8, 8, 4, 64, 4, {2, 1, 4, 1}},
    {10, 32, 6, 4, 32, 8, {1, 2, 1, 1}},
    {11, 16, 4, 4, 64, 1, {1, 4, 4, 1}, Split{2, 2, 4, 1}},
    {13, 16, 4, 4, 64, 1, {1, 4, 1, 1}, Split{1, 4, 1, 1}},
});

constexpr auto nvidia_halves_table = std::to_array<Tiling>({
    {0, 32, 8, 4, 8, 1, {4, 1, 2, 1}, {}, true, true, true, true, true},
    {1, 32, 2, 4, 32, 1, {1, 4, 2, 1}, {}, false, false, true, false, true},
    {2, 16, 8, 4, 8, 2, {2, 2, 2, 1}, {}, true, true, true, true, true},
    {3, 8, 4, 12, 32, 2, {1, 2, 4, 1}, {}, false, false, true, false, true},
    {4, 16, 12, 6, 16, 16, {3, 1, 2, 1}, {}, true, false, true, true, true},
    {5, 8, 6, 4, 64, 32, {1, 1, 2, 1}, {}, true, true, true, false, true},
    {6, 16, 2, 4, 128, 16, {1, 1, 2, 1}, {}, true, true, true, false, true},
    {7, 4, 6, 16, 256, 1, {1, 8, 4, 1}, Split{1, 4, 4, 1}, false, false, true, false, false},
    {9, 4, 4, 4, 128, 1, {1, 2, 8, 1}, Split{1, 2, 8, 1}, false, false, true, false, false},
    {11, 8, 8, 8, 32, 1, {1, 8, 1, 1}, Split{1, 8, 1, 1}, true, false, true, false, true},
    {13, 8, 8, 4, 64, 1, {1, 4, 2, 1}, Split{1, 2, 2, 1}, false, false, true, false, true},
});

constexpr auto nvidia_matrix_table = std::to_array<Tiling>({
    {0, 16, 8, 4, 16, 1, {4, 1, 1, 3}, Split{1, 4, 1, 2}, false, false, true},
    {2, 16, 8, 4, 32, 2, {1, 4, 1, 2}},
    {3, 16, 6, 16, 64, 1, {2, 8, 1, 2}, {}, false, true},
    {4, 16, 10, 12, 64, 8, {2, 2, 1, 2}, {}, false, true},
    {5, 8, 2, 8, 256, 8, {1, 4, 1, 8}},
    {6, 4, 4, 8, 512, 4, {1, 2, 1, 2}, {}, false, false, true},
    {7, 16, 2, 16, 256, 1, {1, 16, 1, 8}, Split{1, 8, 1, 4}},
    {9, 8, 4, 8, 128, 1, {1, 8, 1, 4}, Split{2, 4, 1, 2}},
    {11, 8, 8, 8, 128, 1, {1, 8, 1, 8}, Split{2, 4, 1, 8}},
    {13, 32, 2, 4, 64, 1, {2, 2, 1, 1}, Split{2, 2, 1, 2}},
});

// Chosen from RADV's register counts and instructions: weights are uniform, so they come through scalar loads.
constexpr auto general_vector_table = std::to_array<Tiling>({
    {0, 16, 16, 4, 16, 1, {2, 2, 1, 1}, Split{1, 4, 1, 1}, false, false, false, true},
    {2, 16, 8, 4, 32, 2, {1, 4, 1, 1}, {}, false, false, false, true},
    {3, 16, 8, 4, 32, 2, {1, 4, 1, 1}, {}, false, false, false, true},
    {4, 16, 8, 4, 32, 8, {1, 2, 1, 1}, {}, false, false, false, true},
    {5, 16, 4, 4, 64, 8, {1, 4, 1, 1}},
    {6, 16, 4, 8, 128, 8, {1, 2, 1, 1}},
    {7, 16, 4, 4, 64, 4, {1, 4, 1, 1}},
    {8, 16, 4, 4, 64, 4, {1, 2, 1, 1}},
    {9, 16, 4, 8, 128, 1, {1, 8, 1, 1}, Split{1, 8, 1, 1}},
    {11, 16, 4, 8, 128, 1, {1, 8, 1, 1}, Split{1, 4, 1, 1}},
    {13, 16, 8, 4, 32, 1, {1, 4, 1, 1}, Split{2, 2, 1, 1}},
});

// Steps are unrolled: RADV carries a matrix around a loop by moving its halves one at a time.
constexpr auto general_matrix_table = std::to_array<Tiling>({
    {0, 16, 8, 4, 16, 1, {2, 2, 1, 0}, Split{2, 2, 1, 0}},
    {2, 16, 8, 8, 64, 2, {2, 4, 1, 0}},
    {3, 16, 8, 8, 64, 2, {2, 4, 1, 0}},
    {4, 16, 4, 8, 64, 4, {1, 4, 1, 0}},
    {5, 16, 2, 4, 256, 8, {1, 4, 1, 0}},
    {6, 16, 2, 4, 256, 8, {1, 2, 1, 0}},
    {7, 16, 2, 8, 256, 1, {1, 8, 1, 0}, Split{1, 8, 1, 0}},
    {9, 16, 4, 8, 128, 1, {1, 8, 1, 0}, Split{1, 8, 1, 0}},
    {11, 16, 4, 8, 128, 1, {1, 8, 1, 0}, Split{2, 4, 1, 0}},
    {13, 16, 4, 4, 64, 1, {1, 4, 1, 0}, Split{2, 2, 1, 0}},
});

// Lavapipe's compile time grows with the square of a team's work, so here teams are many and small.
constexpr auto software_vector_table = std::to_array<Tiling>({
    {0, 16, 16, 16, 16, 1, {8, 2, 1, 1}, Split{2, 8, 1, 1}},
    {2, 8, 4, 8, 32, 1, {1, 8, 1, 1}},
    {3, 8, 4, 8, 32, 1, {1, 8, 1, 1}},
    {4, 8, 4, 8, 32, 2, {1, 8, 1, 1}},
    {5, 8, 4, 8, 64, 4, {1, 8, 1, 1}},
    {6, 8, 4, 8, 64, 2, {1, 8, 1, 1}},
    {7, 8, 4, 16, 256, 1, {1, 16, 1, 1}, Split{1, 16, 1, 1}},
    {9, 8, 4, 8, 128, 1, {1, 8, 1, 1}, Split{1, 8, 1, 1}},
    {11, 8, 4, 8, 128, 1, {1, 8, 1, 1}, Split{1, 8, 1, 1}},
    {13, 8, 4, 4, 64, 1, {1, 4, 1, 1}, Split{1, 4, 1, 1}},
});

// Also for any other device with 8x8x8 matrices.
constexpr auto software_matrix_table = std::to_array<Tiling>({
    {0, 8, 8, 16, 16, 1, {4, 4, 1, 1}, Split{2, 8, 1, 1}},
    {2, 8, 4, 16, 64, 2, {2, 8, 1, 1}},
    {3, 8, 2, 16, 64, 4, {2, 4, 1, 1}},
    {4, 8, 2, 16, 64, 4, {1, 8, 1, 1}},
    {5, 4, 2, 16, 128, 4, {1, 16, 1, 2}},
    {6, 4, 2, 16, 128, 4, {1, 4, 1, 1}},
    {7, 4, 2, 16, 256, 1, {1, 16, 1, 1}, Split{1, 16, 1, 1}},
    {9, 4, 2, 16, 128, 1, {1, 16, 1, 1}, Split{1, 16, 1, 1}},
    {11, 4, 4, 16, 128, 1, {1, 16, 1, 1}, Split{2, 8, 1, 1}},
    {13, 8, 4, 16, 64, 1, {2, 8, 1, 1}, Split{4, 4, 1, 0}},
});

constexpr Tiling by_token(Tiling tiling) {
    tiling.by_token = true;
    return tiling;
}

// Chosen from ANV's code: a thread has 128 registers of 8 lanes, or from Xe2 of 16.
constexpr auto intel_vector_table = std::to_array<Tiling>({
    {0, 16, 16, 16, 16, 1, {4, 4, 1, 1}, Split{2, 8, 1, 1}},
    {2, 16, 8, 8, 32, 2, {2, 4, 1, 1}},
    {3, 16, 8, 8, 32, 2, {2, 4, 1, 1}},
    {4, 16, 8, 8, 32, 8, {2, 4, 1, 1}},
    {5, 16, 4, 8, 64, 8, {1, 8, 1, 1}},
    {6, 16, 4, 8, 128, 8, {1, 4, 1, 1}},
    by_token({7, 16, 4, 8, 64, 4, {1, 8, 1, 1}}),
    {8, 16, 4, 8, 64, 2, {1, 8, 1, 1}},
    by_token({9, 16, 4, 16, 128, 1, {1, 16, 1, 1}, Split{1, 16, 1, 1}}),
    by_token({11, 16, 4, 16, 128, 1, {1, 16, 1, 1}, Split{2, 8, 1, 1}}),
    by_token({13, 8, 8, 8, 64, 1, {1, 8, 1, 1}, Split{2, 4, 1, 1}}),
});

// For any device with 8x8x16 matrices.
constexpr auto arc_matrix_table = std::to_array<Tiling>({
    {0, 8, 8, 16, 16, 1, {4, 4, 1, 1}, Split{2, 8, 1, 1}},
    {2, 8, 4, 16, 32, 2, {2, 8, 1, 1}},
    {3, 8, 4, 16, 32, 2, {2, 8, 1, 1}},
    {4, 8, 4, 16, 32, 4, {2, 8, 1, 1}},
    {5, 8, 4, 16, 128, 4, {2, 8, 1, 1}},
    {6, 8, 2, 16, 128, 2, {1, 8, 1, 1}},
    by_token({7, 8, 2, 16, 256, 1, {1, 16, 1, 1}, Split{1, 8, 1, 1}}),
    by_token({9, 8, 4, 16, 128, 1, {2, 8, 1, 1}, Split{2, 8, 1, 1}}),
    by_token({11, 8, 4, 16, 128, 1, {2, 8, 1, 1}, Split{4, 4, 1, 1}}),
    by_token({13, 8, 8, 16, 64, 1, {4, 4, 1, 1}, Split{8, 2, 1, 1}}),
});

// For any device with 8x16x16 matrices.
constexpr auto xe2_matrix_table = std::to_array<Tiling>({
    {0, 8, 8, 16, 16, 1, {8, 2, 1, 1}, Split{2, 4, 1, 1}},
    {2, 8, 4, 16, 32, 1, {2, 8, 1, 1}},
    {3, 8, 4, 16, 32, 1, {2, 8, 1, 1}},
    {4, 8, 4, 16, 32, 2, {2, 8, 1, 1}},
    {5, 8, 4, 16, 128, 4, {2, 8, 1, 1}},
    {6, 8, 2, 16, 128, 2, {1, 8, 1, 1}},
    by_token({7, 8, 2, 16, 256, 1, {1, 16, 1, 1}, Split{1, 8, 1, 1}}),
    by_token({9, 8, 4, 16, 128, 1, {2, 8, 1, 1}, Split{2, 8, 1, 1}}),
    by_token({11, 8, 4, 16, 128, 1, {2, 8, 1, 1}, Split{4, 4, 1, 1}}),
    by_token({13, 8, 8, 16, 64, 1, {4, 4, 1, 1}, Split{8, 2, 1, 1}}),
});

std::span<const Tiling> own_table(const Capabilities& caps, GpuFamily family) {
    const bool on_matrices = caps.has_matrices();
    switch (family) {
    case GpuFamily::nvidia:
        if (on_matrices) return nvidia_matrix_table;
        return caps.halves ? std::span<const Tiling>(nvidia_halves_table) : nvidia_floats_table;
    case GpuFamily::intel: return on_matrices ? std::span<const Tiling>() : intel_vector_table;
    case GpuFamily::software:
        return on_matrices ? std::span<const Tiling>(software_matrix_table) : software_vector_table;
    default: return {};
    }
}

}  // namespace

std::span<const Tiling> unet_table(const TeamShape& shape, GpuFamily family) {
    const auto fits_all = [&](std::span<const Tiling> table) {
        return !table.empty() && std::ranges::all_of(table, [&](const Tiling& tiling) { return fits(tiling, shape); });
    };
    if (const std::span own = own_table(shape, family); fits_all(own)) return own;
    if (!shape.has_matrices()) return general_vector_table;
    if (shape.matrix == MatrixShape::cube(16)) return general_matrix_table;
    if (shape.matrix == MatrixShape::cube(8)) return software_matrix_table;
    return shape.matrix.n == 8 ? arc_matrix_table : xe2_matrix_table;
}

}  // namespace d4r::engine
