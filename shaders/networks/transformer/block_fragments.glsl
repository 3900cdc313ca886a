// The steps of a block on matrices whose layout is known. A row lies in four neighbouring lanes, and a patch in eight.

const uint SLICES = CHANNELS / SLICE;
const uint STATE_BLOCKS = 2 * SLICES;

SumFragment state[FRAGMENT_WINDOWS * STATE_BLOCKS];  // the residual

uvec4 state_group(uint window, uint slice, uint y) {
    const uint first = window * STATE_BLOCKS + 2 * slice;
    return group_of(words_of(state[first]), words_of(state[first + 1]), y);
}

void write_state() {
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) FOR_FRAGMENTS(y, 2) {
        const ivec2 position = token_position(fragment_token(window, y));
        if (is_inside(position)) {
            const uint first = (position.y * block.width + position.x) * (CHANNELS / GROUP) + lane_group();
            FOR_FRAGMENTS(slice, SLICES) write_result(first + slice * SLICE_GROUPS, state_group(window, slice, y));
        }
    }
}

uvec4 factors[FRAGMENT_WINDOWS];

void add_factors_to_state() {
    FOR_FRAGMENTS(column, STATE_BLOCKS) {
        const uvec4 right = next_weights();
        FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
            const uint sum = window * STATE_BLOCKS + column;
            state[sum] = add_product(factors[window], right, state[sum]);
        }
    }
}

// From the inputs onto the state, a slice of hidden channels at a time.
void add_mlp() {
    uvec4 biases = next_biases();
    [[dont_unroll]] for (uint done = 0; done < rolled(MLP_GROWTH * CHANNELS); done += SLICE) {
        start_hidden(biases);
        add_inputs_to_hidden();
        biases = next_biases();
        FOR_FRAGMENTS(part, 2) {
            FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) factors[window] = activated(words_of(hidden[2 * window + part]));
            add_factors_to_state();
        }
    }
}

// A merge or an expand has a row for each patch, which fills half a matrix. Of the two lanes that hold the columns of a
// patch in both windows, each takes the whole patch in one.
const uint NEXT_BLOCKS = 2 * NEXT_CHANNELS / SLICE;
const uint OTHER_COLUMN = SLICE_GROUPS;

uint lane_column() { return fragment_lane() / OTHER_COLUMN % 2; }
ivec2 patch_position() { return token_position(fragment_token(lane_column(), 0)); }

// Turns a lane's column of two windows into both columns of its window, and back.
void exchange(inout uvec4 even, inout uvec4 odd) {
    const bool is_odd = lane_column() == 1;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const uint got = neighbours(is_odd ? even[i] : odd[i], OTHER_COLUMN);
        even[i] = is_odd ? got : even[i];
        odd[i] = is_odd ? odd[i] : got;
    }
}

void start_state_from_inputs() {
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) FOR_FRAGMENTS(column, STATE_BLOCKS) {
        state[window * STATE_BLOCKS + column] = as_sum(inputs[window * INPUT_BLOCKS + column]);
    }
}

uvec4 parents[NEXT_BLOCKS];

void read_parents() {
    const uint first = patch_index(min(patch_position(), level_size() - 1)) * (NEXT_CHANNELS / GROUP) + lane_group();
    FOR_FRAGMENTS(slice, NEXT_CHANNELS / SLICE) {
        const uvec4 group = read_source(first + slice * SLICE_GROUPS);
        [[unroll]] for (uint part = 0; part < 2; ++part) parents[2 * slice + part] = block_of(group, group, part);
    }
}

void expand_onto_inputs(uint slice, uint y) {
    SumFragment sums[4];  // [column of the patch][part]
    FOR_FRAGMENTS(x, 2) {
        const uvec4 biases = next_biases();
        [[unroll]] for (uint part = 0; part < 2; ++part) sums[2 * x + part] = bias_block(biases, part);
    }
    FOR_FRAGMENTS(step, NEXT_BLOCKS) FOR_FRAGMENTS(i, 4) sums[i] = add_product(parents[step], next_weights(), sums[i]);
    uvec4 groups[2] = {group_of(words_of(sums[0]), words_of(sums[1]), 0), group_of(words_of(sums[2]), words_of(sums[3]), 0)};
    exchange(groups[0], groups[1]);
    [[unroll]] for (uint window = 0; window < FRAGMENT_WINDOWS; ++window) [[unroll]] for (uint i = 0; i < 4; ++i) {
        const uint at = window * INPUT_BLOCKS + 2 * slice + i / 2;
        const uint word = i % 2 * 2 + y;
        inputs[at][word] = pack_pair(unpack_pair(inputs[at][word]) + unpack_pair(groups[window][i]));
    }
}

void merge_state() {
    SumFragment sums[NEXT_BLOCKS];
    FOR_FRAGMENTS(slice, NEXT_CHANNELS / SLICE) {
        const uvec4 biases = weights[block.fragments.patch_biases + slice * SLICE_GROUPS + lane_group()];
        [[unroll]] for (uint part = 0; part < 2; ++part) sums[2 * slice + part] = bias_block(biases, part);
    }
    FOR_FRAGMENTS(slice, SLICES) FOR_FRAGMENTS(y, 2) {
        uvec4 groups[2] = {state_group(0, slice, y), state_group(1, slice, y)};
        exchange(groups[0], groups[1]);
        FOR_FRAGMENTS(x, 2) FOR_FRAGMENTS(part, 2) FOR_FRAGMENTS(column, NEXT_BLOCKS) {
            sums[column] = add_product(block_of(groups[x], uvec4(0), part), next_weights(), sums[column]);
        }
    }
    const ivec2 position = patch_position();
    if (is_inside(position)) {
        const uint first = block.merged + patch_index(position) * (NEXT_CHANNELS / GROUP) + lane_group();
        FOR_FRAGMENTS(slice, NEXT_CHANNELS / SLICE) {
            levels[first + slice * SLICE_GROUPS] = group_of(words_of(sums[2 * slice]), words_of(sums[2 * slice + 1]), 0);
        }
    }
}

float row_sum(float own) {
    own += uintBitsToFloat(neighbours(floatBitsToUint(own), 1));
    return own + uintBitsToFloat(neighbours(floatBitsToUint(own), 2));
}

uvec4 rows_scaled(uvec4 words, float upper, float lower) {
    [[unroll]] for (uint i = 0; i < 4; ++i) words[i] = pack_pair(Pair(i % 2 == 0 ? upper : lower) * unpack_pair(words[i]));
    return words;
}

// Makes the inputs from the state, and then adds to that the bias of the layer that will end on it.
void normalise_state() {
    uvec4 biases[SLICES];
    FOR_FRAGMENTS(slice, SLICES) biases[slice] = next_biases();
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
        vec2 scales = vec2(0);
        [[unroll]] for (uint y = 0; y < 2; ++y) {
            FOR_FRAGMENTS(slice, SLICES) scales[y] += group_squares(state_group(window, slice, y));
            scales[y] = norm_scale(row_sum(scales[y]));
        }
        FOR_FRAGMENTS(column, STATE_BLOCKS) {
            const uvec4 words = words_of(state[window * STATE_BLOCKS + column]);
            inputs[window * INPUT_BLOCKS + column] = rows_scaled(words, scales.x, scales.y);
            const uvec4 bias = biases[column / 2];
            state[window * STATE_BLOCKS + column] = as_sum(group_sum(words, block_of(bias, bias, column % 2)));
        }
    }
}

// The softmax of each row of scores in base 2. Pairs that cross lanes hold the upper and the lower row.
uvec4 shares_of(uvec4 scores) {
    Pair pairs[4];
    [[unroll]] for (uint i = 0; i < 4; ++i) pairs[i] = unpack_pair(scores[i]);
    const Pair upper = max(pairs[0], pairs[2]);
    const Pair lower = max(pairs[1], pairs[3]);
    Pair most = max(Pair(upper.x, lower.x), Pair(upper.y, lower.y));
    [[unroll]] for (uint bit = 1; bit <= 2; ++bit) most = max(most, unpack_pair(neighbours(pack_pair(most), bit)));
    [[unroll]] for (uint i = 0; i < 4; ++i) pairs[i] = exp2(pairs[i] - most[i % 2]);
    const Pair uppers = pairs[0] + pairs[2];
    const Pair lowers = pairs[1] + pairs[3];
    Pair total = Pair(uppers.x, lowers.x) + Pair(uppers.y, lowers.y);
    [[unroll]] for (uint bit = 1; bit <= 2; ++bit) total += unpack_pair(neighbours(pack_pair(total), bit));
    [[unroll]] for (uint i = 0; i < 4; ++i) scores[i] = pack_pair(pairs[i]);
    return rows_scaled(scores, 1 / float(total.x), 1 / float(total.y));
}

void add_head(uint head) {
    const SumFragment nothing = as_sum(uvec4(0));
    const uvec4 positions = weights[block.fragments.positions + head * FRAGMENT_LANES + fragment_lane()];
    start_hidden(uvec4(0));
    add_inputs_to_hidden();
    uvec4 shares[FRAGMENT_WINDOWS];
    FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
        SumFragment scores = as_sum(positions);
        FOR_FRAGMENTS(part, 2) {
            const uvec4 queries = words_of(hidden[2 * window + part]);
            scores = add_product(queries, transposed(queries), scores);
        }
        shares[window] = shares_of(words_of(scores));
    }
    start_hidden(uvec4(0));
    // The values' transpose, which is what becomes a right operand.
    FOR_FRAGMENTS(step, STATE_BLOCKS) FOR_FRAGMENTS(part, 2) {
        const uvec4 left = transposed(next_weights());
        FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
            const uvec4 right = transposed(inputs[window * INPUT_BLOCKS + step]);
            hidden[2 * window + part] = add_product(left, right, hidden[2 * window + part]);
        }
    }
    FOR_FRAGMENTS(part, 2) {
        FOR_FRAGMENTS(window, FRAGMENT_WINDOWS) {
            factors[window] = words_of(add_product(shares[window], transposed(words_of(hidden[2 * window + part])), nothing));
        }
        add_factors_to_state();
    }
}

void run_on_fragments() {
    read_inputs(EXPANDS);
    if (EXPANDS) read_parents();
    const uint warmed = warm(block.fragments);
    start_queue();
    if (EXPANDS) {
        FOR_FRAGMENTS(slice, SLICES) FOR_FRAGMENTS(y, 2) expand_onto_inputs(slice, y);
    }
    start_state_from_inputs();
    keep_warming(warmed);
    normalise_state();
    [[dont_unroll]] for (uint head = 0; head < rolled(HEADS); ++head) add_head(head);
    normalise_state();
    add_mlp();
    write_state();
    if (MERGES) merge_state();
}
