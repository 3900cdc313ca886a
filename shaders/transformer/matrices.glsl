// The square f16 matrices of the coopmat kernels.

#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, MATRIX_SIZE, MATRIX_SIZE, use>
#define Left Matrix(float16_t, gl_MatrixUseA)
#define Right Matrix(float16_t, gl_MatrixUseB)
#define Sum Matrix(float16_t, gl_MatrixUseAccumulator)

const uint MATRIX_GROUPS = MATRIX_SIZE / GROUP;
const uint MATRIX_VECTORS = MATRIX_SIZE * MATRIX_GROUPS;
const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

// NVIDIA's matrix load from a buffer is several times slower than a plain one. So where each lane holds one group of
// a matrix, prepare.comp puts the weights in the driver's order.
bool is_in_lane_order(int lane_elements) { return LANES == MATRIX_VECTORS && lane_elements == GROUP; }
