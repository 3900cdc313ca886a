// Square cooperative matrices of halves. The kernel declares MATRIX_SIZE.

#define Matrix(use) coopmat<float16_t, gl_ScopeSubgroup, MATRIX_SIZE, MATRIX_SIZE, use>
#define Left Matrix(gl_MatrixUseA)
#define Right Matrix(gl_MatrixUseB)
#define Sum Matrix(gl_MatrixUseAccumulator)

const uint MATRIX_GROUPS = MATRIX_SIZE / GROUP;
const uint MATRIX_VECTORS = MATRIX_SIZE * MATRIX_GROUPS;
const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;
