// The layers `fuse` and `head`: from the last block's tokens and the features to the controls, which replace the first
// channels of the features.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "networks/transformer/constants.glsl"

const uint INPUTS = OUTER_CHANNELS + FEATURE_CHANNELS;
const uint READ_CHANNELS = INPUTS;
const bool FROM_FEATURES = false;
const bool TO_FEATURES = true;

#include "networks/transformer/tokens.glsl"

Pair activate(Pair x) { return max(x, Pair(0)); }

#ifdef MATRICES
#include "networks/transformer/layers_coopmat.glsl"

void predict() {
    IN_TURN(slice, INPUTS / SLICE, show_slice(slice); load_operands(slice))
    start_weights();
    clear_residual();
    feed_forward(FUSED_CHANNELS);
}
#else
#include "networks/transformer/layers_vector.glsl"

void predict() {
    start_weights();
    start_layer(FUSED_CHANNELS, true);
    IN_TURN(part, INPUTS / CHANNELS, show_held(part * CHANNELS, CHANNELS); add_tile(CHANNELS, FUSED_CHANNELS))
    activate_sums(FUSED_CHANNELS);
    keep_sums(FUSED_CHANNELS);
    start_layer(CHANNELS, true);
    const uint half_fused = FUSED_CHANNELS / 2;
    IN_TURN(part, 2, show_kept(part * half_fused, half_fused); add_tile(half_fused, CHANNELS))
    clear_residual();
    add_sums_to_residual();
}
#endif

#ifdef FRAGMENTS
const uint QUEUE_LENGTH = 4;

#include "networks/transformer/layers_fragments.glsl"

const uint FUSED_BLOCKS = 2 * FUSED_CHANNELS / SLICE;

uvec4 fused[FRAGMENT_WINDOWS * FUSED_BLOCKS];

void fuse_inputs() {
    FOR_FRAGMENTS(slice, FUSED_CHANNELS / SLICE) {
        start_hidden(next_biases());
        add_inputs_to_hidden(INPUTS);
        FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) FOR_FRAGMENTS(part, 2) {
            fused[window * FUSED_BLOCKS + 2 * slice + part] = activated(words_of(hidden[2 * window + part]));
        }
    }
}

void write_controls(uint slice) {
    start_hidden(next_biases());
    FOR_FRAGMENTS(step, FUSED_BLOCKS) FOR_FRAGMENTS(part, 2) {
        const uvec4 right = next_weights();
        FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
            hidden[2 * window + part] = add_product(fused[window * FUSED_BLOCKS + step], right, hidden[2 * window + part]);
        }
    }
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) FOR_FRAGMENTS(y, 2) {
        const ivec2 position = token_position(fragment_token(window, y));
        const uint first = (position.y * block.width + position.x) * (FEATURE_CHANNELS / GROUP) + lane_group();
        const uvec4 group = group_of(words_of(hidden[2 * window]), words_of(hidden[2 * window + 1]), y);
        if (is_inside(position)) write_result(first + slice * SLICE_GROUPS, group);
    }
}

void run_on_fragments() {
    read_inputs(false, OUTER_CHANNELS, 0);
    read_inputs(true, FEATURE_CHANNELS, 2 * OUTER_CHANNELS / SLICE);
    start_queue();
    fuse_inputs();
    [[dont_unroll]] for (uint slice = 0; slice < rolled(CHANNELS / SLICE); ++slice) write_controls(slice);
}
#else
bool has_usual_layout() { return false; }
void run_on_fragments() {}
#endif

void main() {
    if (has_usual_layout()) {
        run_on_fragments();
        return;
    }
    read_tokens(false, OUTER_CHANNELS, 0);
    read_tokens(true, FEATURE_CHANNELS, OUTER_CHANNELS / SLICE);
    predict();
    write_residual(FEATURE_CHANNELS);
}
