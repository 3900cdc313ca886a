// The trunk's dispatches on each backend, as tools/tune prints them.
#include "engine/unet_tiling.hpp"

namespace d4r::engine {
namespace {

// layer, width, height, teams, chunk, slices, then for each layer {token teams, output teams, output lanes, prefetch}
constexpr auto vector_table = std::to_array<Tiling>({
    {0, 16, 16, 4, 16, 1, {2, 2, 1, 1}, Split{1, 4, 1, 1}},
    {2, 16, 8, 4, 64, 2, {1, 4, 1, 1}},
    {3, 16, 8, 8, 64, 4, {1, 2, 1, 1}},
    {4, 16, 8, 8, 64, 8, {1, 2, 1, 1}},
    {5, 16, 4, 8, 128, 16, {1, 2, 1, 1}},
    {6, 16, 4, 8, 128, 16, {1, 1, 1, 1}},
    {7, 16, 4, 8, 128, 4, {1, 4, 1, 1}},
    {8, 16, 4, 8, 128, 4, {1, 2, 1, 1}},
    {9, 16, 4, 8, 128, 1, {1, 8, 1, 1}, Split{1, 8, 1, 1}},
    {11, 16, 4, 8, 128, 1, {1, 8, 1, 1}, Split{1, 4, 1, 1}},
    {13, 16, 8, 4, 64, 1, {1, 4, 1, 1}, Split{1, 2, 1, 1}},
});

constexpr auto coopmat_table = std::to_array<Tiling>({
    {0, 16, 16, 4, 16, 1, {4, 1, 1, 1}, Split{2, 2, 1, 2}},
    {2, 16, 8, 4, 64, 2, {2, 2, 1, 2}},
    {3, 16, 4, 8, 128, 2, {1, 2, 1, 2}},
    {4, 16, 4, 8, 128, 4, {1, 2, 1, 2}},
    {5, 16, 2, 4, 256, 8, {1, 4, 1, 8}},
    {6, 16, 2, 4, 256, 8, {1, 2, 1, 8}},
    {7, 16, 2, 8, 256, 1, {1, 8, 1, 4}, Split{1, 8, 1, 4}},
    {9, 16, 4, 4, 128, 1, {1, 4, 1, 4}, Split{1, 4, 1, 4}},
    {11, 16, 4, 4, 128, 1, {1, 4, 1, 4}, Split{1, 4, 1, 4}},
    {13, 16, 8, 4, 64, 1, {2, 2, 1, 4}, Split{4, 1, 1, 4}},
});

// 8x8 matrices are lavapipe's. Its compile time grows with the square of a team's work, so teams are many and small.
constexpr auto small_coopmat_table = std::to_array<Tiling>({
    {0, 8, 8, 16, 16, 1, {4, 4, 1, 1}, Split{2, 8, 1, 1}},
    {2, 8, 4, 16, 64, 2, {2, 8, 1, 1}},
    {3, 8, 2, 16, 64, 4, {2, 4, 1, 1}},
    {4, 8, 2, 16, 64, 4, {1, 8, 1, 1}},
    {5, 4, 2, 16, 128, 4, {1, 16, 1, 2}},
    {6, 4, 2, 16, 128, 4, {1, 4, 1, 1}},
    {7, 4, 2, 16, 256, 1, {1, 16, 1, 1}, Split{1, 16, 1, 1}},
    {9, 4, 2, 16, 128, 1, {1, 16, 1, 1}, Split{1, 16, 1, 1}},
    {11, 4, 4, 16, 128, 1, {1, 16, 1, 1}, Split{2, 8, 1, 1}},
    {13, 8, 4, 16, 64, 1, {2, 8, 1, 1}, Split{4, 4, 1, 1}},
});

}  // namespace

std::span<const Tiling> unet_table(const Target& target) {
    if (target.backend == Backend::coopmat) {
        return target.matrix_size == 8 ? std::span<const Tiling>(small_coopmat_table) : coopmat_table;
    }
    return vector_table;
}

}  // namespace d4r::engine
