// The layers `fuse` and `head`: from the last block's tokens and the features to the controls, which replace the first
// channels of the features.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "transformer/constants.glsl"

const uint INPUTS = OUTER_CHANNELS + FEATURE_CHANNELS;

#include "transformer/tokens.glsl"

Pair activate(Pair x) { return max(x, Pair(0)); }

#ifdef BACKEND_COOPMAT
#include "transformer/layers_coopmat.glsl"

void predict() {
    start_weights();
    barrier();
    load_operands();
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
    barrier();
    apply_layer(0, INPUTS, FUSED_CHANNELS, true);
    activate_sums(FUSED_CHANNELS);
    barrier();
    store_sums(0, PITCH, FUSED_CHANNELS);
    barrier();
    apply_layer(0, FUSED_CHANNELS, CHANNELS, true);
    clear_residual();
    add_sums_to_residual();
}
#endif

void main() {
    load_tokens(whole(false, OUTER_CHANNELS), 0);
    load_tokens(whole(true, FEATURE_CHANNELS), OUTER_CHANNELS);
    predict();
    publish_residual();
    store_tokens(FEATURE_CHANNELS);
}
