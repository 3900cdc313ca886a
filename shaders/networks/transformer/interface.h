// What the host and the transformer's shaders agree on.
// This file is both GLSL and C++ (see engine/networks/transformer/plan.hpp).

const uint WINDOW_SIDE = 4;
const uint WINDOW_TOKENS = 16;
const uint PATCH_TOKENS = 4;  // merged into one token of the next level
const uint HEAD_CHANNELS = 32;
const uint MLP_GROWTH = 4;

const uint OUTER_CHANNELS = 64;  // of the first and the last block

// The vector backends: how the products of an input and the other half's output are summed. See layers_vector.glsl.
const uint CROSS_BY_SWIZZLE = 0;
const uint CROSS_IN_OWN_SUMS = 1;
const uint CROSS_BY_FLIPS = 2;

// Where they hold fragments, the weights begin with a matrix of distinct values. prepare.comp replaces its first word
// with this if the driver has the layout of fragments.glsl.
const uint USUAL_LAYOUT = 1;
const uint FRAGMENT_WINDOWS = 2;  // of a subgroup

// Places in the weights, in uvec4s. Matrices and biases each lie in the order of their use.
struct WeightPlaces {
    uint matrices;
    uint biases;
    uint patch_matrices;  // of the merge or expand
    uint patch_biases;
    uint positions;  // [head][query][key]
    uint end;        // of the matrices, which begin with the patch matrices
};

struct BlockConstants {
    WeightPlaces places;
    WeightPlaces fragments;  // a second copy, whose patch matrices are among the others
    uint source;             // places in their buffers, in uvec4s
    uint result;
    uint merged;
    uint width;  // in tokens
    uint height;
    uint shift;
    uint window_columns;
    float per_window_column;
    uint zero;  // which no compiler can know
};
