// The square f16 matrices of the coopmat kernels.

#define Matrix(type, use) coopmat<type, gl_ScopeSubgroup, MATRIX_SIZE, MATRIX_SIZE, use>
#define Left Matrix(float16_t, gl_MatrixUseA)
#define Right Matrix(float16_t, gl_MatrixUseB)
#define Sum Matrix(float16_t, gl_MatrixUseAccumulator)

const uint MATRIX_GROUPS = MATRIX_SIZE / GROUP;
const uint MATRIX_VECTORS = MATRIX_SIZE * MATRIX_GROUPS;
const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;
