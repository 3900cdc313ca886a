#include "engine/networks/unet/tiling.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

constexpr uint32_t max_loaded = 40;  ///< as in dispatch.glsl

struct Product {
    uint32_t taps = 1;
    uint32_t chunk = 0;
    uint32_t outputs = 0;
    uint32_t tokens = 0;
    Split split;
};

bool divides(uint32_t divisor, uint32_t value) {
    return divisor != 0 && value >= divisor && value % divisor == 0;
}

bool is_encoder(const Tiling& tiling) {
    return unet_layers[tiling.layer].role == UnetRole::down;
}

Product first_product(const Tiling& tiling) {
    const LayerShape& layer = unet_layers[tiling.layer].shape;
    return {layer.kernel, tiling.chunk, tiling.second ? layer.outputs : layer.outputs / tiling.slices,
            tiling.width * tiling.height, tiling.first};
}

Product second_product(const Tiling& tiling) {
    const LayerShape& layer = unet_layers[tiling.last_layer()].shape;
    const uint32_t tokens = first_product(tiling).tokens;
    return {1, layer.inputs, layer.outputs / tiling.slices, is_encoder(tiling) ? tokens / 4 : tokens, *tiling.second};
}

uint32_t source_tokens(const Tiling& tiling) {
    const uint32_t border = unet_layers[tiling.layer].shape.kernel - 1;
    return (tiling.width + border) * (tiling.height + border);
}

uint32_t words_per_pair(const Tiling& tiling, const TeamShape& shape) {
    return !shape.halves || tiling.paired ? 2 : 1;
}

uint32_t staged_groups(const Tiling& tiling, const TeamShape& shape) {
    if (!tiling.staged) {
        return 0;
    }
    const Product first = first_product(tiling);
    const uint32_t phases = tiling.winograd ? 4 : first.taps;
    const uint32_t weights = first.chunk * first.taps * phases * first.outputs;
    return weights * (shape.halves ? sizeof(uint16_t) : sizeof(float)) / group_bytes;
}

bool product_fits(const Product& product, const Tiling& tiling, const TeamShape& shape) {
    const Split& split = product.split;
    if (!divides(split.token_teams * split.output_teams, tiling.teams) || !divides(split.output_lanes, shape.lanes)) {
        return false;
    }
    const uint32_t input_teams = tiling.teams / (split.token_teams * split.output_teams);
    if (shape.has_matrices()) {
        const MatrixShape& matrix = shape.matrix;
        const uint32_t columns = product.outputs / (matrix.n * split.output_teams);
        const uint32_t slots = std::max(split.prefetch, 1U);
        return divides(matrix.m * split.token_teams, product.tokens) &&
               divides(matrix.n * split.output_teams, product.outputs) && divides(matrix.k, product.chunk) &&
               divides(input_teams * slots, product.chunk / matrix.k * product.taps) &&
               product.tokens <= glsl::MAX_ROWS * matrix.m * split.token_teams && columns <= glsl::MAX_COLUMNS &&
               slots * product.taps * columns <= glsl::MAX_PREFETCHED &&
               (product.taps == 1 || tiling.width == matrix.m);
    }
    const uint32_t token_lanes = split.token_teams * shape.lanes / split.output_lanes;
    const uint32_t rows_together = tiling.winograd ? 2 : 1;
    const uint32_t output_blocks = split.output_teams * split.output_lanes;
    return divides(token_lanes, product.tokens) && divides(group_channels * output_blocks, product.outputs) &&
           divides(input_teams, product.chunk / group_channels * product.taps) &&
           product.tokens <= glsl::MAX_ROWS * token_lanes &&
           product.outputs / output_blocks / 2 * words_per_pair(tiling, shape) <= glsl::MAX_WORDS &&
           (product.taps == 1 ||
            (divides(tiling.width, token_lanes) && divides(rows_together * token_lanes, product.tokens)));
}

uint32_t tile_groups(const Tiling& tiling, const TeamShape& shape) {
    const Product first = first_product(tiling);
    uint32_t first_result = first.tokens * token_pitch(first.outputs);
    uint32_t second_result = 0;
    if (tiling.second) {
        const Product second = second_product(tiling);
        second_result = second.tokens * token_pitch(second.outputs);
        if (is_encoder(tiling)) {
            first_result += second.tokens * token_pitch(first.outputs);
        }
    }
    const uint32_t source = source_tokens(tiling) * token_pitch(tiling.chunk) + staged_groups(tiling, shape);
    return std::max({source, first_result, second_result});
}

}  // namespace

TeamShape::TeamShape(const Capabilities& caps, const vk::Properties& gpu)
    : Capabilities(caps),
      lanes(team_lanes(caps, gpu.subgroup.subgroupSize)),
      max_threads(std::min(gpu.core.limits.maxComputeWorkGroupInvocations, gpu.core.limits.maxComputeWorkGroupSize[0])),
      max_shared_bytes(std::min(gpu.core.limits.maxComputeSharedMemorySize, 32768U)) {
    if (subgroup_size == lanes) {
        max_threads = static_cast<uint32_t>(
            std::min<uint64_t>(max_threads, uint64_t{lanes} * gpu.subgroup_sizes.maxComputeWorkgroupSubgroups));
    }
}

uint32_t shared_bytes(const Tiling& tiling, const TeamShape& shape) {
    const uint32_t float_sums = shape.matrix.float_sums ? tiling.teams * shape.matrix.m * shape.matrix.n : 0;
    return tile_groups(tiling, shape) * group_bytes + float_sums * sizeof(float);
}

uint32_t thread_loads(const Tiling& tiling, const TeamShape& shape) {
    if (tiling.by_token) return 1 + 4;
    constexpr uint32_t quad_loads = 4 + 9;
    const uint32_t items = source_tokens(tiling) * tiling.chunk / group_channels;
    const uint32_t threads = tiling.teams * shape.lanes;
    return unet_layers[tiling.layer].role == UnetRole::up ? quad_loads * vk::divide_up(items / 4, threads)
                                                          : vk::divide_up(items, threads);
}

bool fits(const Tiling& tiling, const TeamShape& shape) {
    const UnetLayer& layer = unet_layers[tiling.layer];
    const uint32_t threads = tiling.teams * shape.lanes;
    const bool pools_twice = tiling.second && is_encoder(tiling);
    // Pooling and upsampling work on blocks of 2x2 tokens.
    const uint32_t block = (layer.role == UnetRole::plain ? 1 : 2) * (pools_twice ? 2 : 1);
    const bool is_vector = !shape.has_matrices();
    return (!tiling.by_token || layer.role == UnetRole::up) &&
           (!tiling.winograd || (is_vector && layer.shape.kernel == 3)) &&
           (!tiling.paired || (is_vector && shape.halves)) && threads <= shape.max_threads &&
           divides(block, tiling.width) && divides(block, tiling.height) && divides(tiling.chunk, layer.shape.inputs) &&
           divides(group_channels, tiling.chunk) &&
           divides(tiling.slices, unet_layers[tiling.last_layer()].shape.outputs) &&
           !(pools_twice && tiling.slices > 1) && shared_bytes(tiling, shape) <= shape.max_shared_bytes &&
           thread_loads(tiling, shape) <= max_loaded &&
           staged_groups(tiling, shape) <= glsl::MAX_LOADED_WEIGHTS * threads &&
           product_fits(first_product(tiling), tiling, shape) &&
           (!tiling.second || product_fits(second_product(tiling), tiling, shape));
}

std::vector<uint32_t> shader_constants(const Tiling& tiling, const TeamShape& shape) {
    const UnetLayer& layer = unet_layers[tiling.layer];
    std::vector<uint32_t> constants{tiling.teams * shape.lanes,
                                    shape.lanes,
                                    shape.matrix.k,
                                    tile_groups(tiling, shape),
                                    tiling.width,
                                    tiling.height,
                                    layer.shape.kernel,
                                    layer.role == UnetRole::up ? VK_TRUE : VK_FALSE,
                                    layer.shape.inputs,
                                    tiling.chunk,
                                    layer.shape.outputs,
                                    tiling.second ? unet_layers[tiling.last_layer()].shape.outputs : 0,
                                    tiling.slices};
    for (const Split& split : {tiling.first, tiling.second.value_or(Split{})}) {
        constants.insert(constants.end(), {split.token_teams, split.output_teams, split.output_lanes, split.prefetch});
    }
    constants.push_back(tiling.paired);
    constants.push_back(tiling.staged ? source_tokens(tiling) * token_pitch(tiling.chunk) : 0);
    constants.insert(constants.end(), {tiling.load_ahead, tiling.rolled, tiling.winograd});
    constants.push_back(is_stored_as_bytes(tiling.layer) || is_stored_as_bytes(tiling.last_layer()));
    constants.insert(constants.end(), {shape.matrix.m, shape.matrix.n, tiling.by_token});
    return constants;
}

}  // namespace d4r::engine
