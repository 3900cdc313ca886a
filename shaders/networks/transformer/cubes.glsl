// The transformer's matrices are cubes of MATRIX_SIZE, so that a result can be the next product's operand.
#define MATRIX_M MATRIX_SIZE
#define MATRIX_N MATRIX_SIZE
#define MATRIX_K MATRIX_SIZE
#include "matrix/matrices.glsl"
