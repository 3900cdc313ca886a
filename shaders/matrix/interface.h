// What the host and the products agree on. This file is both GLSL and C++ (see engine/base/tiling.hpp).

const uint GROUP = 8;  // channels in a uvec4

// The sizes of the products' arrays, which a tiling must stay within.
const uint MAX_ROWS = 8;             // tokens of a lane, or rows of matrices of a team
const uint MAX_WORDS = 32;           // registers of a lane's sums for one token
const uint MAX_WINDOW = 21;          // source tokens under a lane's column
const uint MAX_LOADED_WEIGHTS = 16;  // uvec4s that a thread stages
const uint MAX_COLUMNS = 8;          // columns of matrices of a team
const uint MAX_PREFETCHED = 48;      // weight matrices
