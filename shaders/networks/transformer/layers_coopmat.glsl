// Layers on cooperative matrices. A subgroup keeps whole windows in registers, and weights stream past it:
// [input block][output block] for each product, and a bias as a matrix of equal rows. The tile holds just one slice of
// each token, because shared memory limits how many subgroups an H100 runs at once.

#include "networks/transformer/cubes.glsl"

const uint SUBGROUPS = THREADS / LANES;
const uint OWN_TOKENS = TOKENS / SUBGROUPS;
const uint ROWS = OWN_TOKENS / MATRIX_SIZE;
const uint COLUMNS = CHANNELS / MATRIX_SIZE;
const uint STEPS = CHANNELS / MATRIX_SIZE;
const uint PARTS = SLICE / MATRIX_SIZE;

Sum residual[ROWS * COLUMNS];
Left operands[ROWS * STEPS];
Sum chunk[ROWS * PARTS];  // one head, or as many hidden channels
Right upcoming[PREFETCH];
uint next_matrix;
uint next_bias;

// Where a matrix starts in the subgroup's part of the tile.
uint own_place(uint row, uint column) {
    return (gl_SubgroupID * OWN_TOKENS + row * MATRIX_SIZE) * PITCH + column * MATRIX_GROUPS;
}

Right load_weights(uint at) {
    Right matrix;
    coopMatLoad(matrix, weights, at, MATRIX_GROUPS, BY_COLUMNS);
    return matrix;
}

Sum load_bias(uint at) {
    Sum matrix;
    coopMatLoad(matrix, weights, at, MATRIX_GROUPS, BY_ROWS);
    return matrix;
}

void start_weights() {
    [[unroll]] for (uint i = 0; i < PREFETCH; ++i) upcoming[i] = load_weights(block.places.matrices + i * MATRIX_VECTORS);
    next_matrix = block.places.matrices + PREFETCH * MATRIX_VECTORS;
    next_bias = block.places.biases;
}

// The queue moves by renaming registers, as long as its length divides what a rolled loop takes in one turn.
Right take_weights() {
    const Right matrix = upcoming[0];
    [[unroll]] for (uint i = 1; i < PREFETCH; ++i) upcoming[i - 1] = upcoming[i];
    upcoming[PREFETCH - 1] = load_weights(next_matrix);
    next_matrix += MATRIX_VECTORS;
    return matrix;
}

Sum take_bias() {
    next_bias += MATRIX_VECTORS;
    return load_bias(next_bias - MATRIX_VECTORS);
}

void add_bias_to_residual() {
    FOR_EACH(column, COLUMNS) {
        const Sum bias = take_bias();
        FOR_EACH(row, ROWS) residual[row * COLUMNS + column] += bias;
    }
}

Left load_left(uint row, uint column) {
    Left left;
    coopMatLoad(left, tile, own_place(row, column), PITCH, BY_ROWS);
    return left;
}

void store_sum(Sum sum, uint row, uint column) { coopMatStore(sum, tile, own_place(row, column), PITCH, BY_ROWS); }

// From `held` to the tile.
void show_slice(uint slice) {
    barrier();
    stage_slice(slice, 0);
    barrier();
}

void load_operands(uint slice) {
    FOR_EACH(row, ROWS) FOR_EACH(part, PARTS) operands[row * STEPS + slice * PARTS + part] = load_left(row, part);
}

void clear_chunk() {
    FOR_EACH(i, ROWS * PARTS) chunk[i] = Sum(float16_t(0));
}

void store_chunk() {
    subgroup_barrier();
    FOR_EACH(row, ROWS) FOR_EACH(part, PARTS) store_sum(chunk[row * PARTS + part], row, part);
    subgroup_barrier();
}

void add_operands_to_chunk() {
    FOR_EACH(step, STEPS) FOR_EACH(part, PARTS) {
        const Right right = take_weights();
        FOR_EACH(row, ROWS) {
            chunk[row * PARTS + part] = coopMatMulAdd(operands[row * STEPS + step], right, chunk[row * PARTS + part]);
        }
    }
}

Left lefts[ROWS];

void add_lefts_to_residual() {
    FOR_EACH(column, COLUMNS) {
        const Right right = take_weights();
        FOR_EACH(row, ROWS) {
            residual[row * COLUMNS + column] = coopMatMulAdd(lefts[row], right, residual[row * COLUMNS + column]);
        }
    }
}

void add_chunk_to_residual() {
    store_chunk();
    FOR_EACH(part, PARTS) {
        FOR_EACH(row, ROWS) lefts[row] = load_left(row, part);
        add_lefts_to_residual();
    }
}

Sum activated(Sum sum) {
    [[unroll]] for (int i = 0; i < sum.length(); i += 2) {
        const Pair pair = activate(Pair(sum[i], sum[i + 1]));
        sum[i] = pair.x;
        sum[i + 1] = pair.y;
    }
    return sum;
}

// Two layers from the operands onto the residual, a chunk of hidden channels at a time.
void feed_forward(uint hidden) {
    add_bias_to_residual();
    Sum biases[PARTS];
    FOR_EACH(part, PARTS) biases[part] = take_bias();
    [[dont_unroll]] for (uint done = 0; done < rolled(hidden); done += SLICE) {
        FOR_EACH(part, PARTS) {
            FOR_EACH(row, ROWS) chunk[row * PARTS + part] = biases[part];
        }
        add_operands_to_chunk();
        FOR_EACH(part, PARTS) biases[part] = take_bias();
        FOR_EACH(i, ROWS * PARTS) chunk[i] = activated(chunk[i]);
        add_chunk_to_residual();
    }
}

void store_residual(uint slice) {
    FOR_EACH(row, ROWS) FOR_EACH(part, PARTS) store_sum(residual[row * COLUMNS + slice * PARTS + part], row, part);
}

void write_residual() {
    IN_TURN(slice, CHANNELS / SLICE, barrier(); store_residual(slice); barrier(); write_slice(slice, 0))
}
