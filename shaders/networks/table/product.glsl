// One job of a step: for a lane's column of sites, the sums of one slice of the outputs.
// A slice's weights are blocks of [term][output group]. The first holds the bias; the rest are [input group][kx][ky].

#ifdef BACKEND_FP32
const uint GROUP_VECTORS = 2;
#else
const uint GROUP_VECTORS = 1;
#endif

// Elements that a step does not use cost no registers.
Pair sums[MAX_ROWS][MAX_SLICE][4];

uvec4 weight_vector(uint at) { return UNIFORM_GROUPS > 1 ? uniform_weights[at] : weights[at]; }

Pair[4] weight_group(uint at) {
    const uvec4 a = weight_vector(at);
#ifdef BACKEND_FP32
    const uvec4 b = weight_vector(at + 1);
    return Pair[](uintBitsToFloat(a.xy), uintBitsToFloat(a.zw), uintBitsToFloat(b.xy), uintBitsToFloat(b.zw));
#else
    return Pair[](unpack_pair(a.x), unpack_pair(a.y), unpack_pair(a.z), unpack_pair(a.w));
#endif
}

// Two inputs meet two outputs straight, then crossed, because NVIDIA halves the rate of a packed FMA that repeats one
// half of an operand. The swap is free on a Radeon as a swizzle, and cheap on NVIDIA only as a rotation.
Pair input_term(Step step, uvec4 group, uint term) {
    const uint bits = group[term / 2];
    if (term % 2 == 0) {
        return unpack_pair(bits);
    }
    return has(step, STEP_ROTATED) ? unpack_pair(bits >> 16 | bits << 16) : unpack_pair(bits).yx;
}

// Which phase a group of a site's outputs belongs to.
uvec2 phase_of(Step step, uint group) {
    const uint phase = step.spread == 1 ? 0 : group / step.outputs;
    return uvec2(phase % step.spread, phase / step.spread);
}

void begin_sums(Step step, uint slice, uint first_weight) {
    [[unroll]] for (uint group = 0; group < step.slice; ++group) {
        const Pair bias[4] = weight_group(first_weight + group * GROUP_VECTORS);
        const uint conditions = step.conditions + 2 * ((slice * step.slice + group) % step.outputs);
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            Pair start = bias[i];
            if (has(step, STEP_CONDITIONED)) {
                start += Pair(i % 2 == 0 ? vectors[conditions + i / 2].xy : vectors[conditions + i / 2].zw);
            }
            [[unroll]] for (uint row = 0; row < step.rows; ++row) {
                sums[row][group][i] = start;
            }
        }
    }
}

void multiply(Step step, Tile source, uvec2 site, uint slice) {
    const uint term_vectors = step.slice * GROUP_VECTORS;
    const uint turns = step.inputs * step.taps;
    const uint block_vectors = CHANNEL_GROUP * term_vectors;
    const uint run = block_vectors & -block_vectors;
    const uint first_weight = step.weights + slice * (1 + turns * step.taps) * block_vectors;
    const uvec2 corner = site * step.stride + (phase_of(step, slice * step.slice) + step.shift) / step.spread;
    const uint window = source.base + corner.y * source.width + corner.x;
    begin_sums(step, slice, first_weight);

    // NVIDIA's compiler unrolls every loop whose count it knows, whatever the loop's attributes say.
    [[dont_unroll]] for (uint turn = 0; turn < turns + (ROLLED ? frame.zero : 0); ++turn) {
        uvec4 column[MAX_COLUMN];
        [[unroll]] for (uint y = 0; y < (step.rows - 1) * step.stride + step.taps; ++y) {
            column[y] = tiles[window + turn / step.taps * source.plane + turn % step.taps + y * source.width];
        }
        [[unroll]] for (uint tap_term = 0; tap_term < step.taps * CHANNEL_GROUP; ++tap_term) {
            const uint term = tap_term % CHANNEL_GROUP;
            const uint block = first_weight + (1 + turn * step.taps + tap_term / CHANNEL_GROUP) * block_vectors;
            [[unroll]] for (uint group = 0; group < step.slice; ++group) {
                const uint at = term * term_vectors + group * GROUP_VECTORS;
                const Pair factors[4] = weight_group(weight_run(block + at / run * run, run) + at % run);
                [[unroll]] for (uint row = 0; row < step.rows; ++row) {
                    const Pair pair = input_term(step, column[row * step.stride + tap_term / CHANNEL_GROUP], term);
                    [[unroll]] for (uint i = 0; i < 4; ++i) {
                        sums[row][group][i] = fma(pair, factors[i], sums[row][group][i]);
                    }
                }
            }
        }
    }
}
