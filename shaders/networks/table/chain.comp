#version 450
// Up to three convolutions, plain or transposed, on one tile. Only the first has a border; docs/kernels.md has more.
#extension GL_GOOGLE_include_directive : require

#include "matrix/extensions.glsl"
#include "networks/table/constants.glsl"

layout(push_constant) uniform Push { ChainConstants frame; };

layout(binding = LAYER_BIND_UNIFORM_WEIGHTS) uniform UniformWeights { uvec4 uniform_weights[UNIFORM_GROUPS]; };
layout(binding = LAYER_BIND_WEIGHTS) restrict readonly buffer Weights { uvec4 weights[]; };
layout(binding = LAYER_BIND_VECTORS) restrict readonly buffer Vectors { vec4 vectors[]; };
layout(binding = LAYER_BIND_SOURCE) restrict readonly buffer Source { uvec4 source_tensor[]; };
layout(binding = LAYER_BIND_SKIPS) restrict readonly buffer Skip0 { uvec4 skip0[]; };
layout(binding = LAYER_BIND_SKIPS + 1) restrict readonly buffer Skip1 { uvec4 skip1[]; };
layout(binding = LAYER_BIND_SKIPS + 2) restrict readonly buffer Skip2 { uvec4 skip2[]; };
layout(binding = LAYER_BIND_RESULTS) restrict writeonly buffer Result0 { uvec4 result0[]; };
layout(binding = LAYER_BIND_RESULTS + 1) restrict writeonly buffer Result1 { uvec4 result1[]; };
layout(binding = LAYER_BIND_RESULTS + 2) restrict writeonly buffer Result2 { uvec4 result2[]; };

shared uvec4 tiles[SHARED_GROUPS];

const bool PAIRED = false;
const bool WINOGRAD = false;

#include "matrix/teams.glsl"
#include "matrix/vectors.glsl"

// A slice's weights lie together, so that RADV can read several rows of them with one load.
uvec4 weight_vector(Share s, uint first, uint offset) {
    const uint step_vectors = GROUP * weight_vectors(s.groups);
    const uint run = step_vectors & -step_vectors;
    const uint at = weight_run(first + offset / run * run, run) + offset % run;
    return UNIFORM_GROUPS > 1 ? uniform_weights[at] : weights[at];
}

Share lane_share(Step step) {
    return Share(step.rows, step.slice, 1, step.stride, has(step, STEP_ROTATED), false);
}

// Two inputs meet two outputs straight, then crossed, because NVIDIA halves the rate of a packed FMA that repeats one
// half of an operand. The swap is free on a Radeon as a swizzle, and cheap on NVIDIA only as a rotation.
Pair term_input(Share s, Pair pair, uint term) { return term % 2 == 0 ? pair : s.rotated ? flipped(pack_pair(pair)) : pair.yx; }

// Which phase a group of a site's outputs belongs to.
uvec2 phase_of(Step step, uint group) {
    const uint phase = step.spread == 1 ? 0 : group / step.outputs;
    return uvec2(phase % step.spread, phase / step.spread);
}

// For a lane's column of sites, the sums of one slice. Its weights are those of a 1x1 convolution of a site's window,
// [input group][kx][ky], and begin with padding that makes the bias as long as a step.
void multiply(Step step, Tile source, uvec2 site, uint slice) {
    const Share s = lane_share(step);
    const uint row_vectors = weight_vectors(s.groups);
    const uint turns = step.inputs * step.taps;
    const uint first_weight = step.weights + slice * (1 + turns * step.taps) * GROUP * row_vectors;
    [[unroll]] for (uint group = 0; group < s.groups; ++group) {
        start_block(s, group, weight_block(s, first_weight, (GROUP - 1) * row_vectors + group * BLOCK_VECTORS));
        const uint conditions = step.conditions + 2 * ((slice * s.groups + group) % step.outputs);
        [[unroll]] for (uint i = 0; i < (has(step, STEP_CONDITIONED) ? 4 * s.rows : 0); ++i) {
            const vec4 values = vectors[conditions + i % 4 / 2];
            sums[i / 4 * ROW_SUMS + 4 * group + i % 4] += Pair(i % 2 == 0 ? values.xy : values.zw);
        }
    }

    const uvec2 corner = site * step.stride + (phase_of(step, slice * step.slice) + step.shift) / step.spread;
    const uint first = source.base + corner.y * source.width + corner.x;
    // NVIDIA's compiler unrolls every loop whose count it knows, whatever the loop's attributes say.
    [[dont_unroll]] for (uint turn = 0; turn < turns + (ROLLED ? frame.zero : 0); ++turn) {
        [[unroll]] for (uint y = 0; y < (step.rows - 1) * step.stride + step.taps; ++y) {
            window[y] = tiles[first + turn / step.taps * source.plane + turn % step.taps + y * source.width];
        }
        [[unroll]] for (uint y = 0; y < step.taps; ++y) {
            add_step(s, y, first_weight + (1 + turn * step.taps + y) * GROUP * row_vectors, row_vectors);
        }
    }
}

uvec4 load_skip(uint nth, uint at) { return nth == 0 ? skip0[at] : nth == 1 ? skip1[at] : skip2[at]; }

void store_result(uint nth, uint at, uvec4 value) {
    if (nth == 0) {
        result0[at] = value;
    } else if (nth == 1) {
        result1[at] = value;
    } else {
        result2[at] = value;
    }
}

uint divide_up(uint value, uint step) { return (value + step - 1) / step; }
uvec2 level_size(uint level) { return (uvec2(frame.columns, frame.rows) + (1 << level) - 1) >> level; }

// A place is x, y and the group.
uint tile_index(Tile tile, uvec3 place) { return tile.base + place.z * tile.plane + place.y * tile.width + place.x; }

// Threads share out a tile in the order of memory. Each has `moves` groups, of which the last may be past the end.
uint moves(Tile tile, uint groups) { return rounds(tile.width * tile.height * groups); }
bool has_move(Tile tile, uint groups, uint move) { return has_item(move, tile.width * tile.height * groups); }

uvec3 move_place(Tile tile, uint groups, uint move) {
    const uint item = nth_item(move);
    return uvec3(item / groups % tile.width, item / groups / tile.width, item % groups);
}

// Between its loads and their use, so that all are issued before the first is needed.
uvec4 loaded[MAX_MOVES];

void stage_source(Step step, Tile tile) {
    const ivec2 size = ivec2(level_size(SOURCE_LEVEL));
    const ivec2 origin = ivec2(gl_WorkGroupID.xy * uvec2(step.width, step.height) * step.stride - BEFORE);
    [[unroll]] for (uint move = 0; move < moves(tile, step.inputs); ++move) {
        const uvec3 place = move_place(tile, step.inputs, move);
        ivec2 at = origin + ivec2(place.xy);
        if (EDGE == EDGE_MIRROR) {
            at = min(abs(at), 2 * size - 2 - abs(at));
        }
        if (EDGE != EDGE_ZERO) {
            at = clamp(at, ivec2(0), size - 1);
        }
        loaded[move] = uvec4(0);
        if (has_move(tile, step.inputs, move) && (EDGE != EDGE_ZERO || all(lessThan(uvec2(at), uvec2(size))))) {
            loaded[move] = source_tensor[(at.y * size.x + at.x) * step.inputs + place.z];
        }
    }
    [[unroll]] for (uint move = 0; move < moves(tile, step.inputs); ++move) {
        if (has_move(tile, step.inputs, move)) {
            tiles[tile_index(tile, move_place(tile, step.inputs, move))] = loaded[move];
        }
    }
}

uvec2 result_token(Step step, uvec3 place) {
    return gl_WorkGroupID.xy * uvec2(step.result.width, step.result.height) + place.xy;
}

bool is_inside(Step step, uvec3 place) { return all(lessThan(result_token(step, place), level_size(step.level))); }

uint result_index(Step step, uvec3 place) {
    const uvec2 token = result_token(step, place);
    return (token.y * level_size(step.level).x + token.x) * step.outputs + place.z;
}

uvec4 skip_at(uint nth, Step step, uvec3 place) {
    return has(step, STEP_SKIP) && is_inside(step, place) ? load_skip(nth, result_index(step, place)) : uvec4(0);
}

// Adds the skip, applies the activation and hands the result to whatever reads it.
void finish(uint nth, Step step, uvec3 place, Pair values[4], uvec4 skip) {
    uvec4 bits;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const Pair sum = has(step, STEP_SKIP) ? values[i] + unpack_pair(skip[i]) : values[i];
        bits[i] = pack_pair(clamp(sum, Pair(uintBitsToFloat(step.low)), Pair(uintBitsToFloat(step.high))));
    }
    if (has(step, STEP_STORED) && is_inside(step, place)) {
        store_result(nth, result_index(step, place), bits);
    }
    if (has(step, STEP_KEPT)) {
        tiles[tile_index(step.result, place)] = has(step, STEP_MASKED) && !is_inside(step, place) ? uvec4(0) : bits;
    }
}

uvec3 sum_place(Step step, uvec2 site, uint slice, uint row, uint group) {
    const uint output_group = slice * step.slice + group;
    return uvec3((site + uvec2(0, row)) * step.spread + phase_of(step, output_group), output_group % step.outputs);
}

void load_own_skips(uint nth, Step step, uvec2 site, uint slice) {
    [[unroll]] for (uint i = 0; i < step.rows * step.slice; ++i) {
        loaded[i] = skip_at(nth, step, sum_place(step, site, slice, i / step.slice, i % step.slice));
    }
}

void store_sums(uint nth, Step step, uvec2 site, uint slice) {
    [[unroll]] for (uint i = 0; i < step.rows * step.slice; ++i) {
        const uvec3 place = sum_place(step, site, slice, i / step.slice, i % step.slice);
        const Pair values[4] = result_group(lane_share(step), i / step.slice, i % step.slice);
        if (has(step, STEP_DIRECT)) {
            finish(nth, step, place, values, loaded[i]);
        } else {
            tiles[tile_index(step.result, place)] = pack_pairs(values);
        }
    }
}

// A job is one slice for as many columns of sites as a team has lanes.
void run_jobs(uint nth, Step step, Tile source) {
    const uint columns = step.width * step.height / step.rows;
    const uint blocks = divide_up(columns, LANES);
    const uint jobs = blocks * step.outputs * step.spread * step.spread / step.slice;
    const uint count = divide_up(jobs, TEAMS);
    [[dont_unroll]] for (uint round = 0; round < count + (ROLLED && count > 1 ? frame.zero : 0); ++round) {
        const uint job = round * TEAMS + team_index();
        const uint slice = jobs == blocks ? 0 : blocks % TEAMS == 0 ? round / max(blocks / TEAMS, 1) : job / blocks;
        const uint column = job % blocks * LANES + team_lane();
        const bool has_job = jobs % TEAMS == 0 || job < jobs;
        const bool has_sites = has_job && (columns % LANES == 0 || column < columns);
        const uvec2 site = uvec2(column % columns % step.width, column % columns / step.width * step.rows);
        if (has_job) {
            if (has(step, STEP_DIRECT)) {
                load_own_skips(nth, step, site, slice);
            }
            multiply(step, source, site, slice);
        }
        if (has(step, STEP_IN_PLACE)) {
            barrier();
        }
        if (has_sites) {
            store_sums(nth, step, site, slice);
        }
    }
}

void run_step(uint nth, Step step, Tile source) {
    const uint own_moves = has(step, STEP_DIRECT) ? 0 : moves(step.result, step.outputs);
    [[unroll]] for (uint move = 0; move < own_moves; ++move) {
        loaded[move] = skip_at(nth, step, move_place(step.result, step.outputs, move));
    }
    barrier();
    run_jobs(nth, step, source);
    if (own_moves > 0) {
        barrier();
    }
    [[unroll]] for (uint move = 0; move < own_moves; ++move) {
        if (has_move(step.result, step.outputs, move)) {
            const uvec3 place = move_place(step.result, step.outputs, move);
            finish(nth, step, place, unpack_group(tiles[tile_index(step.result, place)]), loaded[move]);
        }
    }
}

void main() {
    stage_source(first_step(), source_tile());
    run_step(0, first_step(), source_tile());
    if (STEPS > 1) {
        run_step(1, second_step(), first_step().result);
    }
    if (STEPS > 2) {
        run_step(2, third_step(), second_step().result);
    }
}
