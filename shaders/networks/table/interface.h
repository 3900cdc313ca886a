// What the host and the layers' shaders agree on. This file is both GLSL and C++ (see
// engine/networks/table/interface.hpp).

// Tensors are [y][x][group].
const uint MAX_STEPS = 3;   // layers in one dispatch
const uint MAX_SLICE = 4;   // output groups of one lane
const uint MAX_MOVES = 16;  // groups that one thread brings into or out of a tile

const uint LAYER_BIND_UNIFORM_WEIGHTS = 0;
const uint LAYER_BIND_WEIGHTS = 1;
const uint LAYER_BIND_VECTORS = 2;
const uint LAYER_BIND_SOURCE = 3;
const uint LAYER_BIND_SKIPS = 4;  // one for each step
const uint LAYER_BIND_RESULTS = LAYER_BIND_SKIPS + MAX_STEPS;

const uint EDGE_ZERO = 0;
const uint EDGE_MIRROR = 2;

const uint STEP_SKIP = 1;      // adds a tensor
const uint STEP_STORED = 2;    // its result goes to memory
const uint STEP_KEPT = 4;      // its result goes to the next step
const uint STEP_IN_PLACE = 8;  // its tile replaces its source's
const uint STEP_DIRECT = 16;   // each lane finishes its own sums, in place of a second pass over the tile
const uint STEP_MASKED = 32;   // the next step needs zeros outside the tensor
const uint STEP_CONDITIONED = 64;
const uint STEP_ROTATED = 128;  // swaps two halves as an integer

// A tile in shared memory is [group][y][x].
struct Tile {
    uint base;
    uint width;
    uint height;
    uint plane;  // from one group to the next
};

// One layer of a dispatch. A site is one product: an element of a convolution's result, or of a transposed one's
// source, from which it makes spread x spread elements, its phases.
struct Step {
    uint flags;
    uint inputs;   // groups
    uint outputs;  // groups of one phase
    uint taps;     // along one side of a site's window
    uint stride;
    uint spread;
    uint shift;  // the window of phase p starts (p + shift) / spread later
    uint level;  // of the result
    uint width;  // sites of a workgroup
    uint height;
    uint rows;
    uint slice;
    uint weights;     // in uvec4s
    uint conditions;  // in vec4s
    uint low;         // the activation is a clamp to these floats
    uint high;
    Tile result;
};

// The specialisation constants of a dispatch, in order.
struct Chain {
    uint threads;
    uint lanes;  // of a team, which is whole subgroups
    uint shared_groups;
    uint uniform_groups;  // of weights, if they are read as uniforms; else 1
    uint steps;
    uint source_level;
    uint before;  // elements by which the first step's window starts early
    uint edge;
    uint rolled;  // whether loop counts are hidden from the compiler
    Tile source;
    Step step[MAX_STEPS];
};

struct ChainConstants {
    uint columns;  // of level 0
    uint rows;
    uint zero;
};

// A matrix-vector layer. A table of these starts its dispatch's weights; offsets are in floats.
struct VectorLayer {
    uint inputs;
    uint outputs;
    uint source;
    uint result;
    uint weights;  // [output][input], then the biases
    float low;
    float high;
};

const uint CONDITIONS = 4;  // the vector at offset 0: jitter, then render pixels for each output pixel
const uint VECTOR_THREADS = 128;
const uint MAX_VECTOR_FLOATS = 2048;  // of all vectors together
