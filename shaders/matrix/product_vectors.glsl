// A Product on plain FMAs: which tokens and outputs a lane takes, and where it finds them.
#include "matrix/vectors.glsl"

uvec4 weight_vector(Share s, uint first, uint offset) { return s.staged ? tile[first + offset] : weights[first + offset]; }
Pair term_input(Share s, Pair pair, uint term) { return PAIRED ? pair : Pair(pair[term % 2]); }

uint token_lanes(Product p) { return p.split.token_teams * LANES / p.split.output_lanes; }
uint chunk_steps(Product p) { return p.chunk / GROUP * p.taps; }

Share lane_share(Product p) {
    return Share(p.width * p.height / token_lanes(p), p.outputs / GROUP / (p.split.output_teams * p.split.output_lanes),
                 p.taps, 1, false, p.staged_weights != 0);
}

// Without taps the tile's shape does not matter, so it is read as rows that hold one token for each lane.
uint row_tokens(Product p) { return p.taps == 1 ? token_lanes(p) : p.width; }

uvec2 lane_token(Product p) {
    const uint lane = (place_team(p).token * LANES + team_lane()) / p.split.output_lanes;
    return uvec2(lane % row_tokens(p), lane / row_tokens(p) * lane_share(p).rows);
}

uint first_group(Product p) {
    return (place_team(p).output_block * p.split.output_lanes + team_lane() % p.split.output_lanes) * lane_share(p).groups;
}

void begin_product(Product p) {
    Share s = lane_share(p);
    s.staged = false;
    const uint first = p.weights + weight_vectors(p.first_output / GROUP + first_group(p));
    [[unroll]] for (uint block = 0; block < s.groups * GROUP_BLOCKS; ++block) {
        start_block(s, block, scaled(weight_block(s, first, block * BLOCK_VECTORS), uint(place_team(p).input_block == 0)));
    }
}

uint staged_vectors(Product p) {
    const Share s = lane_share(p);
    return s.staged ? chunk_steps(p) * GROUP_TERMS * phases(s) * weight_vectors(p.outputs / GROUP) : 0;
}

uvec4 loaded_weights[MAX_LOADED_WEIGHTS];

void load_weights(Product p, uint chunk) {
    const Share s = lane_share(p);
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
            tile[p.staged_weights + nth_item(i)] = loaded_weights[i];
        }
    }
}

void accumulate_chunk(Product p, uint chunk) {
    const Share s = lane_share(p);
    const uint pitch = token_pitch(p.chunk);
    const uint row_pitch = (row_tokens(p) + p.taps - 1) * pitch;
    const uvec2 token = lane_token(p);
    const uint source = p.source + token.y * row_pitch + token.x * pitch;
    const uint weight_row = weight_vectors((s.staged ? p.outputs : p.layer_outputs) / GROUP);
    const uint step_vectors = GROUP_TERMS * phases(s) * weight_row;
    const uint first_weight = weight_vectors(first_group(p)) + (s.staged ? p.staged_weights :
                              p.weights + weight_row + chunk * chunk_steps(p) * step_vectors +
                              weight_vectors(p.first_output / GROUP));
    const uint team_steps = chunk_steps(p) / p.split.input_teams;
    const uint first_step = place_team(p).input_block * team_steps;

    [[dont_unroll]] for (uint done = 0; done < rolled_count(team_steps); ++done) {
        const uint step = first_step + done;
        [[unroll]] for (uint y = 0; y < s.rows + p.taps - 1; ++y) {
            window[y] = tile[source + step % p.taps * pitch + step / p.taps + y * row_pitch];
        }
        const uint first = first_weight + step * step_vectors;
        add_step(s, 0, s.staged ? first : weight_run(first, weight_vectors(s.groups)), weight_row);
    }
}

void store_sums(Product p, bool add_stored, bool relu) {
    const Share s = lane_share(p);
    const uint pitch = token_pitch(p.outputs);
    const uvec2 token = lane_token(p);
    const uint first = p.result + (token.y * row_tokens(p) + token.x) * pitch + first_group(p);
    [[unroll]] for (uint row = 0; row < s.rows; ++row) {
        [[unroll]] for (uint group = 0; group < s.groups; ++group) {
            const uint at = first + row * row_tokens(p) * pitch + group;
            uvec4 bits = add_stored ? tile[at] : uvec4(0);
            [[unroll]] for (uint i = 0; i < 4; ++i) {
                Pair sum = result_pair(s, row, 4 * group + i);
                if (add_stored) {
                    sum += unpack_pair(bits[i]);
                }
                bits[i] = pack_pair(relu ? max(sum, Pair(0)) : sum);
            }
            tile[at] = bits;
        }
    }
}
