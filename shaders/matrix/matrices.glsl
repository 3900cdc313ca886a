// Cooperative matrices of halves. The kernel declares MATRIX_M, MATRIX_N and MATRIX_K: a product takes M tokens of K
// inputs to N outputs.

#ifdef FLOAT_SUMS
#define SumElement float
#else
#define SumElement float16_t
#endif
#define Left coopmat<float16_t, gl_ScopeSubgroup, MATRIX_M, MATRIX_K, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, MATRIX_K, MATRIX_N, gl_MatrixUseB>
#define Sum coopmat<SumElement, gl_ScopeSubgroup, MATRIX_M, MATRIX_N, gl_MatrixUseAccumulator>

// Of a matrix of weights.
const uint MATRIX_GROUPS = MATRIX_K / GROUP;
const uint MATRIX_VECTORS = MATRIX_N * MATRIX_GROUPS;
const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

void subgroup_barrier() { controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease); }
