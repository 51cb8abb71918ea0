/* The general product of matrices, in any mixture of types, on all the idle cores. */
#ifndef CW_API_CUBLAS_PRODUCTS_H
#define CW_API_CUBLAS_PRODUCTS_H

#include "api/cublas/calls.h"

/* The arguments of Fortran's gemm. */
enum {
    GEMM_OP_A,
    GEMM_OP_B,
    GEMM_M,
    GEMM_N,
    GEMM_K,
    GEMM_ALPHA,
    GEMM_A,
    GEMM_LDA,
    GEMM_B,
    GEMM_LDB,
    GEMM_BETA,
    GEMM_C,
    GEMM_LDC
};

/* The call's routine is gemm for the call's type, which is that of the sums. */
cw_blas_body cw_multiply;

#endif
