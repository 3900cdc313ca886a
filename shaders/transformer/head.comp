// The layers `fuse` and `head`: from the last block's tokens and the features to the controls, which replace the first
// channels of the features.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "transformer/constants.glsl"

const uint INPUTS = OUTER_CHANNELS + FEATURE_CHANNELS;
const uint READ_CHANNELS = INPUTS;

#include "transformer/tokens.glsl"

Pair activate(Pair x) { return max(x, Pair(0)); }

#ifdef BACKEND_COOPMAT
#include "transformer/layers_coopmat.glsl"

void predict() {
    IN_TURN(slice, INPUTS / SLICE, show_slice(slice); load_operands(slice))
    start_weights();
    clear_residual();
    if (may_copy_directly()) {
        feed_forward(FUSED_CHANNELS, true);
    } else {
        feed_forward(FUSED_CHANNELS, false);
    }
}
#else
#include "transformer/layers_vector.glsl"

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

void main() {
    read_tokens(false, OUTER_CHANNELS, 0);
    read_tokens(true, FEATURE_CHANNELS, OUTER_CHANNELS / SLICE);
    predict();
    write_residual(FEATURE_CHANNELS);
}
