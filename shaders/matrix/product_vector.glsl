// The product on plain FMAs. A lane keeps the sums of a column of tokens; a step is one group at one column of taps.
// Weights: rows of all outputs, the bias first, then [step][input % 8][dy].

#ifdef BACKEND_FP32
#define Word float
const uint GROUP_WORDS = 8;
const uint GROUP_TERMS = 8;
Word unpack_word(uint bits) { return uintBitsToFloat(bits); }
Word input_term(uvec4 group, uint term) { return unpack_pair(group[term / 2])[term % 2]; }
#else
#define Word f16vec2
const uint GROUP_WORDS = PAIRED ? 8 : 4;
const uint GROUP_TERMS = PAIRED ? 4 : 8;
Word unpack_word(uint bits) { return unpack_pair(bits); }
Word input_term(uvec4 group, uint term) {
    return PAIRED ? unpack_pair(group[term % 4]) : Word(unpack_pair(group[term / 2])[term % 2]);
}
#endif

const uint MAX_ROWS = 8;
const uint MAX_WORDS = 32;

// Elements that a product does not use cost no registers.
Word sums[MAX_ROWS * MAX_WORDS];

Pair sum_pair(uint row, uint pair) {
#ifdef BACKEND_FP32
    return Pair(sums[row * MAX_WORDS + 2 * pair], sums[row * MAX_WORDS + 2 * pair + 1]);
#else
    if (PAIRED) {
        const Word a = sums[row * MAX_WORDS + 2 * pair];
        const Word b = sums[row * MAX_WORDS + 2 * pair + 1];
        return Pair(a.x, b.x) + Pair(a.y, b.y);
    }
    return sums[row * MAX_WORDS + pair];
#endif
}

// Built from the subgroup's number so that the compiler can prove it uniform. gl_SubgroupSize may overstate the size.
uint subgroup_start() { return gl_SubgroupID * (THREADS / gl_NumSubgroups); }
uint team_index() { return subgroup_start() / LANES; }
uint team_lane() { return (subgroup_start() + gl_SubgroupInvocationID) % LANES; }

uint token_lanes(Product p) { return p.split.token_teams * LANES / p.split.output_lanes; }
uint lane_rows(Product p) { return p.width * p.height / token_lanes(p); }
uint lane_groups(Product p) { return p.outputs / GROUP / (p.split.output_teams * p.split.output_lanes); }
uint weight_vectors(uint groups) { return groups * GROUP_WORDS / 4; }
uint chunk_steps(Product p) { return p.chunk / GROUP * p.taps; }

// Without taps the tile's shape does not matter, so it is read as rows that hold one token for each lane.
uint row_tokens(Product p) { return p.taps == 1 ? token_lanes(p) : p.width; }

uvec2 first_token(Product p, TeamPlace place) {
    const uint lane = (place.token * LANES + team_lane()) / p.split.output_lanes;
    return uvec2(lane % row_tokens(p), lane / row_tokens(p) * lane_rows(p));
}

uint first_group(Product p, TeamPlace place) {
    return (place.output_block * p.split.output_lanes + team_lane() % p.split.output_lanes) * lane_groups(p);
}

void begin_product(Product p) {
    const TeamPlace place = place_team(p, team_index());
    const uint first = p.weights + weight_vectors(p.first_output / GROUP + first_group(p, place));
    [[unroll]] for (uint vector = 0; vector < weight_vectors(lane_groups(p)); ++vector) {
        const uvec4 bias = weights[first + vector] * uint(place.input_block == 0);
        [[unroll]] for (uint row = 0; row < lane_rows(p); ++row) {
            [[unroll]] for (uint i = 0; i < 4; ++i) {
                sums[row * MAX_WORDS + 4 * vector + i] = unpack_word(bias[i]);
            }
        }
    }
}

bool staged(Product p) { return STAGED_WEIGHTS != 0 && p.weights_may_be_staged; }

uint staged_vectors(Product p) {
    return staged(p) ? chunk_steps(p) * GROUP_TERMS * p.taps * weight_vectors(p.outputs / GROUP) : 0;
}

uvec4 loaded_weights[16];

void load_weights(Product p, uint chunk) {
    const uint layer_row = weight_vectors(p.layer_outputs / GROUP);
    const uint row = weight_vectors(p.outputs / GROUP);
    const uint first = p.weights + (1 + chunk * (staged_vectors(p) / row)) * layer_row + weight_vectors(p.first_output / GROUP);
    [[unroll]] for (uint i = 0; i < rounds(staged_vectors(p)); ++i) {
        const uint item = has_item(i, staged_vectors(p)) ? nth_item(i) : 0;
        loaded_weights[i] = weights[first + item / row * layer_row + item % row];
    }
}

void stage_weights(Product p) {
    [[unroll]] for (uint i = 0; i < rounds(staged_vectors(p)); ++i) {
        if (has_item(i, staged_vectors(p))) {
            tile[STAGED_WEIGHTS + nth_item(i)] = loaded_weights[i];
        }
    }
}

void accumulate_chunk(Product p, uint chunk) {
    const TeamPlace place = place_team(p, team_index());
    const uint pitch = token_pitch(p.chunk);
    const uint row_pitch = (row_tokens(p) + p.taps - 1) * pitch;
    const uvec2 token = first_token(p, place);
    const uint source = p.source + token.y * row_pitch + token.x * pitch;
    const uint weight_row = weight_vectors((staged(p) ? p.outputs : p.layer_outputs) / GROUP);
    const uint step_vectors = GROUP_TERMS * p.taps * weight_row;
    const uint first_weight = weight_vectors(first_group(p, place)) + (staged(p) ? STAGED_WEIGHTS :
                              p.weights + weight_row + chunk * chunk_steps(p) * step_vectors +
                              weight_vectors(p.first_output / GROUP));
    const uint team_steps = chunk_steps(p) / input_teams(p);

    [[dont_unroll]] for (uint done = 0; done < rolled_count(team_steps); ++done) {
        const uint step = place.input_block * team_steps + done;
        uvec4 column[MAX_ROWS + 2];
        [[unroll]] for (uint y = 0; y < lane_rows(p) + p.taps - 1; ++y) {
            column[y] = tile[source + step % p.taps * pitch + step / p.taps + y * row_pitch];
        }
        [[unroll]] for (uint term = 0; term < GROUP_TERMS; ++term) {
            [[unroll]] for (uint dy = 0; dy < p.taps; ++dy) {
                [[unroll]] for (uint vector = 0; vector < weight_vectors(lane_groups(p)); ++vector) {
                    const uint at = first_weight + step * step_vectors + ((term * p.taps + dy) * weight_row + vector);
                    const uvec4 words = staged(p) ? tile[at] : weights[at];
                    [[unroll]] for (uint row = 0; row < lane_rows(p); ++row) {
                        const Word value = input_term(column[row + dy], term);
                        const uint sum = row * MAX_WORDS + 4 * vector;
                        sums[sum] = fma(value, unpack_word(words.x), sums[sum]);
                        sums[sum + 1] = fma(value, unpack_word(words.y), sums[sum + 1]);
                        sums[sum + 2] = fma(value, unpack_word(words.z), sums[sum + 2]);
                        sums[sum + 3] = fma(value, unpack_word(words.w), sums[sum + 3]);
                    }
                }
            }
        }
    }
}

void store_sums(Product p, bool add_stored, bool relu) {
    const TeamPlace place = place_team(p, team_index());
    const uint pitch = token_pitch(p.outputs);
    const uvec2 token = first_token(p, place);
    const uint first = (token.y * row_tokens(p) + token.x) * pitch + first_group(p, place);
    [[unroll]] for (uint row = 0; row < lane_rows(p); ++row) {
        [[unroll]] for (uint group = 0; group < lane_groups(p); ++group) {
            const uint at = first + row * row_tokens(p) * pitch + group;
            uvec4 bits = add_stored ? tile[at] : uvec4(0);
            [[unroll]] for (uint i = 0; i < 4; ++i) {
                Pair sum = sum_pair(row, 4 * group + i);
                if (add_stored) {
                    sum += unpack_pair(bits[i]);
                }
                bits[i] = pack_pair(relu ? max(sum, Pair(0)) : sum);
            }
            tile[at] = bits;
        }
    }
}
