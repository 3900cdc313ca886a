// Layers on matrices whose layout is known, so that tokens go from tensor to tensor without shared memory.
//
// A matrix is 16 channels of a window. Of each slice of 32 channels, a lane holds one group for two tokens, which are a
// column of a patch. That shuffles the channels over the matrices' columns, and the weights are shuffled to match.
// The kernel defines QUEUE_LENGTH, the weight matrices that are loaded ahead.

#include "networks/transformer/fragments.glsl"

const uint FRAGMENT_LANES = 32;
const uint INPUT_BLOCKS = 2 * CHANNELS / SLICE;

uvec4 inputs[FRAGMENT_WINDOWS * INPUT_BLOCKS];
SumFragment hidden[FRAGMENT_WINDOWS * 2];  // one slice
uvec4 queue[QUEUE_LENGTH];
uint queue_end;
uint bias_place;

uint lane_group() { return fragment_lane() % SLICE_GROUPS; }

// In the workgroup. `y` is 0 or 1.
uint fragment_token(uint window, uint y) {
    const uint row = fragment_lane() / SLICE_GROUPS;
    return (fragment_subgroup() * FRAGMENT_WINDOWS + window) * WINDOW_TOKENS + (row & 1) + 2 * y + (row >> 1) * PATCH_TOKENS;
}

// Between the groups of a lane's two rows and the two matrices of their slice.
uvec4 block_of(uvec4 upper, uvec4 lower, uint part) {
    return part == 0 ? uvec4(upper.x, lower.x, upper.y, lower.y) : uvec4(upper.z, lower.z, upper.w, lower.w);
}
uvec4 group_of(uvec4 first, uvec4 second, uint y) { return y == 0 ? uvec4(first.xz, second.xz) : uvec4(first.yw, second.yw); }

// A left operand or a sum as a right operand, or the reverse.
uvec4 transposed(uvec4 words) { return words.xzyw; }

void start_queue() {
    queue_end = block.fragments.matrices + fragment_lane();
    [[unroll]] for (uint i = 0; i < QUEUE_LENGTH; ++i) queue[i] = weights[queue_end + i * FRAGMENT_LANES];
    queue_end += QUEUE_LENGTH * FRAGMENT_LANES;
    bias_place = block.fragments.biases + lane_group();
}

// The queue moves by renaming registers, because its length divides what a rolled loop takes in one turn.
uvec4 next_weights() {
    const uvec4 words = queue[0];
    [[unroll]] for (uint i = 1; i < QUEUE_LENGTH; ++i) queue[i - 1] = queue[i];
    queue[QUEUE_LENGTH - 1] = weights[queue_end];
    queue_end += FRAGMENT_LANES;
    return words;
}

// Of one slice.
uvec4 next_biases() {
    bias_place += SLICE_GROUPS;
    return weights[bias_place - SLICE_GROUPS];
}

SumFragment bias_block(uvec4 biases, uint part) { return as_sum(block_of(biases, biases, part)); }

void read_inputs(bool of_result) {
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
        const uint upper = mirrored_index(fragment_token(window, 0)) * (CHANNELS / GROUP) + lane_group();
        const uint lower = mirrored_index(fragment_token(window, 1)) * (CHANNELS / GROUP) + lane_group();
        FOR_FRAGMENTS(slice, CHANNELS / SLICE) {
            const uvec2 at = uvec2(upper, lower) + slice * SLICE_GROUPS;
            uvec4 groups[2];
            [[unroll]] for (uint y = 0; y < 2; ++y) groups[y] = of_result ? read_result(at[y]) : read_source(at[y]);
            [[unroll]] for (uint part = 0; part < 2; ++part) {
                inputs[window * INPUT_BLOCKS + 2 * slice + part] = block_of(groups[0], groups[1], part);
            }
        }
    }
}

void start_hidden(uvec4 biases) {
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) FOR_FRAGMENTS(part, 2) hidden[2 * window + part] = bias_block(biases, part);
}

void add_inputs_to_hidden() {
    FOR_FRAGMENTS(step, INPUT_BLOCKS) FOR_FRAGMENTS(part, 2) {
        const uvec4 right = next_weights();
        FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
            hidden[2 * window + part] = add_product(inputs[window * INPUT_BLOCKS + step], right, hidden[2 * window + part]);
        }
    }
}

uvec4 activated(uvec4 words) {
    [[unroll]] for (uint i = 0; i < 4; ++i) words[i] = pack_pair(activate(unpack_pair(words[i])));
    return words;
}
